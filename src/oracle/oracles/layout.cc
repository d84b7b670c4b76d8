// Results and gradients must not depend on how the inputs lie in memory.

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

void set_layouts(Call& call, const ApiTraits& /*traits*/, Random& random) {
  for_each_tensor(call, [&](Tensor& tensor) {
    if (!tensor.is_sparse() && random.chance(0.7))
      tensor.layout = static_cast<Layout>(random.between(1, kDenseLayoutCount - 1));
  });
}

bool reads_views(const Call& call, const InputSummary& inputs, const ApiTraits& /*traits*/) {
  return inputs.has_views && !writes_to_expanded(call, inputs);
}

std::string_view layout_excuse(Facts& facts, const Comparison& comparison,
                               const Difference& difference) {
  return comparison.want()[difference.result].type.starts_with("Python")
             ? "the result describes the layout"
             : usual_excuse(facts, comparison, difference);
}

// An operator that makes a view of another size may be meant to read its input's storage.
bool may_read_strides(Facts& facts, const Failure& failure) {
  const Mode question = Mode().then("shares_memory");
  const std::vector<Result>& results = failure.want.results;
  const bool has_stride = has_parameter(facts.api, "stride") && has_parameter(facts.api, "size");
  const bool keeps_size =
      !results.empty() && results.front().numbers &&
      std::ssize(*results.front().numbers) == std::lround(facts.inputs.largest_tensor);
  if ((keeps_size && !has_stride) || !can_run(question, facts.api.library)) return false;
  const Outcome& answer = facts.outcome(question);
  return returned(answer) && !answer.results.empty() &&
         answer.results.front().numbers == std::vector{1.0};
}

// An option may have the call write to an input, and so several times to an element that is shared.
bool rewrites_an_expanded_input(Facts& facts) {
  if (!facts.inputs.has_expanded || !facts.test.program.is_one_call() ||
      writes_to_expanded(facts.test.program.call_at(0), facts.inputs))
    return false;
  const Outcome& after = facts.outcome(Mode().then("inputs_after").then("on_contiguous"));
  return returned(after) &&
         !are_identical(after.results, facts.outcome(Mode().then("inputs_before")).results);
}

auto judge_given(std::vector<Mode> premise) {
  return [agreement = Agreement{.excuse = layout_excuse, .premise = std::move(premise)}](
             Facts& facts) -> Verdict {
    Verdict verdict = agreement(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr || failure->difference.aspect == Aspect::kFailure) return verdict;
    if (may_read_strides(facts, *failure))
      return Inconclusive{"the result describes the layout", true};
    return rewrites_an_expanded_input(facts) ? Inconclusive{"an expanded input is written to", true}
                                             : verdict;
  };
}

}  // namespace

Checks layout_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  if (has_parameter(api, "storage_offset")) return {};
  const std::string reason = "Contiguous copies of the same values give `want`.";
  const Mode copies = Mode().then("on_contiguous");
  return {
      {.claim = {"layout", "result", "depends on the memory layout", reason},
       .trusted = copies,
       .judge = judge_given({}),
       .scope = {reads_views, set_layouts},
       .cost = {.weight = 3}},
      {.claim = {"layout", "overlap",
                 "is wrong in place on an expanded tensor, which is not refused", reason, true},
       .trusted = copies,
       .judge = judge_given({}),
       .scope = {[](auto& call, auto& inputs, auto&) { return writes_to_expanded(call, inputs); },
                 set_layouts}},
      {.claim = {"layout", "lazy view", "is wrong on a conjugated or negated view", reason},
       .tested = Mode().then("on_lazy_views"),
       .judge = judge_given({{}, copies}),
       // A user's kernel is hardly ever given a real tensor that is lazily negated.
       .scope = {[is_own = api.is_of_the_library](auto&, auto& inputs, auto&) {
                   return inputs.coarsest && (is_own || inputs.has_complex);
                 },
                 make_contiguous},
       .cost = {.weight = 2}},
      {.claim = {"layout", "gradient", "has a gradient that depends on the memory layout", reason},
       .tested = gradient_of({}),
       .trusted = gradient_of({}).then("on_contiguous"),
       .judge = judge_given({{}, copies}),
       .scope = {[](auto& call, auto& inputs, auto& known) {
                   return reads_views(call, inputs, known) && is_differentiable(inputs);
                 },
                 set_layouts},
       .cost = {.seconds = 0.001}},
      // All that such an API gives is what it writes to its arguments.
      {.claim = {"layout", "inputs", "writes what depends on the memory layout", reason},
       .tested = Mode().then("inputs_after"),
       .trusted = Mode().then("inputs_after").then("on_contiguous"),
       .judge = Agreement(),
       .scope = {[](auto&, auto& inputs, auto& known) {
                   return known.returns_nothing() && inputs.tensors > 0 && !inputs.has_expanded;
                 },
                 set_layouts},
       .demands = {.is_of_arguments = true}}};
}

}  // namespace tensorhound
