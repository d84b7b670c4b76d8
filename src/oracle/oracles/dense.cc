// A call on sparse, quantised or 8-bit floating tensors must agree with the same call on ordinary
// tensors of the same values, which go to its twin if it has one. The case holds the ordinary ones,
// and the tested mode converts them.

#include <cmath>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

// Results are given in steps of the quantised result, of which there are 256.
constexpr Leniency kOneStepOfAByte = {1.5 / 256, 256};
constexpr Leniency kOneStepOfFloat8 = {0.26, 0.125};
// Within the range of both narrow types, as are the sums of a few such numbers.
constexpr double kLargestNarrowInput = 16;
// A sparse kernel often has a path of its own for a tensor of zeros.
constexpr double kShareWithNothingStored = 0.1;

void make_ordinary(Call& call, const ApiTraits& /*traits*/, Random& random) {
  for_each_tensor(call, [&](Tensor& tensor) {
    if (tensor.fill == Fill::kRandom && !traits(tensor.dtype).holds_whole_numbers() &&
        random.chance(kShareWithNothingStored))
      tensor = {.dtype = tensor.dtype, .shape = tensor.shape, .low = 0, .high = 0};
    const DTypeTraits& type = traits(tensor.dtype);
    tensor.layout = Layout::kContiguous;
    if (type.category == Category::kQuantized || type.is_float8()) tensor.dtype = DType::kFloat32;
    tensor.fit_to_dtype();
  });
}

bool has_real_option(const Facts& facts) {
  return !facts
              .arguments_where([](const Parameter&, const Value& value) {
                return value.kind == Kind::kFloat && value.real != std::round(value.real);
              })
              .empty();
}

// The call itself returns, and only making its sparse result dense raises.
bool has_a_broken_result(Facts& facts, const Outcome& error) {
  Mode as_it_is = facts.test.tested;
  if (as_it_is.steps.back().way != "with_zeros" || !is_unexpected_error(facts, error)) return false;
  as_it_is.steps.back().way = "thinned";
  return returned(facts.outcome(as_it_is));
}

Check against_ordinary(Claim claim, Mode tested, Mode trusted, bool ApiTraits::* takes_such,
                       const Leniency& leniency) {
  const auto judge = [=](Facts& facts) -> Verdict {
    // A sparse kernel skips its zeros, so a NaN beside one does not spread.
    const bool is_narrow = leniency.relative > 0;
    if (facts.inputs.has_nonfinite || facts.inputs.has_extremes ||
        (is_narrow &&
         (facts.inputs.largest_magnitude > kLargestNarrowInput || facts.inputs.has_complex)))
      return Inconclusive{kDoesNotApply};
    Verdict verdict = Agreement{.dtypes = Mismatch::kIsFine,
                                .shapes = Mismatch::kIsIncomparable,
                                .leniency = leniency,
                                .is_wrong_to_raise = has_a_broken_result,
                                .unless = Promise::kReadsLayout}(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
    const Comparison comparison(failure->got.results, failure->want.results, facts.inputs,
                                leniency);
    // The shared judge allows nothing where both sides give whole numbers.
    if (!comparison.difference()) return Agree();
    if (!std::isfinite(comparison.want_at(failure->difference)))
      return Inconclusive{kNoFiniteAnswer, true};
    if (is_narrow && std::isinf(comparison.got_at(failure->difference)) &&
        std::abs(comparison.want_at(failure->difference)) > traits(DType::kFloat8E5M2).highest)
      return Inconclusive{kOutOfRange, true};
    if (is_narrow && comparison.want()[failure->difference.result].type == "bool" &&
        has_real_option(facts))
      return Inconclusive{kRounding, true};
    return verdict;
  };
  return {.claim = std::move(claim),
          .tested = std::move(tested),
          .trusted = std::move(trusted),
          .judge = judge,
          .scope = {.applies =
                        [=](auto&, auto& inputs, const ApiTraits& known) {
                          return known.*takes_such && inputs.real_elements > 0;
                        },
                    .prepare = make_ordinary,
                    .sizes = Sizes::kMedium,
                    .may_never_work = true},
          .cost = {.seconds = 0.001}};
}

}  // namespace

Checks dense_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  const std::string& twin = api.variants.dense_twin;
  const std::string by_twin = twin.empty() ? "" : " in " + twin;
  Checks checks;
  for (const char* layout : {"coo", "csr"}) {
    for (const int inputs : {1, 2, static_cast<int>(kMaxLength)}) {
      Check& check = checks.emplace_back(against_ordinary(
          {"dense", "sparse", "differs on sparse tensors",
           "Dense tensors of the same values give `want`" + by_twin + "."},
          Mode().then("on_sparse", layout, inputs).then("with_zeros", inputs),
          Mode{.substitute = twin}.then("with_zeros", inputs), &ApiTraits::takes_sparse, {}));
      check.scope.applies = [own = check.scope.applies, least = std::min<size_t>(inputs, 2)](
                                auto& call, auto& summary, auto& known) {
        return summary.tensors >= least && own(call, summary, known);
      };
    }
  }
  const Claim claim = {"dense", "quantised", "differs on quantised tensors",
                       "The dequantised inputs give `want`" + by_twin +
                           ". Both are in steps of the quantised result."};
  Mode quantized = Mode().then("on_quantized");
  Mode dequantized = Mode().then("on_dequantized");
  if (!twin.empty()) {
    const bool has_weights = has_parameter(api, "weight");
    quantized = Mode().then("on_quantized", has_weights);
    dequantized = Mode{.substitute = std::string(kArgumentsOnly)}
                      .then("or_dense_twin", api.name, twin)
                      .then("on_dequantized", has_weights);
  }
  for (const Mode& tested : {quantized, quantized.then("in_mobile_engine")})
    checks.push_back(
        against_ordinary(claim, tested, dequantized, &ApiTraits::takes_quantized, kOneStepOfAByte));
  checks.back().claim.title += " in the mobile engine";
  for (Check& check : checks) check.scope.is_outside_the_rules = !twin.empty();
  checks.push_back(against_ordinary(
      {"dense", "float8", "differs on 8-bit floats", "The same values in float32 give `want`."},
      Mode().then("through_float8", "float8_e5m2"), Mode().then("through_float8", "float32"),
      &ApiTraits::takes_float8, kOneStepOfFloat8));
  return checks;
}

}  // namespace tensorhound
