#include <algorithm>
#include <ranges>

#include "exec/introspection.h"
#include "localize/sources.h"
#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "triage/examination.h"
#include "triage/script.h"
#include "triage/shrinker.h"

namespace tensorhound {
namespace {

constexpr size_t kMostNeighbours = 120;
constexpr int kSurveysOfACall = 6;
constexpr uint32_t kDrawsOfValues = 3;

// A call that was read from a script has the range of its values, but not the very values.
std::optional<Suspect> failing_check(Call call, const std::optional<Case>& known,
                                     const TestContext& context, const Deadline& deadline) {
  Checks checks = checks_for(context.api, {});
  std::erase_if(checks, [&](const Check& check) {
    return !check.trusted || check.tested.host != Host::kMain ||
           check.trusted->host != Host::kMain || (known && check.trusted != known->trusted);
  });
  if (known)
    std::ranges::stable_partition(
        checks, [&](const Check& check) { return check.tested == known->tested; });
  for (int count = 0; count < kSurveysOfACall; ++count) survey_call(call, context, deadline);
  for (uint32_t draw = 0; draw < kDrawsOfValues; ++draw) {
    for (const Check& check : checks) {
      if (auto suspect = suspect_in(check, program_of(call), context, deadline)) return suspect;
    }
    for_each_tensor(call, [](Tensor& tensor) { ++tensor.seed; });
  }
  return std::nullopt;
}

void gather_judged_neighbours(const TestSearch& search, const ApiDescription& api,
                              const Call& call) {
  ApiTraits api_traits;
  const TestContext context{api, search.failure.worker(), api_traits};
  // Tracing them takes as long again.
  const Deadline judging = search.deadline.within(search.deadline.seconds_left() / 2);
  const std::optional<Suspect> suspect =
      failing_check(call, search.failure.script().test, context, judging);
  if (!suspect) return;
  const Check& check = suspect->check;
  std::vector<std::string> scripts;
  std::vector<Ending> endings;
  const auto add = [&](const Program& program, Ending ending) {
    scripts.push_back(script_that_runs(program, std::array{check.tested, *check.trusted}, api));
    endings.push_back(ending);
  };
  add(suspect->test.program, Ending::kFails);
  const auto first_failing = [&](std::span<const Program> candidates) -> std::optional<size_t> {
    for (size_t index = 0; index < candidates.size() && scripts.size() < kMostNeighbours; ++index) {
      Recording recording;
      const Verdict verdict =
          examine(check, check.case_of(candidates[index]), context, judging, recording);
      if (std::holds_alternative<Agree>(verdict)) add(candidates[index], Ending::kPasses);
      if (!is_failure(verdict)) continue;
      add(candidates[index], Ending::kFails);
      return index;
    }
    return std::nullopt;
  };
  shrink(suspect->test.program, first_failing, judging);
  const std::vector<Outcome> traced = search.failure.run_together(scripts, search.deadline);
  for (size_t index = 0; index < traced.size(); ++index) {
    if (traced[index].status == Status::kReturned)
      search.spectra.add(Source::kFuzzer, endings[index], true, traced[index].reached);
  }
}

void gather_bare_neighbours(const TestSearch& search, const ApiDescription& api, const Call& call) {
  size_t count = 0;
  const auto first_failing = [&](std::span<const Program> candidates) -> std::optional<size_t> {
    std::vector<std::string> scripts;
    for (const Program& each : candidates | std::views::take(kMostNeighbours - count))
      scripts.push_back(script_that_runs(each, std::array{Mode()}, api));
    if (scripts.empty()) return std::nullopt;
    size_t index = 0;
    for (const Outcome& outcome : search.failure.run_together(scripts, search.deadline)) {
      const std::optional<Ending> ending = search.failure.ending_of_bare_call(outcome);
      if (ending) search.spectra.add(Source::kFuzzer, *ending, true, outcome.reached);
      ++count;
      if (ending == Ending::kFails) return index;
      ++index;
    }
    return std::nullopt;
  };
  // Where the script needs more than this call to fail, the call has no neighbours that tell.
  if (const std::array own = {program_of(call)}; first_failing(own))
    shrink(own.front(), first_failing, search.deadline);
}

std::vector<Program> with_other_dtypes(const Program& program) {
  std::vector<Program> others;
  for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kInt64}) {
    Program other = program;
    bool has_changed = false;
    for (Input& input : other.inputs) {
      if (input.tensor.dtype != program.inputs.front().tensor.dtype) continue;
      has_changed |= std::exchange(input.tensor.dtype, dtype) != dtype;
      input.tensor.fit_to_dtype();
    }
    if (has_changed) others.push_back(std::move(other));
  }
  return others;
}

}  // namespace

void gather_case_variations(const TestSearch& search) {
  FailingScript& failure = search.failure;
  const Case& stored = *failure.script().test;
  Executor& worker = failure.worker();
  const ApiDescription api = stored.program.is_one_call()
                                 ? describe(worker, stored.program.apis().front())
                                 : describe_for_compilers(worker, failure.library().adapter).set_up;
  ApiTraits api_traits;
  const Check check{.claim = {"compile"},
                    .tested = stored.tested,
                    .trusted = stored.trusted,
                    .judge = Agreement{.is_wrong_to_raise = [](auto&&...) { return true; }},
                    .cost = {.most_seconds = search.deadline.seconds_left()}};
  const auto fails = [&](const Program& program) {
    Recording recording;
    const Verdict verdict = examine(check, check.case_of(program), {api, worker, api_traits},
                                    search.deadline, recording);
    const auto* other = std::get_if<Failure>(&verdict);
    // A variation may well meet a limit of the compiler.
    const bool is_alike = other != nullptr && returned(other->got) == failure.is_wrong_result();
    if (!is_alike && !std::holds_alternative<Agree>(verdict)) return false;
    const Outcome traced = failure.run_unrelated(
        script_that_runs(program, std::array{check.tested, *check.trusted}, api), search.deadline);
    if (traced.status <= Status::kRaised)
      search.spectra.add(Source::kRules, is_alike ? Ending::kFails : Ending::kPasses, true,
                         traced.reached);
    return is_alike;
  };
  std::ranges::for_each(with_other_dtypes(stored.program), fails);
  const auto first_failing = [&](std::span<const Program> candidates) -> std::optional<size_t> {
    for (size_t index = 0; index < candidates.size() && !search.deadline.passed(); ++index) {
      if (fails(candidates[index])) return index;
    }
    return std::nullopt;
  };
  shrink(stored.program, first_failing, search.deadline);
}

void gather_neighbours(const TestSearch& search, const ApiDescription& api, const Call& call) {
  if (search.failure.is_wrong_result()) {
    gather_judged_neighbours(search, api, call);
  } else {
    gather_bare_neighbours(search, api, call);
  }
}

}  // namespace tensorhound
