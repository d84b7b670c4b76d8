#include "triage/inner_operator.h"

#include <set>

#include "exec/outcome_kind.h"

namespace tensorhound {
namespace {

constexpr int kMostInnerCalls = 64;
constexpr double kShareOfTheSameResult = 1e-3;

// For each of the function's calls of the library, a run that ends with it and gives its name.
std::vector<Outcome> runs_up_to_each_call(const Program& program, const TestContext& context,
                                          const Deadline& deadline) {
  std::vector<Mode> modes(kMostInnerCalls);
  for (size_t index = 0; index < modes.size(); ++index)
    modes[index] = Mode().then("up_to_call", index, "after");
  context.executor.forget_state();
  return context.executor.observe(program, modes, context.api, {deadline});
}

std::string name_in(const Outcome& run) { return run.results.empty() ? "" : run.results[0].text; }

bool is_cured_by_care_with(const std::string& name, const Suspect& suspect,
                           const TestContext& context, const Deadline& deadline) {
  Case test = suspect.test;
  for (Mode* mode : {&test.tested, &*test.trusted}) {
    if (mode->substitute.empty())
      mode->steps.insert(mode->steps.begin(), {"with_careful_operator", {Value::of_string(name)}});
  }
  Recording recording;
  const Verdict verdict = examine(suspect.check, test, context, deadline, recording);
  const auto* open = std::get_if<Inconclusive>(&verdict);
  if (is_failure(verdict) || (open != nullptr && open->reason != kRounding)) return false;
  Facts facts(test, context.api, context.api_traits, recording);
  // If the trusted side has changed too, this is another function, and says nothing of the first.
  return !are_identical(facts.got().results, suspect.failure.got.results) &&
         !Comparison(facts.want().results, suspect.failure.want.results, facts.inputs,
                     {kShareOfTheSameResult})
              .difference();
}

}  // namespace

std::string operator_at_fault(const Suspect& suspect, const TestContext& context,
                              const Deadline& deadline) {
  const ApiDescription& api = context.api;
  if (api.is_of_the_library || api.variants.is_operator || !api.library.ways.contains("up_to_call"))
    return "";
  const Program& program = suspect.test.program;
  const std::vector<Outcome> runs = runs_up_to_each_call(program, context, deadline);
  std::set<std::string> tried = {""};
  for (size_t index = 0; index < runs.size() && !deadline.passed(); ++index) {
    if (is_finding(kind_of(runs[index], api.library))) {
      // The function's own code may be what fails, between two calls.
      const Mode before = Mode().then("up_to_call", index, "before");
      return name_in(context.executor.observe(program, {&before, 1}, api, {deadline}).front());
    }
    const std::string name = name_in(runs[index]);
    if (suspect.failure.difference.is_in_numbers() && suspect.test.trusted &&
        tried.insert(name).second && is_cured_by_care_with(name, suspect, context, deadline))
      return name;
  }
  return "";
}

}  // namespace tensorhound
