// An API must agree with the user's own function of the same arguments.

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {

Checks reference_checks(const ApiDescription& /*api*/, const OracleOptions& options) {
  if (options.reference.empty()) return {};
  return {{.claim = {"reference", "reference", "differs from the reference",
                     options.reference + " gives `want`."},
           .trusted = Mode{.substitute = options.reference},
           .judge = Agreement{.dtypes = Mismatch::kIsFine},
           .scope = {.prepare = make_contiguous},
           .cost = {.weight = 20}}};
}

}  // namespace tensorhound
