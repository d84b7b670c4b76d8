#include "campaign/calls/failure_reporter.h"

#include <algorithm>
#include <cmath>

#include "oracle/oracles.h"
#include "store/fingerprint.h"
#include "triage/hang.h"
#include "triage/history.h"
#include "triage/identity.h"
#include "triage/isolation.h"
#include "triage/script.h"
#include "triage/write_up.h"

namespace tensorhound {
namespace {

constexpr size_t kCallsThatMayBeToBlame = 200;
constexpr double kCrashShrinkSeconds = 4;
constexpr double kShrinkSeconds = 2;
constexpr double kSecondsToFindAHistory = 3;
constexpr double kSecondsToConfirmAHang = 15;

// On a logarithmic scale. Any whole number may be a size, even inside a tensor.
double work_asked_by(const Call& call) {
  double work = 0;
  for (const Value& argument : call.arguments) {
    for_each_leaf(argument, [&](const Value& leaf) {
      const Tensor& tensor = leaf.tensor;
      const bool holds_sizes =
          leaf.kind == Kind::kTensor && traits(tensor.dtype).holds_whole_numbers();
      if (leaf.kind == Kind::kTensor) work += std::log1p(tensor.shape.elements());
      work += holds_sizes ? tensor.shape.elements() * std::log1p(std::abs(tensor.high))
                          : std::log1p(std::min(1e4, std::abs(static_cast<double>(leaf.integer))));
    });
  }
  return work;
}

std::optional<Finding> triage_call(const Suspect& suspect, const TestContext& context,
                                   const TriageTime& time, double shrink_seconds,
                                   const Admit& admit) {
  std::optional<Finding> finding =
      triage(suspect, context, {time.shrinking.within(shrink_seconds), time.all},
             [&](const Suspect& /*small*/, Finding& shrunk) { return admit(shrunk); });
  if (suspect.test.tested.bare_calls > 0) context.executor.forget_state();
  return finding;
}

// Nothing if the tested mode explains what its stand-in gave. A failure of the tested mode itself
// that does not show again may come and go, and so still counts.
std::optional<Suspect> without_stand_in(Suspect suspect, const TestContext& context,
                                        const Deadline& deadline) {
  Recording recording;
  Verdict verdict = examine(suspect.check, suspect.test, context, deadline, recording);
  if (auto* failure = std::get_if<Failure>(&verdict)) suspect.failure = std::move(*failure);
  const bool stands =
      is_failure(verdict) || (std::holds_alternative<Agree>(verdict) && !suspect.check.screen);
  return stands ? std::optional(std::move(suspect)) : std::nullopt;
}

// It hangs on the other install too, or it is only slow here. Both get as long as a script would.
bool is_no_new_hang(const Call& call, const TestContext& context, const Deadline& deadline) {
  const RunLimits limits{deadline,
                         static_cast<double>(seconds_to_be_a_hang(context.executor, deadline))};
  const auto hangs_on = [&](Host host) {
    return context.executor
               .observe(program_of(call), std::array{Mode().on(host)}, context.api, limits)
               .front()
               .status == Status::kTimedOut;
  };
  return (hangs_on(Host::kOtherInstall) || !hangs_on(Host::kMain)) && !deadline.passed();
}

}  // namespace

std::vector<std::string> FailureReporter::callers_of(const Suspect& suspect) const {
  std::vector<std::string> lines;
  if (callers_.empty()) return lines;
  const Call call = suspect.test.program.call_at(0);
  for (const auto& [arguments, line] : callers_) {
    if (!line.empty() && arguments == call.arguments) lines.push_back(line);
  }
  return lines;
}

std::function<TestContext()> FailureReporter::context_for(const Check& check) const {
  if (!check.scope.is_outside_the_rules) return context_;
  return [whole = context_] {
    TestContext context = whole();
    context.rules = {};
    return context;
  };
}

// A stored finding has no outcome.
Investigation FailureReporter::investigation_of(const Finding& seen, const History& history,
                                                const std::optional<Outcome>& outcome) const {
  const bool is_hang = seen.kind == "hang";
  const double seconds = patience_ * kCrashShrinkSeconds;
  const bool may_be_old = is_hang && oracles_.is_against_a_base && !oracles_.against.empty();
  const auto run = [=, context = context_](const TriageTime& time,
                                           const Admit& admit) -> std::optional<Finding> {
    // To shrink and confirm an old one would take the time that the change is to get.
    if (may_be_old && is_no_new_hang(history->back(), context(), time.all)) return std::nullopt;
    std::optional<Suspect> suspect = isolate(*history, context(), time.all);
    if (time.all.passed()) return seen;
    // By itself the call ends in time, so the machine was busy.
    if (!suspect && is_hang) return std::nullopt;
    if (!suspect && !outcome) return seen;
    if (!suspect) suspect = crash_suspect(history->back(), *outcome);
    return triage_call(*suspect, context(), time, seconds, admit);
  };
  // Hangs take longest and matter least.
  return {run,
          is_hang                            ? -1
          : tier_of(seen) == Tier::kOrdinary ? 2.5
                                             : 1,
          is_hang ? kSecondsToConfirmAHang : seconds, start_up_seconds_()};
}

// A stored finding has no suspect.
Investigation FailureReporter::investigation_of(const Finding& seen, const Check& check,
                                                const std::optional<Suspect>& suspect,
                                                bool is_by_stand_in) const {
  const double seconds =
      (patience_ * kShrinkSeconds) + ((check.scope.seeks_variety ? 8 : 2) * check.cost.seconds);
  const auto run = [=, &oracles = oracles_, context = context_for(check)](
                       const TriageTime& time, const Admit& admit) -> std::optional<Finding> {
    std::optional<Suspect> failed =
        suspect ? suspect : suspect_in(check, seen.test->program, context(), time.all);
    if (!failed) return seen;
    if (is_by_stand_in) failed = without_stand_in(std::move(*failed), context(), time.all);
    if (!failed) return std::nullopt;
    failed = with_its_history(std::move(*failed), oracles, context(),
                              time.all.within(kSecondsToFindAHistory +
                                              (8 * context().executor.least_seconds_per_call())));
    return triage_call(on_finite_values_if_possible(*failed, context(), time.shrinking), context(),
                       time, seconds, admit);
  };
  // What real work can meet comes first.
  const double promise = seen.severity == "imprecise"       ? 0
                         : tier_of(seen) == Tier::kOrdinary ? 3
                                                            : 2;
  // A wrong plain call also fails the reference's other checks, which take longer.
  return {run, promise + (check.claim.subject == kPlainSubject ? 0.25 : 0), seconds,
          start_up_seconds_()};
}

void FailureReporter::note_timeout(const Call& call) {
  if (of_hang_ && work_asked_by(call) < work_asked_by(of_hang_->back())) *of_hang_ = {call};
}

std::string FailureReporter::report(const Outcome& outcome, std::span<const Call> history) {
  const Suspect suspect = crash_suspect(history.back(), outcome);
  Finding seen = write_up(suspect, context_());
  seen.called_at = callers_of(suspect);
  if (seen.kind == "hang") note_timeout(history.back());
  if (queue_.wants(seen)) {
    seen.script = write_script(seen, suspect, context_().api);
    history =
        history.last(seen.kind == "crash" ? std::min(history.size(), kCallsThatMayBeToBlame) : 1);
    const History kept = std::make_shared<std::vector<Call>>(history.begin(), history.end());
    if (seen.kind == "hang") of_hang_ = kept;
    queue_.add(seen, investigation_of(seen, kept, outcome));
  }
  return std::string(family_of(seen.fingerprint));
}

void FailureReporter::report(const Suspect& suspect, bool is_by_stand_in) {
  Finding seen = write_up(suspect, context_for(suspect.check)());
  seen.called_at = callers_of(suspect);
  if (!queue_.wants(seen)) return;
  seen.script = write_script(seen, suspect, context_().api);
  queue_.add(seen, investigation_of(seen, suspect.check, suspect, is_by_stand_in));
  queue_.work();
}

void FailureReporter::resume(const Finding& stored, const Checks& checks,
                             const Deadline& deadline) {
  const TestContext context = context_();
  const std::string& api = context.api.name;
  if (stored.api != api || !stored.is_of_one_call()) return queue_.resume(stored, api, deadline);
  if (!stored.fails_by_itself()) {
    const auto check = std::ranges::find_if(checks, [&](const Check& each) {
      return each.tested == stored.test->tested && each.trusted == stored.test->trusted;
    });
    if (check == checks.end()) return queue_.resume(stored, api, deadline);
    return queue_.resume(stored, api, deadline, investigation_of(stored, *check, std::nullopt));
  }
  const History call = std::make_shared<std::vector<Call>>(1, stored.test->program.call_at(0));
  // Quicker than the script, which has to import the library.
  const auto still_fails = [&] {
    const auto again = isolate(*call, context, deadline);
    return again && identify(again->failure.got, api, context.api.library).fingerprint ==
                        family_of(stored.fingerprint);
  };
  queue_.resume(stored, api, deadline, investigation_of(stored, call, std::nullopt), still_fails);
}

}  // namespace tensorhound
