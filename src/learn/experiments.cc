#include "learn/experiments.h"

#include <algorithm>

#include "gen/edges.h"

namespace tensorhound {
namespace {

constexpr size_t kFewestCalls = 24;
constexpr size_t kStartingPoints = 24;
constexpr int kTriesPerNearMiss = 50;
// Learning has no use for a slow call; hangs are for fuzzing to find.
constexpr double kLeastPatienceSeconds = 0.2;
constexpr double kUsualCallsOfPatience = 100;
constexpr size_t kCallsToKnowThePace = 60;
constexpr size_t kRareFailedChecks = 3;

// What glog's and Abseil's CHECK printed before it aborted, as if it had been raised.
std::optional<Outcome> failed_check_in(const Outcome& outcome) {
  const size_t start = outcome.message.find("Check failed: ");
  if (outcome.status != Status::kSignalled || start == std::string::npos) return std::nullopt;
  return Outcome{
      .status = Status::kRaised,
      .error_type = "abort",
      .message = outcome.message.substr(start, outcome.message.find('\n', start) - start)};
}

}  // namespace

Experiments::Experiments(const SignaturePtr& signature, const Library& library,
                         const ValueLimits& limits, Executor& executor, uint64_t seed,
                         const Deadline& deadline)
    : library_(library),
      executor_(executor),
      deadline_(deadline),
      seconds_(deadline.seconds_left()),
      drawer_(seed, limits),
      plain_drawer_(drawer_.random().next(), plain_part(limits)),
      evidence_(signature) {}

std::vector<Outcome> Experiments::run(const std::vector<Call>& calls) {
  RunLimits limits{.deadline = deadline_, .is_dry_run = true};
  if (calls_ >= kCallsToKnowThePace) {
    limits.seconds_per_call =
        std::clamp(kUsualCallsOfPatience * seconds_used() / static_cast<double>(calls_),
                   kLeastPatienceSeconds, limits.seconds_per_call);
  }
  const Stopwatch clock;
  const bool was_quick = executor_.least_seconds_per_call() == 0;
  std::vector<Outcome> outcomes = executor_.run(calls, limits);
  if (was_quick && executor_.least_seconds_per_call() > 0) {
    start_up_seconds_ = clock.seconds();
    deadline_ = deadline_.later_by(start_up_seconds_);
  }
  calls_ += outcomes.size();
  return outcomes;
}

std::vector<Outcome> Experiments::observe(const std::vector<Call>& calls) {
  std::vector<Outcome> outcomes = run(calls);
  double surprises = 0;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const OutcomeKind kind = kind_of(outcomes[index]);
    if ((kind == OutcomeKind::kAccepted && evidence_.add_accepted(calls[index])) ||
        (kind == OutcomeKind::kRejected && evidence_.add_rejected(calls[index], outcomes[index]))) {
      ++surprises;
    }
    // It is a finding too, but without a rule most calls that are meant to be valid would abort.
    const std::optional<Outcome> check = failed_check_in(outcomes[index]);
    if (check && ++failed_checks_ > kRareFailedChecks &&
        evidence_.add_rejected(calls[index], *check))
      ++surprises;
  }
  surprise_ = surprises / static_cast<double>(std::max<size_t>(1, outcomes.size()));
  return outcomes;
}

Call Experiments::near_miss(bool is_plain) {
  Drawer& source = drawer(is_plain);
  Mutator mutator(source);
  for (int tries = 1;; ++tries) {
    const Call& parent = random().pick(evidence_.accepted());
    if (tries == kTriesPerNearMiss) return parent;
    if (!evidence_.is_core(parent) && (is_plain || random().chance(0.5))) continue;
    Call call = parent;
    call.signature = declared();
    if (!is_plain && random().chance(0.3)) add_edge(call, source);
    do {
      mutator.step(call);
    } while (random().chance(0.35));
    mutator.finish(call);
    if (source.is_within_limits(call)) return call;
  }
}

RuleSet Experiments::with_starting_points(RuleSet rules, bool is_plain) {
  rules.examples.clear();
  for (size_t tries = 0; tries < 4 * kStartingPoints && rules.examples.size() < kStartingPoints;
       ++tries) {
    const Call& call = random().pick(evidence_.accepted());
    if (evidence_.is_core(call) || (!is_plain && is_ordinary(call))) rules.examples.push_back(call);
  }
  return rules;
}

size_t Experiments::affordable(size_t calls, double share_of_time) {
  const double most =
      calls_ == 0 ? 0 : share_of_time * seconds_ * static_cast<double>(calls_) / seconds_used();
  if (most >= static_cast<double>(calls)) return calls;
  was_cut_short_ = was_cut_short_ || calls_ >= kCallsToKnowThePace;
  return std::max(std::min(calls, kFewestCalls), static_cast<size_t>(most));
}

// A slow start can trim a round or two of a run that then ends with time to spare.
bool Experiments::was_cut_short() const {
  return deadline_.passed() || (was_cut_short_ && seconds_used() > 0.4 * seconds_);
}

bool Experiments::is_past(double share_of_time) {
  const bool is_late = seconds_used() > share_of_time * seconds_ || deadline_.passed();
  was_cut_short_ = was_cut_short_ || is_late;
  return is_late;
}

}  // namespace tensorhound
