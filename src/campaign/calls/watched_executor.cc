#include "campaign/calls/watched_executor.h"

#include <fmt/format.h>

#include "exec/outcome_kind.h"
#include "ir/python_text.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kLeastQuickPerSlow = 5;

Expense expense_of(const Outcome& outcome) {
  if (outcome.status == Status::kTimedOut) return Expense::kTimeout;
  return ended_the_process(outcome) || outcome.broke_the_device ? Expense::kProcess
                                                                : Expense::kException;
}

}  // namespace

std::vector<Outcome> WatchedExecutor::run(std::span<const Call> calls,
                                          std::span<const Intent> intents,
                                          const RunLimits& limits) {
  std::vector<Outcome> outcomes;
  while (outcomes.size() < calls.size() && !limits.deadline.passed()) {
    std::vector<size_t> chosen;
    for (size_t index = outcomes.size(); index < calls.size(); ++index) {
      if (!steering_.should_skip(calls[index])) chosen.push_back(index);
    }
    std::span<const Call> batch = calls.subspan(outcomes.size());
    std::vector<Call> copies;
    std::vector<Intent> batch_intents;
    for (const size_t index : chosen) {
      if (chosen.size() < batch.size()) copies.push_back(calls[index]);
      if (!intents.empty()) batch_intents.push_back(intents[index]);
    }
    if (chosen.size() < batch.size()) batch = copies;

    std::vector<Outcome> results = run_until_death(batch, api_.library, inner(), limits);
    CoverageCount discovered;
    for (size_t index = 0; index < results.size(); ++index) {
      react(batch.first(index + 1), results[index], limits);
      discovered.add(discoveries_.note(batch[index], results[index]));
    }
    events_.emit(CallsRan{api_.name, batch.first(results.size()), results, batch_intents,
                          since_last_batch_.seconds(), discovered});
    restart_clock();
    for (size_t index = 0; index < results.size(); ++index) {
      outcomes.resize(chosen[index], {.status = Status::kNotRun});
      outcomes.push_back(std::move(results[index]));
    }
    if (results.size() == chosen.size()) outcomes.resize(calls.size(), {.status = Status::kNotRun});
  }
  return outcomes;
}

std::vector<Outcome> WatchedExecutor::observe_all(std::span<const Observation> observations,
                                                  const ApiDescription& api,
                                                  const RunLimits& limits) {
  std::vector<Outcome> outcomes = inner().observe_all(observations, api, limits);
  for (size_t first = 0; const auto& [program, modes] : observations) {
    if (outcomes[first].status == Status::kTimedOut && program->is_one_call() &&
        modes.front() == Mode())
      failures_.note_timeout(program->call_at(0));
    first += modes.size();
  }
  CoverageCount discovered;
  for (const Outcome& outcome : outcomes) discovered.add(discoveries_.count(outcome));
  if (discovered.places() > 0) events_.emit(CallsRan{api_.name, {}, {}, {}, 0, discovered});
  return outcomes;
}

// Where most valid calls are slow, steering around those would leave only the invalid ones.
bool WatchedExecutor::is_unusually_slow(const Outcome& outcome) {
  if (outcome.status == Status::kReturned) ++(outcome.was_slow ? slow_returns_ : quick_returns_);
  return minds_the_clock_ && outcome.was_slow &&
         kLeastQuickPerSlow * slow_returns_ < quick_returns_;
}

void WatchedExecutor::react(std::span<const Call> history, const Outcome& outcome,
                            const RunLimits& limits) {
  const Call& call = history.back();
  if (outcome.status == Status::kSideEffect) {
    throw Untestable(fmt::format("it {}, as a call showed; --allow-side-effects includes it",
                                 printable(outcome.message, 80)));
  }
  if (outcome.status == Status::kNotRun) return;
  if (outcome.error_type == "PermissionError" && !std::exchange(has_met_confinement_, true))
    events_.emit(Warned{fmt::format("{} raised PermissionError: {}. {}", api_.name,
                                    gist_of(outcome), advice_on_confinement(outcome.error_type))});
  if (outcome.status == Status::kTimedOut &&
      limits.seconds_per_call < RunLimits().seconds_per_call) {
    steering_.add_failure(call, "impatience", Expense::kTimeout);
  } else if (is_finding(kind_of(outcome, api_.library))) {
    steering_.add_failure(call, failures_.report(outcome, history), expense_of(outcome));
  } else if (ended_the_process(outcome)) {
    if (!std::exchange(has_warned_, true)) {
      std::string_view how = "ran out of memory or was killed";
      if (outcome.status == Status::kFlooded) how = "flooded the output";
      if (outcome.status == Status::kExited && outcome.code == 0) how = "exited with status 0";
      events_.emit(Warned{
          fmt::format("{} {}, which is not counted as a bug",
                      printable(to_python(call, api_.library.dialect).expression, 200), how)});
    }
    steering_.add_failure(call, "no bug", expense_of(outcome));
  } else if (outcome.broke_the_device) {
    steering_.add_failure(call, "no bug", Expense::kTimeout);
  } else if (is_unusually_slow(outcome)) {
    steering_.add_failure(call, "slow", Expense::kSlowCall);
  } else {
    steering_.add_survivor(call);
  }
}

}  // namespace tensorhound
