#include "campaign/calls/own_work.h"

#include "gen/drawer.h"
#include "oracle/oracles.h"

namespace tensorhound {
namespace {

constexpr size_t kCallsThatShowOwnWork = 64;

}  // namespace

void OwnWorkWatch::offer(const Call& accepted) {
  if (plain_calls_.size() < kCallsThatShowOwnWork && is_plain(accepted))
    plain_calls_.push_back(accepted);
}

std::optional<Suspect> OwnWorkWatch::suspect(std::span<const Call> examples,
                                             const OracleOptions& options,
                                             const TestContext& context,
                                             const Deadline& deadline) const {
  const Check check = own_work_check(options);
  // To name a function as its own reference asks only for the checks of earlier calls and the heap.
  if (context.api.name == options.reference || !can_run(check.tested, context.api.library))
    return std::nullopt;
  std::optional<Suspect> last;
  for (const Call& call : examples.empty() ? plain_calls_ : examples) {
    last = suspect_in(check, program_of(call), context, deadline);
    if (!last) break;
  }
  return last;
}

}  // namespace tensorhound
