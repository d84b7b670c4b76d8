// An API must agree with the user's own function of the same arguments.

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

// A reference is often a plain formula, such as log(1 + x), whose tiny results are only what
// float64 leaves of terms near 1.
std::string_view reference_excuse(Facts& facts, const Comparison& comparison,
                                  const Difference& difference) {
  if (difference.budget > 0 && comparison.largest_of(difference.result) < 1e-4 &&
      comparison.error_at(difference) < 1e-15)
    return "cancellation";
  return usual_excuse(facts, comparison, difference);
}

}  // namespace

Checks reference_checks(const ApiDescription& /*api*/, const OracleOptions& options) {
  if (options.reference.empty()) return {};
  return {{.claim = {"reference", "reference", "differs from the reference",
                     options.reference + " gives `want`."},
           .trusted = Mode{.substitute = options.reference},
           .judge = Agreement{.dtypes = Mismatch::kIsFine, .excuse = reference_excuse},
           .scope = {.prepare = make_contiguous},
           .cost = {.weight = 20}}};
}

}  // namespace tensorhound
