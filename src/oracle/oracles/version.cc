// This install must agree with another, in what it returns and in what it rejects.

#include "oracle/agreement.h"

#include "oracle/oracles.h"

namespace tensorhound {
namespace {

constexpr size_t kRepeatsOfAnAcceptedCall = 16;

// An API may take a random branch for only some calls, and refuse them only in that branch.
bool is_always_accepted_on_one_side(Facts& facts) {
  const bool is_here = returned(facts.got());
  return facts.api_traits.is_repeatable() &&
         repeats(facts,
                 std::vector(kRepeatsOfAnAcceptedCall,
                             is_here ? facts.test.tested : *facts.test.trusted),
                 is_here ? facts.got() : facts.want());
}

}  // namespace

Checks version_checks(const ApiDescription& /*api*/, const OracleOptions& options) {
  if (options.against.empty()) return {};
  return {{.claim = {"version", "version", "differs from the other install",
                     "The other install gives `want`."},
           .trusted = Mode().on(Host::kOtherInstall),
           .judge = Agreement{.is_wrong_to_raise =
                                  [is_against_a_base = options.is_against_a_base](Facts& facts,
                                                                                  const Outcome&) {
                                    return !(is_against_a_base && returned(facts.got())) &&
                                           is_always_accepted_on_one_side(facts);
                                  }},
           .scope = {.takes_rejected_calls = true, .sizes = Sizes::kMedium, .may_never_work = true},
           .cost = {.weight = 20},
           .demands = kAllDemands}};
}

}  // namespace tensorhound
