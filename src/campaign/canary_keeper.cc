#include "campaign/canary_keeper.h"

#include <algorithm>

namespace tensorhound {
namespace {

// Of a job's time. An oracle that has yet to catch one may go further, or others would starve it.
constexpr double kShareOfCanaries = 0.005;
constexpr double kShareOfFirstCanaries = 0.01;
constexpr uint64_t kMostNeededCanaries = 16;
constexpr size_t kMostNumbersOfACheapCanary = 256;
constexpr size_t kEarlierResults = 8;

bool is_cheap(const Case& test, const std::vector<Result>& results) {
  return std::ranges::all_of(test.program.inputs,
                             [](const Input& input) {
                               return input.tensor.shape.elements() <= kMostNumbersOfACheapCanary;
                             }) &&
         std::ranges::all_of(results, [](const Result& result) {
           return !result.numbers || result.numbers->size() <= kMostNumbersOfACheapCanary;
         });
}

bool is_demanded(Canary canary, const Demands& demands) {
  return canary == Canary::kDType   ? demands.dtypes
         : canary == Canary::kShape ? demands.shapes
                                    : demands.values;
}

}  // namespace

bool CanaryKeeper::can_afford(const Canaries& so_far) const {
  const bool is_first = so_far.caught_in_values == 0 && so_far.planted < kMostNeededCanaries;
  const double share = is_first ? kShareOfFirstCanaries : kShareOfCanaries;
  return minds_the_clock_ ? seconds_ < share * clock_.seconds() : runs_ < share * offered_runs_;
}

Canaries CanaryKeeper::offer(const Check& check, const Case& test, const TestContext& context,
                             const Recording& recording, const Canaries& so_far, bool is_needed,
                             const Deadline& deadline) {
  offered_runs_ += static_cast<double>(recording.size());
  const Outcome* got = outcome_in(recording, test.tested);
  if (!test.trusted || got == nullptr || !returned(*got)) return {};
  const std::vector<Result>& results = got->results;
  std::vector<std::vector<Result>>& earlier = earlier_[check.claim.oracle];
  is_needed &= so_far.planted < kMostNeededCanaries;
  if (!is_needed && !is_cheap(test, results)) return {};
  if (!is_needed && !can_afford(so_far)) {
    earlier.resize(kEarlierResults);
    earlier[random_.below(kEarlierResults)] = results;
    return {};
  }

  const Stopwatch clock;
  const Canary canary = so_far.caught_in_values == 0
                            ? Canary::kElement
                            : static_cast<Canary>(random_.below(kCanaryKinds));
  std::optional<std::vector<Result>> wrong =
      is_demanded(canary, check.demands) ? spoilt(results, canary, earlier, random_) : std::nullopt;
  if (!wrong) return {};
  Recording spoilt_runs = recording;
  const uint64_t caught =
      is_caught(std::move(*wrong), check, test, context, deadline, spoilt_runs) ? 1 : 0;
  seconds_ += clock.seconds();
  runs_ += static_cast<double>(1 + spoilt_runs.size() - recording.size());
  if (caught == 0 && deadline.passed()) return {};
  return canary <= Canary::kStale ? Canaries{1, caught, 1, caught} : Canaries{1, caught};
}

}  // namespace tensorhound
