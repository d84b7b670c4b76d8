// Results and gradients must not depend on how the inputs lie in memory.

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

void set_layouts(Call& call, const ApiTraits& /*traits*/, Random& random) {
  if (summarize_types(call).has_views) return;
  for_each_tensor(call, [&](Tensor& tensor) {
    if (!tensor.is_sparse() && random.chance(0.7))
      tensor.layout = static_cast<Layout>(random.between(1, kDenseLayoutCount - 1));
  });
}

auto judge_given(std::vector<Mode> premise) {
  return [agreement = Agreement{.premise = std::move(premise), .unless = Promise::kReadsLayout}](
             Facts& facts) -> Verdict {
    Verdict verdict = agreement(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr || failure->difference.aspect == Aspect::kFailure) return verdict;
    // Such a write is misuse, which only a library's own operators are expected to refuse.
    const bool should_refuse = facts.api.is_of_the_library && facts.is_promised(Promise::kWrites);
    return facts.inputs.has_expanded && !should_refuse && facts.writes_to_inputs()
               ? Inconclusive{kUndefined, true}
               : verdict;
  };
}

}  // namespace

Checks layout_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  const auto overlaps = [contracts = api.contracts](const Call& call, const InputSummary& inputs,
                                                    const ApiTraits& /*traits*/) {
    return writes_to_expanded(contracts, call, inputs);
  };
  const auto reads_views = [=](const Call& call, const InputSummary& inputs,
                               const ApiTraits& known) {
    return inputs.has_views && !overlaps(call, inputs, known);
  };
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
       .scope = {overlaps, set_layouts}},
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
       .scope = {[=](auto& call, auto& inputs, auto& known) {
                   return reads_views(call, inputs, known) && is_differentiable(inputs);
                 },
                 set_layouts},
       .cost = {.seconds = 0.001}},
      {.claim = {"layout", "inputs", "writes what depends on the memory layout", reason},
       .tested = Mode().then("inputs_after"),
       .trusted = Mode().then("inputs_after").then("on_contiguous"),
       .judge = judge_given({{}, copies}),
       .scope = {[writes = may_write(api)](auto&, auto& inputs, auto& known) {
                   return (writes || known.returns_nothing()) && inputs.tensors > 0 &&
                          !inputs.has_expanded;
                 },
                 set_layouts},
       .demands = {.is_of_arguments = true}}};
}

}  // namespace tensorhound
