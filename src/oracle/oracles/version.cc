// This install must agree with another, in what it returns and in what it rejects.

#include "oracle/agreement.h"

#include "oracle/oracles.h"

namespace tensorhound {

Checks version_checks(const ApiDescription& /*api*/, const OracleOptions& options) {
  if (options.against.empty()) return {};
  return {{.claim = {"version", "version", "differs from the other install",
                     "The other install gives `want`."},
           .trusted = Mode().on(Host::kOtherInstall),
           .judge = Agreement{.is_wrong_to_raise =
                                  [is_against_a_base = options.is_against_a_base](Facts& facts,
                                                                                  const Outcome&) {
                                    return facts.api_traits.is_repeatable() &&
                                           !(is_against_a_base && returned(facts.got()));
                                  }},
           .scope = {.takes_rejected_calls = true, .sizes = Sizes::kMedium, .may_never_work = true},
           .cost = {.weight = 20},
           .demands = kAllDemands}};
}

}  // namespace tensorhound
