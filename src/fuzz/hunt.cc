#include "fuzz/hunt.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr uint64_t kBatchCalls = 256;
// Ends a --calls budget that steering would otherwise never let it spend.
constexpr uint64_t kMostGeneratedPerCall = 20;

}  // namespace

void Hunt::fuzz(size_t lane, const Deadline& deadline, std::optional<uint64_t> calls) {
  const ApiDescription& api = subject_.description;
  const HuntOptions& options = context_.options;
  CallMix mix(subject_.rules, subject_.declared, subject_.limits, options.invalid_share,
              stable_hash(fmt::format("{} {}", api.name, lane), options.seed));
  if (lane == 0 && !subject_.rules.empty() && !mix.can_make_valid_calls()) {
    context_.events.emit(
        Warned{fmt::format("no call of {} within --dtypes and --max-elements obeys its rules; "
                           "check that they do not contradict each other",
                           api.name)});
  }
  // A run that finds its rules in the workspace has not seen what learning saw.
  if (options.is_repeatable) watched_.forget_failures();
  watched_.restart_clock();
  executor_.forget_state();
  uint64_t left = calls.value_or(std::numeric_limits<uint64_t>::max());
  for (uint64_t generated = 0; mix.can_make_calls() && left > 0 && !deadline.passed() &&
                               (!calls || generated / kMostGeneratedPerCall < *calls);) {
    std::vector<Call> batch;
    std::vector<Intent> intents;
    for (; batch.size() < std::min(left, kBatchCalls); ++generated) {
      auto [call, intent] = mix.next();
      batch.push_back(std::move(call));
      intents.push_back(intent);
    }
    for (const Outcome& outcome : watched_.run(batch, intents, {.deadline = deadline})) {
      left -= outcome.status == Status::kNotRun ? 0 : 1;
    }
    investigator_.work(subject_.rules, context_.end, /*with_hangs=*/false);
    watched_.restart_clock();
  }
  investigator_.work(subject_.rules, context_.end, /*with_hangs=*/true);
}

}  // namespace tensorhound
