#include "triage/examination.h"

#include "exec/outcome_kind.h"

namespace tensorhound {
namespace {

// Elements that are all alike, or not finite, do not show where each of them goes.
Call with_telling_values(Call call) {
  for_each_tensor(call, [](Tensor& tensor) {
    if (traits(tensor.dtype).holds_whole_numbers()) return;
    tensor.fill = Fill::kDistinct;
    tensor.grid = Grid::kNone;
    tensor.low = 0.125;
    tensor.high = 0.875;
  });
  return call;
}

std::vector<Outcome> run_in(const std::vector<Mode>& modes, const Program& program,
                            const TestContext& context, const RunLimits& limits) {
  const Mode& first = modes.front();
  if (first.needs_fresh_process) context.executor.forget_state();
  if (first.bare_calls == 0) return context.executor.observe(program, modes, context.api, limits);
  const std::vector<Outcome> outcomes =
      run_until_death(std::vector(first.bare_calls, program.call_at(0)), context.api.library,
                      context.executor, limits);
  return {outcomes.empty() ? Outcome{.status = Status::kNotRun} : outcomes.back()};
}

Verdict judge_by_running(const Check& check, const Case& test, const TestContext& context,
                         const Deadline& deadline, Recording& recording) {
  for (Facts facts(test, context.api, context.api_traits, recording);;) {
    Verdict verdict = check.judge(facts);
    std::vector<Mode> missing = facts.take_missing();
    if (missing.empty()) return verdict;
    // The tested mode is nearly always wanted next, and a request costs more than a small call.
    if (recording.empty() && test.program.is_one_call() && missing.size() == 1 &&
        missing.front() == test.trusted && missing.front().host == Host::kMain &&
        test.tested.host == Host::kMain)
      missing.push_back(test.tested);
    // Only the compiler needs that much time, and not the eager run beside it.
    const bool is_eager = test.program.is_one_call() && missing.front() == test.trusted &&
                          missing.front().host == Host::kCompiler;
    std::vector<Outcome> outcomes =
        run_in(missing, test.program, context,
               {deadline, is_eager ? Cost().most_seconds : check.cost.most_seconds});
    for (size_t index = 0; index < outcomes.size(); ++index)
      recording.emplace_back(missing[index], std::move(outcomes[index]));
  }
}

}  // namespace

std::vector<Outcome> run_until_death(std::span<const Call> calls, const Library& library,
                                     Executor& executor, RunLimits limits) {
  limits.stop_at_death = true;
  std::vector<Outcome> outcomes = executor.run(calls, limits);
  if (outcomes.size() < 2) return outcomes;
  Outcome& last = outcomes.back();
  Outcome silent = last;
  silent.message.clear();
  if (kind_of(last, library) != OutcomeKind::kTooCostly ||
      kind_of(silent, library) != OutcomeKind::kCrash)
    return outcomes;
  // The output is that of the whole batch, so the words may be an earlier call's.
  executor.run(calls.first(outcomes.size() - 1), limits);
  const std::vector<Outcome> again = executor.run(calls.subspan(outcomes.size() - 1, 1), limits);
  if (!again.empty() && ended_the_process(again.front())) last.message = again.front().message;
  return outcomes;
}

void survey_call(const Call& call, const TestContext& context, const Deadline& deadline) {
  const Program program = program_of(call);
  const InputSummary inputs = summarize_elements(program);
  if (inputs.has_exotic_types) return;
  context.api_traits.add_survey(
      inputs, run_in(context.api_traits.survey_modes(inputs), program, context, {deadline}));
}

bool writes_to_its_inputs(const Call& call, const ApiDescription& api, Executor& executor,
                          const Deadline& deadline) {
  const InputSummary inputs = summarize_types(call);
  if (inputs.elements == 0 || inputs.has_exotic_types) return false;
  const std::array modes = {Mode().then("inputs_before"), Mode().then("inputs_after")};
  const std::vector<Outcome> runs = executor.observe(program_of(call), modes, api, {deadline});
  return std::ranges::all_of(runs, returned) && !are_identical(runs[0].results, runs[1].results);
}

bool has_only_empty_results(const Outcome& outcome) {
  return !outcome.results.empty() && std::ranges::all_of(outcome.results, [](const Result& result) {
    return std::ranges::count(result.shape, 0) > 0;
  });
}

Verdict examine(const Check& check, const Case& test, const TestContext& context,
                const Deadline& deadline, Recording& recording) {
  const bool has_scope = test.program.is_one_call() && test.trusted;
  const Call call = has_scope ? test.program.call_at(0) : Call();
  if (has_scope && !check.applies(call, context.api_traits)) return Inconclusive{kDoesNotApply};
  Verdict verdict = judge_by_running(check, test, context, deadline, recording);
  if (!is_failure(verdict) || !has_scope || !check.scope.needs_elementwise_api) return verdict;
  // This may be the first call whose options make the API mix elements.
  survey_call(call, context, deadline);
  survey_call(with_telling_values(call), context, deadline);
  return context.api_traits.is_elementwise() ? verdict : Inconclusive{kDoesNotApply};
}

Suspect on_finite_values_if_possible(Suspect suspect, const TestContext& context,
                                     const Deadline& deadline) {
  const Program& program = suspect.test.program;
  if (!suspect.failure.difference.is_in_numbers() || !summarize_elements(program).has_nonfinite)
    return suspect;
  Call finite = with_telling_values(program.call_at(0));
  std::optional<Suspect> other = suspect_in(suspect.check, program_of(finite), context, deadline);
  // Where the API is very imprecise, only a NaN or float64 gets past the budgets.
  bool was_widened = false;
  for_each_tensor(finite, [&](Tensor& tensor) {
    if (tensor.dtype != DType::kFloat32) return;
    tensor.dtype = DType::kFloat64;
    was_widened = true;
  });
  if (!other && was_widened)
    other = suspect_in(suspect.check, program_of(finite), context, deadline);
  return other ? std::move(*other) : std::move(suspect);
}

std::optional<Suspect> suspect_in(const Check& check, Program program, const TestContext& context,
                                  const Deadline& deadline) {
  Case test = check.case_of(std::move(program));
  Recording recording;
  Verdict verdict = examine(check, test, context, deadline, recording);
  if (!is_failure(verdict)) return std::nullopt;
  return Suspect{check, std::move(test), std::get<Failure>(std::move(verdict))};
}

}  // namespace tensorhound
