// A call, and its gradient, must be the same as one member of a batch that the library vectorises.
// Each operator has a batching rule, which moves axes and broadcasts in code of its own.

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

void add_result_and_gradient(const Step& batching, size_t fewest_tensors, Checks& checks) {
  Check result = {.claim = {"vmap", "vmap", "differs under vmap", "The call alone gives `want`."},
                  .tested = {.steps = {batching}},
                  .judge = Agreement{.unless = Promise::kReadsLayout},
                  .scope = {.applies = [=](auto&, auto& inputs,
                                           auto&) { return inputs.tensors >= fewest_tensors; },
                            .prepare = make_contiguous,
                            .sizes = Sizes::kMedium},
                  .cost = {.weight = 1.5, .seconds = 0.001},
                  .demands = kAllDemands};
  Check gradient = result;
  gradient.claim.subject = "vmap gradient";
  gradient.claim.title = "has a gradient that differs under vmap";
  gradient.trusted = Mode().then("loss", 1).then("functional_gradient");
  gradient.tested = *gradient.trusted;
  gradient.tested.steps.push_back(batching);
  gradient.judge = Agreement{.premise = {result.tested, {}}, .unless = Promise::kReadsLayout};
  gradient.scope.applies = [=](auto&, auto& inputs, auto&) {
    return inputs.tensors >= fewest_tensors && is_differentiable(inputs);
  };
  gradient.cost = {.weight = 0.75, .seconds = 0.002};
  checks.insert(checks.end(), {result, gradient});
}

}  // namespace

Checks vmap_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  // A layer would draw its weights inside the batch.
  if (is_class(api)) return {};
  Checks checks;
  add_result_and_gradient({"vectorized"}, 1, checks);
  size_t fewest_tensors = 0;
  for (const int which : {0, 1, -1})
    add_result_and_gradient({"vectorized_over", {Value::of_int(which)}}, ++fewest_tensors, checks);
  return checks;
}

}  // namespace tensorhound
