#include "gen/models/policy.h"

#include <span>
#include <utility>
#include <vector>

#include "gen/models/qr_dqn.h"
#include "gen/models/relations.h"
#include "support/ranked_chain.h"

namespace tensorhound::models {
namespace {

constexpr size_t kRelations = kRelationNames.size();

Action action_at(size_t index, size_t structures) {
  return {index / structures, index % structures};
}

class RandomPolicy : public Policy {
 public:
  RandomPolicy(uint64_t seed, size_t structures) : random_(seed), structures_(structures) {}

  Action choose(const DiversityMap& /*map*/) override {
    return action_at(random_.below(kRelations * structures_), structures_);
  }
  void reward(double /*gain*/, const DiversityMap& /*map*/) override {}

 private:
  Random random_;
  size_t structures_;
};

// Ranks the options by how often they beat the round before.
class Chain {
 public:
  Chain(size_t options, Random& random)
      : random_(random),
        uses_(options),
        wins_(options),
        chain_(options, 1 - (1 / static_cast<double>(options)), random.below(options)) {}

  size_t next() { return chain_.next(random_); }

  void report(bool has_won) {
    const size_t option = chain_.current();
    uses_[option] += 1;
    wins_[option] += has_won ? 1 : 0;
    chain_.score_current(wins_[option] / (uses_[option] + 1e-7));
  }

 private:
  Random& random_;
  std::vector<double> uses_;
  std::vector<double> wins_;
  RankedChain chain_;
};

class McmcPolicy : public Policy {
 public:
  McmcPolicy(uint64_t seed, size_t structures) : random_(seed), structures_(structures, random_) {}

  Action choose(const DiversityMap& /*map*/) override {
    return {relations_.next(), structures_.next()};
  }
  void reward(double gain, const DiversityMap& /*map*/) override {
    const bool has_won = gain > std::exchange(last_gain_, gain);
    relations_.report(has_won);
    structures_.report(has_won);
  }

 private:
  Random random_;
  Chain relations_{kRelationNames.size(), random_};
  Chain structures_;
  double last_gain_ = 0;
};

class LearningPolicy : public Policy {
 public:
  LearningPolicy(uint64_t seed, size_t structures)
      : learner_(kRowWidth, kDiscount, seed), structure_uses_(structures), recent_(structures, 1) {}

  Action choose(const DiversityMap& map) override {
    const QrDqn::Choices choices = choices_for(map);
    const size_t index = learner_.choose(choices);
    const auto row = std::span(choices).subspan(index * kRowWidth, kRowWidth);
    taken_.assign(row.begin(), row.end());
    return last_ = action_at(index, recent_.size());
  }

  void reward(double gain, const DiversityMap& map) override {
    const auto scaled = static_cast<float>(gain);
    ++relation_uses_[last_.relation];
    ++structure_uses_[last_.structure];
    recent_[last_.structure] = (recent_[last_.structure] + scaled) / 2;
    learner_.learn({taken_, scaled, choices_for(map)});
  }

 private:
  static constexpr size_t kRowWidth = 7;
  // What one mutation leaves uncovered is still there for the next, so the future counts little.
  static constexpr float kDiscount = 0.3F;

  // The state is the map, as far as it bears on the action.
  QrDqn::Choices choices_for(const DiversityMap& map) const {
    const auto overall = static_cast<float>(map.diversity().mean());
    std::array<float, kStructureCount> room{};
    std::array<float, kStructureCount> variety{};
    for (size_t structure = 0; structure < recent_.size(); ++structure) {
      // The map does not count the operators of a grown one.
      if (recent_.size() == kStructureCountWithGrown && structure >= kFixedStructures.size()) {
        room[structure] = variety[structure] = 1;
        continue;
      }
      const std::vector<const Operator*>& operators = operators_of(structure);
      for (const Operator* op : operators)
        room[structure] +=
            static_cast<float>(map.room_for(*op) / static_cast<double>(operators.size()));
      variety[structure] = static_cast<float>(operators.size()) / 20;
    }
    QrDqn::Choices choices;
    for (size_t index = 0; index < kRelations * recent_.size(); ++index) {
      const auto [relation, structure] = action_at(index, recent_.size());
      choices.insert(choices.end(), {room[structure], variety[structure],
                                     structure < kFixedStructures.size() ? 1.F : 0.F,
                                     recent_[structure], 1 / (1 + structure_uses_[structure]),
                                     1 / (1 + relation_uses_[relation]), overall});
    }
    return choices;
  }

  QrDqn learner_;
  Action last_{};
  std::vector<float> taken_;
  std::array<float, kRelationNames.size()> relation_uses_{};
  std::vector<float> structure_uses_;
  std::vector<float> recent_;  // gains, which start out hopeful
};

}  // namespace

std::unique_ptr<Policy> make_policy(std::string_view name, uint64_t seed, bool can_grow) {
  const size_t structures = can_grow ? kStructureCountWithGrown : kStructureCount;
  if (name == "random") return std::make_unique<RandomPolicy>(seed, structures);
  if (name == "mcmc") return std::make_unique<McmcPolicy>(seed, structures);
  return std::make_unique<LearningPolicy>(seed, structures);
}

}  // namespace tensorhound::models
