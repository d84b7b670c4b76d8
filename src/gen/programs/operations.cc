#include "gen/programs/operations.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

constexpr size_t kRememberedCalls = 12;

}  // namespace

const std::vector<RuleSet>& Operation::overloads() {
  if (!overloads_) overloads_ = load_();
  return *overloads_;
}

void Operation::note_accepted(Call call, Random& random) {
  if (accepted_.size() < kRememberedCalls) {
    accepted_.push_back(std::move(call));
  } else {
    random.pick(accepted_) = std::move(call);
  }
}

double Operation::weight() const {
  const double callable = (1 + added) / (1 + added + (2 * misses));
  const double taken = (1 + compiled) / (1 + compiled + (2 * refused));
  return callable * callable * taken * taken * (0.25 + ((2 + discoveries) / (1 + compiled)));
}

OperationPool::OperationPool(const std::vector<OperationSource>& sources) {
  for (const OperationSource& source : sources) {
    Operation& operation = operations_.try_emplace(source.api, source).first->second;
    operation.is_known_to_write |= source.role == Role::kWrite;
    by_role_[static_cast<size_t>(source.role)].push_back(&operation);
  }
}

Operation* OperationPool::draw(Role role, Random& random) const {
  const std::vector<Operation*>& candidates = in_role(role);
  std::vector<double> weights(candidates.size());
  std::ranges::transform(candidates, weights.begin(), &Operation::weight);
  return candidates.empty() ? nullptr : candidates[random.weighted(weights)];
}

Operation* OperationPool::named(const std::string& api) {
  const auto found = operations_.find(api);
  return found == operations_.end() ? nullptr : &found->second;
}

}  // namespace tensorhound
