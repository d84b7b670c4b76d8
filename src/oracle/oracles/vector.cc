// Vector code must agree with scalar code: one element alone with the same in a long row, the
// usual kernels with the portable ones, and several threads with one.

#include <fmt/format.h>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

// Longer than four of the widest vectors, with a tail.
constexpr int kRowLength = 67;

Check in_rows(Claim claim, const Mode& function, double seconds, const std::vector<Mode>& premise) {
  claim.reason =
      "The operator works on each element by itself, and each element alone gives `want`.";
  return {.claim = std::move(claim),
          .tested = function.then("all_at_once", kRowLength),
          .trusted = function.then("one_by_one", kRowLength),
          .judge =
              [premise](Facts& facts) {
                return Agreement{
                    .shapes = Mismatch::kIsIncomparable,
                    .leniency = {.tells_nan_from_infinity = facts.inputs.has_nonfinite},
                    .premise = premise}(facts);
              },
          .scope = {.applies =
                        [](auto&, auto& inputs, auto&) {
                          return inputs.tensors > 0 && !inputs.has_empty &&
                                 inputs.largest_tensor <= 256;
                        },
                    .prepare = make_contiguous,
                    .needs_elementwise_api = true,
                    .sizes = Sizes::kSmall},
          .cost = {premise.empty() ? 5. : 2., seconds}};
}

}  // namespace

Checks vector_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  const Check results =
      in_rows({"vector", "result", "depends on the tensor's length"}, {}, 0.002, {});
  Checks checks = {
      results, in_rows({"vector", "gradient", "has a gradient that depends on the tensor's length"},
                       gradient_of({}, 0), 0.01, {results.tested, *results.trusted})};
  checks.push_back({.claim = {"vector", "threads", "depends on the number of threads",
                              "One thread gives `want`."},
                    .tested = Mode().then("with_threads", 3),
                    .trusted = Mode().then("with_threads", 1),
                    .judge = Agreement(),
                    .scope = {.sizes = Sizes::kLarge},
                    .cost = {1.5, 0.003}});
  if (api.library.plain_cpu.empty()) return checks;
  const Mode portable = Mode().then("with_portable_kernels");
  checks.push_back(
      {.claim = {"vector", "result", "depends on the processor's features",
                 fmt::format("The portable kernels ({}) give `want`.", api.library.plain_cpu)},
       .trusted = (can_run(portable, api.library) ? portable : Mode()).on(Host::kPortableCpu),
       .judge = Agreement(),
       .scope = {.prepare = make_contiguous},
       .cost = {.weight = 2, .start_seconds = 3}});
  return checks;
}

}  // namespace tensorhound
