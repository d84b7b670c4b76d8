// Results must obey identities that need no second library. Which of them an API has is not known
// beforehand: one counts only for a call that obeys it on ordinary values.

#include <array>
#include <cmath>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

constexpr int64_t kMostRows = 16;
constexpr int kDrawsOfWords = 6;

const Tensor* first_tensor(const Call& call) {
  const Tensor* first = nullptr;
  for_each_tensor(call, [&](const Tensor& tensor) { first = first != nullptr ? first : &tensor; });
  return first;
}

Verdict judge_rows_of_strings(Facts& facts) {
  Verdict verdict = Agreement{.shapes = Mismatch::kIsIncomparable, .values = Values::kExact}(facts);
  for (int seed = 0; seed < kDrawsOfWords && is_failure(verdict); ++seed) {
    const std::vector<const Outcome*> runs = facts.outcomes(std::array{
        Mode().then("on_plain_words", seed), facts.test.trusted->then("on_plain_words", seed)});
    if (!returned(*runs[0]) || !are_identical(runs[0]->results, runs[1]->results))
      return Inconclusive{kOtherMeaning};
  }
  return verdict;
}

Check batch_against_rows() {
  const auto applies = [](const Call& call, const InputSummary& inputs, const ApiTraits& known) {
    const Tensor* batch = first_tensor(call);
    const bool has_rows =
        inputs.has_text ? is_text(batch->form) && batch->shape.size() > 0
                        : inputs.coarsest && !known.is_elementwise() && batch->shape.size() > 1;
    return has_rows && !inputs.has_empty && batch->shape[0] > 1 && batch->shape[0] <= kMostRows;
  };
  const auto judge = [](Facts& facts) -> Verdict {
    if (facts.inputs.has_text) return judge_rows_of_strings(facts);
    Verdict verdict = Agreement{.shapes = Mismatch::kIsIncomparable, .needs_trust = true}(facts);
    if (!is_failure(verdict) || facts.inputs.tensors == 1) return verdict;
    // Another input is cut into rows if it has as many. Whether that was right does not show in a
    // result that ordinary values do not move.
    const std::vector<const Outcome*> runs =
        facts.outcomes(std::array{Mode().then("on_values_between", 0, 0.1, 0.9),
                                  Mode().then("on_values_between", 1, -3.0, 3.0)});
    return are_identical(runs[0]->results, runs[1]->results) ? Inconclusive{kDoesNotApply}
                                                             : verdict;
  };
  return {.claim = {"identity", "batch", "differs between a batch and its rows",
                    "Each row alone gives `want`, and on ordinary values the rows do not affect "
                    "each other."},
          .trusted = Mode().then("row_by_row"),
          .judge = judge,
          .scope = {.applies = applies,
                    .prepare = make_contiguous,
                    .sizes = Sizes::kMedium,
                    .takes_text = true},
          .cost = {1, 0.002}};
}

Check multiplied_back(const char* form) {
  // A number among the options may be a threshold, below which the result is meant to be cut off.
  const auto applies = [](const Call& call, const InputSummary& inputs, const ApiTraits& known) {
    return inputs.tensors == 1 && inputs.coarsest && !inputs.has_empty && !known.is_elementwise() &&
           first_tensor(call)->shape.size() > 1 &&
           std::ranges::none_of(call.arguments, [](const Value& value) {
             return value.kind == Kind::kFloat || value.kind == Kind::kInt;
           });
  };
  const auto judge = [](Facts& facts) -> Verdict {
    // With a single row or column, too many functions pass for a factorisation.
    const Shape& shape = facts.test.program.inputs.front().tensor.shape;
    if (std::min(shape[shape.size() - 1], shape[shape.size() - 2]) < 2)
      return Inconclusive{kDoesNotApply};
    return Agreement{.dtypes = Mismatch::kIsFine,
                     .shapes = Mismatch::kIsIncomparable,
                     .spread = {.is_trusted_wide = true},
                     .needs_trust = true}(facts);
  };
  return {.claim = {"identity", "multiplied back", "does not multiply back to its input",
                    "`want` is the input, and on ordinary values the results multiply back to it."},
          .tested = Mode().then("multiplied_back", form),
          .trusted = Mode().then("inputs_before"),
          .judge = judge,
          .scope = {.applies = applies, .prepare = make_contiguous, .sizes = Sizes::kSmall},
          .cost = {0.5, 0.001}};
}

// A smooth function that grows without bound must come close to the largest number of its dtype
// before it gives infinity.
Check range_is_used(DType dtype) {
  const double highest = traits(dtype).highest;
  const auto judge = [=](Facts& facts) -> Verdict {
    if (std::optional<Verdict> verdict = judge_endings(facts)) return std::move(*verdict);
    const auto number_of = [](const Outcome& outcome) {
      return outcome.results.size() == 1 && outcome.results[0].numbers &&
                     outcome.results[0].numbers->size() == 1
                 ? outcome.results[0].numbers->front()
                 : NAN;
    };
    const double last = number_of(facts.got());
    if (!(last > std::sqrt(highest) / 2)) return Inconclusive{kDoesNotApply};
    // A function of whole numbers stays level, and then jumps past the end.
    if (const double before = number_of(facts.outcome(Mode().then("before_overflow", 1)));
        !(before > 0.99 * last) || before == last)
      return Inconclusive{kDoesNotApply};
    if (last > highest / 3 * 2) return Agree();
    return Failure{{Aspect::kValue, 0, 0, highest / 3, highest / 3, 0, NaiveCause::kRange},
                   facts.got(),
                   facts.want()};
  };
  const auto applies = [=](const Call& /*call*/, const InputSummary& inputs,
                           const ApiTraits& /*traits*/) {
    return inputs.tensors == 1 && inputs.coarsest == dtype && !inputs.has_empty &&
           !inputs.has_dtype_argument;
  };
  return {.claim = {"identity", "overflow", "overflows too early",
                    "`got` is its last finite result as the input grows, and `want` the largest "
                    "number of the dtype."},
          .tested = Mode().then("before_overflow", 0),
          .trusted = Mode().then("constant", highest),
          .judge = judge,
          .scope = {.applies = applies,
                    .prepare = make_contiguous,
                    .needs_elementwise_api = true,
                    .sizes = Sizes::kSmall},
          .cost = {0.2, 0.003},
          .demands = {.values = false}};
}

}  // namespace

Checks identity_checks(const ApiDescription& /*api*/, const OracleOptions& /*options*/) {
  return {batch_against_rows(),          multiplied_back("product"),
          multiplied_back("adjoint"),    multiplied_back("eigenvectors"),
          multiplied_back("inverse"),    range_is_used(DType::kFloat32),
          range_is_used(DType::kFloat64)};
}

}  // namespace tensorhound
