#include "gen/models/mutator.h"

#include <algorithm>

#include "gen/models/relations.h"

namespace tensorhound::models {
namespace {

constexpr double kRewriteShare = 0.5;
constexpr int kTriesToAvoidBanned = 20;

}  // namespace

ModelMutator::ModelMutator(Graph seed, std::string_view policy, uint64_t random_seed)
    : seed_(std::move(seed)), random_(random_seed), policy_(make_policy(policy, random_.next())) {
  map_.add(seed_);
}

Graph ModelMutator::next(const Banned& banned) {
  Action action = policy_->choose(map_);
  for (int tries = 1;; ++tries) {
    Graph mutant = parent_;
    ++mutant.round;
    insert_structure(mutant, action.relation, action.structure, banned, random_);
    // Of the seed, or of an earlier structure, whose probe then has a value to keep.
    if (random_.chance(kRewriteShare) &&
        !rewrite_layer(mutant, random_.chance(0.5) ? 0 : random_.below(mutant.round), random_))
      rewrite_layer(mutant, 0, random_);
    validate(mutant);
    if (tries == kTriesToAvoidBanned || std::ranges::none_of(mutant.nodes, [&](const Node& node) {
          return node.round == mutant.round && banned.contains(node.op);
        }))
      return mutant;
    action = {random_.below(kRelationNames.size()),
              tries < 3 ? action.structure : random_.below(kStructureCount)};
  }
}

void ModelMutator::keep(Graph mutant) {
  const double before = map_.diversity().mean();
  map_.add(mutant);
  policy_->reward(map_.diversity().mean() - before, map_);
  parent_ = std::move(mutant);
  if (parent_.round == kMostRounds) parent_ = seed_;
}

void ModelMutator::discard() { policy_->reward(0, map_); }

}  // namespace tensorhound::models
