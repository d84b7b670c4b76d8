#include "triage/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "spec/rules/rule_file.h"
#include "store/script_guard.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/identity.h"
#include "triage/script.h"
#include "triage/script_parts.h"

namespace tensorhound {
namespace {

constexpr double kScriptSeconds = 120;
constexpr int kTriesOfASureFailure = 4;
constexpr double kChanceOfAFalseFix = 1e-3;
// Collecting garbage takes a third of a library's import and exit. It shares the first line, which
// is a comment.
constexpr const char* kRareCollections =
    "import atexit, gc; gc.set_threshold(1000000); atexit.register(gc.freeze)  ";

// The library's words for why it refused the call; empty if it did not.
std::string refusal_in(const Outcome& script_run) {
  for (const std::string& line : split(script_run.message, '\n')) {
    if (line.starts_with(kRefusalWords)) return printable(line, 300);
  }
  return "";
}

bool accepts_a_stored_example(const std::string& api, const Workspace& workspace,
                              Executor& executor, const Deadline& deadline) try {
  executor.forget_state();
  return std::ranges::any_of(
      parse_rule_file(workspace.latest_rules(api), "the stored rules of " + api),
      [&](const RuleSet& set) {
        return std::ranges::any_of(executor.run(set.examples, {.deadline = deadline}), returned);
      });
} catch (const Untestable&) {
  return false;
}

Replay replay_once(const Finding& finding, const Workspace& workspace, Executor& executor,
                   const Deadline& deadline) {
  using Answer = Replay::Answer;
  const Outcome run = run_reproducer(finding, executor, deadline);
  if (shows_symptom(run, finding.symptom)) return {Answer::kFails, finding.symptom};
  if (run.status == Status::kNotRun)
    return {deadline.passed() ? Answer::kCannotTell : Answer::kFailsDifferently,
            "the script did not end"};
  const bool is_undecided = run.status == Status::kExited && run.code == kCannotTellStatus;
  if (!returned(run) && !is_undecided) return {Answer::kFailsDifferently, describe_death(run)};

  const std::string refusal = refusal_in(run);
  if (!refusal.empty() && may_be_fixed_by_refusing(finding) &&
      !contains(finding.script, kControlComment)) {
    if (accepts_a_stored_example(finding.api, workspace, executor, deadline))
      return {Answer::kFixed, refusal};
    return {Answer::kCannotTell, refusal + "; no other call is known to work"};
  }
  if (is_undecided) return {Answer::kCannotTell, last_line(run.message)};
  if (!contains(run.message, kGoneWords))
    return {Answer::kCannotTell, "the script ended before it had checked anything"};
  return {Answer::kFixed, refusal};
}

// The script of a failure that is known to come and go does the repeating itself.
int passes_to_be_fixed(const Finding& finding) {
  if (finding.rate.is_flaky()) return 2;
  if (depends_on_addresses(finding)) return finding.rate.tries_to_show(kChanceOfAFalseFix);
  return finding.kind != "crash" && finding.rate.tries >= kTriesOfASureFailure ? 1 : 2;
}

}  // namespace

std::string imports_ahead(const ApiDescription& api) {
  // A user's package may take longer to import than the library.
  std::string lines = api.is_of_the_library || !api.folders.empty()
                          ? api.library.dialect.import_line
                          : as_lines(api.setup_lines);
  if (const auto way = api.library.ways.find("load_assertions"); way != api.library.ways.end())
    lines += "\n" + way->second.source + "\nload_assertions()";
  return lines;
}

Outcome run_reproducer(const Finding& finding, Executor& executor, const Deadline& deadline,
                       const std::string& imports) {
  if (!imports.empty())
    return executor.run_script_after(imports, finding.script, deadline.within(kScriptSeconds));
  // Whatever depends on memory or time runs just as it would for a user.
  const bool may_hurry =
      finding.kind == "wrong-result" || finding.kind == "assert" || finding.kind == "exception";
  return executor.run_script((may_hurry ? kRareCollections : "") + finding.script,
                             deadline.within(kScriptSeconds));
}

bool depends_on_addresses(const Finding& finding) {
  return is_heap_corruption(finding) || finding.symptom == "SIGSEGV" ||
         finding.symptom == "SIGBUS" || (finding.test && finding.test->tested.bare_calls > 1);
}

Replay replay(const Finding& finding, const Workspace& workspace, Executor& executor,
              const Deadline& deadline) {
  Replay shown = replay_once(finding, workspace, executor, deadline);
  for (int left = passes_to_be_fixed(finding) - 1;
       left > 0 && shown.result == Replay::Answer::kFixed; --left)
    shown = replay_once(finding, workspace, executor, deadline);
  return shown;
}

FindingState state_shown_by(const Outcome& script_run, const Finding& finding, Executor& executor,
                            const Deadline& deadline) {
  if (shows_symptom(script_run, finding.symptom)) return FindingState::kConfirmed;
  if (contains(script_run.message, kGoneWords)) return FindingState::kPending;
  const Outcome start =
      executor.run_script(fmt::format("{}\nimport os\nos.write(1, b{})\nos._exit(0)\n",
                                      preamble_of(finding.script), quote(kGoneWords)),
                          deadline.within(kScriptSeconds));
  if (deadline.passed() || contains(start.message, kGoneWords)) return FindingState::kPending;
  throw UserError(fmt::format(
      "the script of {} cannot even start ({}), so it stays pending. Check that the interpreter "
      "and the library are still there, and run again.",
      finding.id, start.message.empty() ? describe_death(start) : last_line(start.message)));
}

}  // namespace tensorhound
