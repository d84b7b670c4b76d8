// A call must agree with the same call in float64.

#include <cmath>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

constexpr double kLargestExponent = 5;

// A large number may be an exponent, and a small one a margin that the dtype rounds away.
bool applies(const Call& call, const InputSummary& inputs, const ApiTraits& /*traits*/) {
  const double epsilon = epsilon_of(inputs.coarsest.value_or(DType::kFloat64));
  if (epsilon <= epsilon_of(DType::kFloat64) || inputs.has_dtype_argument) return false;
  // Left open, it is taken from the dtype.
  if (const Value* guard = guard_against_zero(call); guard != nullptr && !guard->is_number())
    return false;
  return std::ranges::all_of(call.arguments, [&](const Value& argument) {
    const double size = std::abs(argument.number());
    return size <= kLargestExponent && (size == 0 || size > 4 * epsilon);
  });
}

// Complex numbers from real ones, as eigenvalues are, have no order of their own.
std::string_view excuse(const Facts& facts, const Comparison& comparison,
                        const Difference& difference) {
  const bool is_unordered =
      !facts.inputs.has_complex && comparison.want()[difference.result].type.starts_with("complex");
  return is_unordered && comparison.is_reordered_up_to(difference.result)
             ? "another order"
             : usual_excuse(facts, comparison, difference);
}

}  // namespace

Checks precision_checks(const ApiDescription& /*api*/, const OracleOptions& /*options*/) {
  return {{.claim = {"precision", "result", "differs from float64",
                     "The same values in float64 give `want`, and rounding the inputs does not "
                     "explain the gap."},
           .trusted = Mode().then("in_float64"),
           .judge = Agreement{.dtypes = Mismatch::kIsFine,
                              .shapes = Mismatch::kIsIncomparable,
                              .excuse = excuse},
           .scope = {applies, make_contiguous},
           .cost = {.weight = 2}}};
}

}  // namespace tensorhound
