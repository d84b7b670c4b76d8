#include "campaign/calls/example_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "exec/outcome_kind.h"
#include "gen/examples.h"
#include "gen/sizes.h"
#include "ir/python_text.h"
#include "learn/learner.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// A script may make thousands of calls.
constexpr size_t kMostExamples = 32;
// A first call gets more time with each try.
constexpr int kTriesOfAnExample = 3;
constexpr double kMostSecondsOfAnExample = 180;

std::string why_it_did_not_run(const Outcome& outcome) {
  switch (outcome.status) {
    case Status::kRaised:
      return fmt::format("raises {}: {}", outcome.error_type,
                         outcome.message.empty() ? outcome.statement : gist_of(outcome));
    case Status::kUnbuildable: return "is too large, or cannot be built. Give a smaller one";
    case Status::kNotRun:
    case Status::kTimedOut: return "did not end. Give the run more --time, or a smaller example";
    default: return "ends its process";
  }
}

}  // namespace

void ExampleRunner::tell(const Comparisons& comparisons, double seconds) {
  events_.emit(ResultsCompared{subject_.description.name, comparisons, seconds});
}

Outcome ExampleRunner::outcome_of(const Call& call, const Deadline& deadline) {
  for (int left = kTriesOfAnExample; left > 0; --left) {
    std::vector<Outcome> outcomes = watched_.run({&call, 1}, {deadline});
    if (!outcomes.empty() && outcomes.front().status != Status::kNotRun) return outcomes.front();
  }
  return {.status = Status::kNotRun};
}

// An error of the kernel's own does not rule it out, since a check tells an accident from a limit.
bool ExampleRunner::runs_beside_the_reference(const Call& call, const Deadline& deadline) {
  const std::string example = "the example " + printable(summary_of_arguments(call), 200);
  std::vector<Outcome> theirs =
      gate_->outcomes_before_the_kernel({&call, 1}, {deadline, kMostSecondsOfAnExample});
  theirs.resize(1, {.status = Status::kNotRun});
  if (!returned(theirs.front())) {
    const std::string problem =
        fmt::format("{}{} {}", kInTheReference, example, why_it_did_not_run(theirs.front()));
    if (theirs.front().status == Status::kRaised) {
      events_.emit(Warned{problem});
    } else {
      tell({.example_problem = problem});
    }
    return false;
  }
  const Outcome own = outcome_of(call, deadline);
  if (!returned(own))
    tell({.example_problem = fmt::format("{} {}", example, why_it_did_not_run(own)),
          .has_endless_example = own.status == Status::kNotRun && !deadline.was_stopped()});
  return own.status <= Status::kRaised;
}

// Without a reference, examples may be meant only to start learning, so none is a gap.
void ExampleRunner::admit(const Deadline& deadline) {
  const std::vector<WrittenCall>& all = *subject_.examples;
  for (const WrittenCall& written : std::span(all).first(std::min(all.size(), kMostExamples))) {
    std::optional<Call> call = subject_.bound(written);
    if (!call && gate_ != nullptr)
      tell({.example_problem = "an example does not fit its parameters, or holds an object that no "
                               "call can express"});
    if (!call) continue;
    make_periodic(*call);
    if (gate_ != nullptr ? !runs_beside_the_reference(*call, deadline)
                         : !returned(outcome_of(*call, deadline)))
      continue;
    traits_.accepted.add_example(*call);
    calls_.push_back(std::move(*call));
  }
}

void ExampleRunner::compare_with_reference(CheckRunner& checks, const Deadline& deadline) {
  for (const Call& call : calls_) {
    const Stopwatch clock;
    Comparisons made = checks.run_on(call, CheckRunner::Reach::kPlainChecks, watched_, deadline);
    made.examples = made.by_oracle["reference"] > 0 ? 1 : 0;
    if (made.examples == 0)
      made.example_problem = fmt::format(
          "the example {} was not compared: {}", printable(summary_of_arguments(call), 200),
          made.inconclusive.empty() ? kOutOfTime : made.inconclusive.begin()->first);
    tell(made, clock.seconds());
  }
}

void ExampleRunner::compare(std::span<const Call> calls, CheckRunner& checks,
                            CheckRunner::Reach reach, const Deadline& deadline) {
  for (const Call& call : calls) {
    const Stopwatch clock;
    const Comparisons made = checks.run_on(call, reach, watched_, deadline);
    tell(made, clock.seconds());
  }
}

void ExampleRunner::compare_by_each(CheckRunner& checks, const Deadline& deadline) {
  compare(calls_, checks, CheckRunner::Reach::kEachCheck, deadline);
}

void ExampleRunner::compare_nearby(CheckRunner& checks, const Deadline& deadline) {
  for (const bool keeps_shapes : {true, false}) {
    for (const Call& example : calls_) {
      std::vector<Call> calls =
          keeps_shapes ? with_other_elements(example, random_) : calls_near(example);
      if (keeps_shapes && subject_.limits.has_layouts)
        std::ranges::move(with_other_layouts(example), std::back_inserter(calls));
      for (Call& call : calls) make_periodic(call);
      if (gate_ != nullptr && !keeps_shapes) gate_->sift(calls, deadline);
      compare(calls, checks, CheckRunner::Reach::kPlainChecks, deadline);
    }
  }
}

}  // namespace tensorhound
