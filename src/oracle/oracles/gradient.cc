// Reverse mode, forward mode and second derivatives must agree with finite differences.

#include <array>
#include <cmath>

#include "exec/outcome_kind.h"
#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kMostElements = 32;
// Where estimates of a slope are this far apart, the function has a kink or a pole, and no slope.
constexpr double kRoughSlope = 0.02;

// Whether the call passes an option that the docs describe as changing the gradient.
bool alters_gradient(const Call& call, std::string_view doc) {
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    const size_t start = doc.find("  " + parameter.name + " (");
    if (!parameter.is_optional || call.effective(index) == parameter.default_value) continue;
    if (contains(parameter.name, "grad")) return true;
    // Without docs, any integer may be one that picks what is left out of the gradient.
    if (doc.empty() && call.effective(index).kind == Kind::kInt) return true;
    if (start == std::string_view::npos) continue;
    const std::string_view entry =
        doc.substr(start, doc.find("):", doc.find("):", start) + 1) - start);
    if (contains(entry, "gradient") || contains(entry, "in-place")) return true;
  }
  return false;
}

// Libraries differentiate such an operator as if it read the whole matrix.
bool ignores_a_triangle(const Result& slopes) {
  const std::vector<int64_t>& shape = slopes.shape;
  if (shape.size() < 2 || shape.back() < 2 || shape.back() != shape[shape.size() - 2]) return false;
  const auto side = static_cast<size_t>(shape.back());
  std::array<bool, 3> is_read{};  // below, on and above the diagonal
  for (size_t at = 0; at < slopes.numbers->size(); ++at) {
    const size_t row = at / side % side;
    is_read[row == at % side ? 1 : row > at % side ? 0 : 2] |= (*slopes.numbers)[at] != 0;
  }
  return is_read[0] != is_read[2];
}

// At zero, a guard acts on a smaller scale than any step, and docs may simply set the gradient.
bool is_convention_at_zero(const Facts& facts, double slope) {
  const auto sets_it = [](const std::string& sentence) {
    return mentions_any(sentence, {"gradient"}) && mentions_any(sentence, {"zero"});
  };
  return facts.inputs.has_zeros &&
         (facts.inputs.has_guard ||
          (slope == 0 && std::ranges::any_of(split(facts.api.doc, '.'), sets_it)));
}

std::string_view excuse(const Facts& facts, const Comparison& comparison,
                        const Difference& difference) {
  const Result& want = comparison.want()[difference.result];
  if (facts.inputs.has_repeated_indices &&
      (facts.api.doc.empty() ||
       mentions_any(facts.api.doc, {"nondeterministic", "non-deterministic", "undefined"})))
    return "repeated indices";
  if (!std::isfinite((*want.numbers)[difference.number])) return "a kink or a pole";
  if (difference.aspect == Aspect::kValue) {
    if (is_convention_at_zero(facts,
                              (*comparison.got()[difference.result].numbers)[difference.number]))
      return "a convention at zero";
    // It may pass a gradient through on purpose.
    if (std::ranges::all_of(*want.numbers, [](double slope) { return slope == 0; }))
      return "a step function";
  }
  return comparison.differs_only_across_diagonal(difference.result) || ignores_a_triangle(want)
             ? "one triangle is read"
             : "";
}

void widen(Call& call, const ApiTraits& known, Random& random) {
  make_contiguous(call, known, random);
  for_each_tensor(call, [&](Tensor& tensor) {
    if (known.takes_float64 && traits(tensor.dtype).category == Category::kFloating)
      tensor.dtype = DType::kFloat64;
  });
}

// `loss` gives one number, and `way` its gradient.
Check against_differences(const ApiDescription& api, Claim claim, const Mode& loss, const char* way,
                          DType dtype, std::vector<Mode> premise = {}) {
  const bool is_wide = dtype == DType::kFloat64;
  const double step = is_wide ? 1e-6 : 4e-3;
  const auto differences = [&](double up, double down) {
    return loss.then("finite_differences", up, down);
  };
  const double seconds = premise.empty() ? 0.003 : 0.01;
  const Agreement agreement{
      .dtypes = Mismatch::kIsFine,
      .shapes = Mismatch::kIsIncomparable,
      .leniency = {.relative = is_wide ? 1e-4 : 0.05, .floor = 1},
      .excuse = excuse,
      .spread = {{differences(step, 0), differences(0, step), differences(4 * step, 4 * step)},
                 is_wide ? 2e-5 : 1e-3,
                 kRoughSlope,
                 "a kink or a pole"},
      .premise = std::move(premise)};
  claim.reason = "The function is smooth here, and its finite differences give `want`.";
  const auto judge = [agreement](Facts& facts) -> Verdict {
    if (facts.inputs.has_nonfinite) return Inconclusive{"a slope at NaN or infinity"};
    if (facts.inputs.smallest_magnitude < 1e-2) return Inconclusive{"a step could cross zero"};
    return agreement(facts);
  };
  const auto applies = [=, doc = api.doc](const Call& call, const InputSummary& inputs,
                                          const ApiTraits& known) {
    return is_differentiable(inputs) && inputs.coarsest == dtype &&
           inputs.elements <= kMostElements && !inputs.has_dtype_argument &&
           known.takes_float64 == is_wide && !alters_gradient(call, doc);
  };
  return {std::move(claim), loss.then(way), differences(step, step), judge,
          {applies, widen}, {2, seconds}};
}

}  // namespace

Checks gradient_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  // Where one of many right answers is picked, as of a basis, its slope means nothing.
  if (mentions_any(api.doc, {"are not unique", "not necessarily unique"})) return {};
  // A leaf of the graph may not be changed in place.
  const Mode copies = Mode().then("on_contiguous");
  const bool needs_copies =
      (api.name.ends_with('_') || has_parameter(api, "inplace")) && can_run(copies, api.library);
  const Mode loss = (needs_copies ? copies : Mode()).then("loss", 1);
  const Claim claim = {"gradient", "gradient", "has a wrong gradient"};
  const Check reverse = against_differences(api, claim, loss, "gradient", DType::kFloat64);
  const std::vector<Mode> premise = {reverse.tested, *reverse.trusted};
  return {reverse,
          against_differences(
              api, {"gradient", "forward gradient", "has a wrong gradient in forward mode"}, loss,
              "forward_gradient", DType::kFloat64, premise),
          against_differences(api, {"gradient", "second gradient", "has a wrong second derivative"},
                              reverse.tested.then("loss", 1), "gradient", DType::kFloat64, premise),
          against_differences(api, claim, loss, "gradient", DType::kFloat32)};
}

}  // namespace tensorhound
