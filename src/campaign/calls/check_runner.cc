#include "campaign/calls/check_runner.h"

#include <fmt/format.h>

#include "exec/introspection.h"
#include "exec/outcome_kind.h"
#include "gen/sizes.h"
#include "oracle/oracles.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kFirstSurveys = 32;
// For each second of plain fuzzing.
constexpr double kSecondsOfChecks = 3;
// Where calls are few, nearly all of them should be compared.
constexpr double kSecondsOfChecksWhereSlow = 15;
constexpr size_t kFirstSurveysWhereSlow = 2;
// What a check's first case in a new process may spend on waking up the code that it needs.
constexpr double kWarmUpSeconds = 0.1;
constexpr double kShareWithTwoLongAxes = 0.3;
constexpr int64_t kLongestSecondAxis = 1025;
constexpr int kMostTries = 2;
constexpr int kMostRoundsToComplete = 48;
constexpr double kSetUpSeconds = 120;
// For all the runs of one large case. Its check pays only for a part, since the size budget already
// limits them, and a debt would keep the check from its small cases too.
constexpr double kMostSecondsOfALargeCase = 4;
constexpr double kMostChargedForALargeCase = 0.2;
// For one run of a small case, in a worker that has run others.
constexpr double kPatienceSeconds = 0.5;
constexpr double kRunsLostToATimeout = 1000;

// Where the clock may not decide, a call of so many elements costs as much as two small ones.
constexpr double kElementsOfADoubleCost = 2048;

constexpr std::string_view kAdviceOnDevices =
    "Check that the library sees this device under plain Python. If it does, open the device's "
    "files with --allow-write.";

Host dearest_host_of(const Check& check) {
  return std::max(check.tested.host, check.trusted.value_or(Mode()).host);
}

// Any code agrees on those, and no canary fits into them.
bool gave_only_empty_results(const Case& test, const Recording& recording) {
  const auto got = std::ranges::find(recording, test.tested, &Recording::value_type::first);
  return got != recording.end() && has_only_empty_results(got->second);
}

}  // namespace

CheckRunner::CheckRunner(const TestContext& context, const CheckRunnerOptions& options,
                         CheckAccounts& accounts, Comparisons& so_far, Workspace& workspace,
                         FailureReporter& failures)
    : context_(context),
      options_(options),
      accounts_(accounts),
      so_far_(so_far),
      failures_(failures),
      checks_(checks_for(context.api, options.oracles)),
      random_(options.seed),
      sizes_(context.api.library.dialect.tiled.empty()
                 ? std::min(4096.0, options.oracles.most_elements)
                 : options.oracles.most_elements,
             !options.is_repeatable),
      support_(workspace, options.oracles.device, context.api.name) {
  for (const Check& check : checks_) {
    // Who names the oracles wants them to run, even in a short hunt.
    if (options.oracles.chosen.empty())
      accounts.start_debts.try_emplace(dearest_host_of(check), check.cost.start_seconds);
    // A dear check saves up for its first case, and does not borrow.
    const CheckAccount first = {options.oracles.chosen.empty() ? -check.cost.seconds : 0};
    CheckAccount& account = accounts.by_check.try_emplace(check.key(), first).first->second;
    // One API's slow calls are not the next one's debt.
    if (check.cost.start_seconds == 0) account.credit = 0;
    yields_[&check].account = &account;
  }
}

// Some checks make dozens of calls, so each must first save up for what its case will cost.
void CheckRunner::set_slow_seconds(double seconds) {
  if (seconds == 0 || std::exchange(slow_seconds_, seconds) > 0) return;
  sizes_.start_small();
  for (const Check& check : checks_) {
    if (check.cost.start_seconds == 0)
      yields_[&check].account->credit -=
          seconds * std::min(100.0, 2 * check.cost.seconds / Cost().seconds);
  }
}

void CheckRunner::offer(const Call& call, const Outcome& outcome) {
  const OutcomeKind kind = kind_of(outcome, context_.api.library);
  const bool is_wanted = kind == OutcomeKind::kAccepted ||
                         (kind == OutcomeKind::kRejected && !options_.oracles.against.empty());
  if (checks_.empty() || !is_wanted ||
      (outcome.was_slow && !options_.is_repeatable && pool_.has_accepted_calls()))
    return;
  if (kind == OutcomeKind::kAccepted) context_.api_traits.add_types_of(call);
  pool_.add(call, kind == OutcomeKind::kAccepted, sizes_.reach_for(Sizes::kMedium));
}

std::optional<Call> CheckRunner::choose(const Check& check) {
  const Sizes sizes = check.scope.sizes;
  const int64_t length = sizes_.next_length(sizes, random_);
  std::optional<Call> call = pool_.choose(check, length, sizes_.most_elements(sizes, length));
  // A fused kernel is tiled along several axes.
  if (call && length > 1 && !context_.api.is_of_the_library &&
      random_.chance(kShareWithTwoLongAxes)) {
    std::optional<Call> wider =
        with_long_axis(*call, telling_length(1, kLongestSecondAxis, random_),
                       sizes_.reach_for(sizes), rules_of(*call, context_.rules), random_);
    if (wider && check.applies(*wider, context_.api_traits)) call = std::move(wider);
  }
  return call || length == 0 || sizes == Sizes::kLarge ? call : pool_.choose(check, 0, 0);
}

Verdict CheckRunner::examine_in_time(const Check& check, const Case& test,
                                     const TestContext& watched, const Deadline& deadline,
                                     Recording& recording) {
  if (options_.is_repeatable || dearest_host_of(check) != Host::kMain || !yields_[&check].is_warm)
    return examine(check, test, watched, deadline, recording);
  if (test.program.call_at(0).largest_tensor() >= kElementsOfADoubleCost)
    return examine(check, test, watched,
                   deadline.within(kMostSecondsOfALargeCase + (10 * check.cost.seconds) +
                                   watched.executor.least_seconds_per_call()),
                   recording);
  Check impatient = check;
  impatient.cost.most_seconds = kPatienceSeconds + (100 * check.cost.seconds);
  return examine(impatient, test, watched, deadline, recording);
}

// The API needs one oracle that has shown that it can see, and each that the user has asked for.
bool CheckRunner::is_needed(const std::string& oracle, const Comparisons& made) const {
  const auto has_seen = [&](const std::string& name) {
    return so_far_.has_caught_a_canary(name) || made.has_caught_a_canary(name);
  };
  return options_.oracles.asks_for(oracle)
             ? !has_seen(oracle)
             : std::ranges::none_of(
                   checks_, has_seen,
                   [](const Check& check) -> const std::string& { return check.claim.oracle; });
}

Verdict CheckRunner::judge(const Check& check, const Case& test, const TestContext& watched,
                           const Deadline& deadline, Comparisons& made) {
  const Stopwatch clock;
  Recording recording;
  const double elements = test.program.call_at(0).largest_tensor();
  Verdict verdict = examine_in_time(check, test, watched, deadline, recording);
  if (check.claim.oracle == "device") support_.note(test, verdict, recording);
  CheckAccount& account = *yields_[&check].account;
  const auto* failure = std::get_if<Failure>(&verdict);
  const bool has_raised = failure != nullptr && failure->difference.aspect == Aspect::kRaised;
  if (has_raised && !account.has_worked && !check.scope.may_never_work)
    verdict = Inconclusive{kModeDoesNotRun};
  account.has_worked |= was_compared(verdict) && !has_raised;
  const bool is_evidence =
      (!check.demands.is_of_arguments || context_.api_traits.returns_nothing()) &&
      !gave_only_empty_results(test, recording);
  const auto* open = std::get_if<Inconclusive>(&verdict);
  yields_[&check].runs += static_cast<double>(recording.size());
  if (open != nullptr) ++made.inconclusive[open->reason];
  if (open == nullptr) {
    ++made.verdicts;
    if (is_evidence || is_failure(verdict)) ++made.verdicts_by_oracle[check.claim.oracle];
    made.judged_seconds += clock.seconds();
  }
  if (std::holds_alternative<Agree>(verdict))
    yields_[&check].fruitful_runs += static_cast<double>(recording.size());
  made.by_oracle[check.claim.oracle] += was_compared(verdict) ? 1 : 0;
  if (open == nullptr && !check.claim.reference.empty()) ++made.by_reference[check.claim.reference];
  const bool met_a_limit = std::ranges::any_of(recording, [&](const auto& run) {
    return run.second.status == Status::kTimedOut ||
           kind_of(run.second, context_.api.library) == OutcomeKind::kTooCostly;
  });
  if (!recording.empty() && recording.front().second.status == Status::kTimedOut) {
    yields_[&check].runs += kRunsLostToATimeout;
    // Fuzzing has not seen these values, and is what reports a hang.
    if (elements < kElementsOfADoubleCost && ++timeouts_ <= kMostTries)
      watched.executor.run(std::array{test.program.call_at(0)}, {deadline});
  }
  if (check.tested.host != Host::kCompiler)
    sizes_.note(elements,
                options_.is_repeatable ? 1 + (elements / kElementsOfADoubleCost) : clock.seconds(),
                met_a_limit);
  if (!std::holds_alternative<Agree>(verdict) || !is_evidence) return verdict;

  const Stopwatch planting;
  const std::string& oracle = check.claim.oracle;
  Canaries of_oracle = so_far_.canaries[oracle];
  of_oracle.add(made.canaries[oracle]);
  made.canaries[oracle].add(accounts_.canaries.offer(check, test, context_, std::move(recording),
                                                     of_oracle, is_needed(oracle, made), deadline));
  made.canary_seconds += planting.seconds();
  return verdict;
}

void CheckRunner::charge(const Check& check, const Call& call, double seconds, bool has_compared,
                         bool had_worked) {
  CheckAccount& account = *yields_[&check].account;
  // Starting up was paid for in advance.
  const bool was_first = check.cost.start_seconds > 0 &&
                         (!std::exchange(account.has_run, true) || (has_compared && !had_worked));
  const bool is_reused = check.cost.values_per_shape > 1;
  const double nominal =
      check.cost.seconds * (is_reused ? 1 : 1 + (call.largest_tensor() / kElementsOfADoubleCost));
  const bool was_cold = has_compared && !std::exchange(yields_[&check].is_warm, true);
  double spent = was_cold ? std::max(nominal, seconds - kWarmUpSeconds) : seconds;
  if (!is_reused && check.scope.sizes == Sizes::kAny &&
      call.largest_tensor() >= kElementsOfADoubleCost)
    spent = std::min(spent, kMostChargedForALargeCase);
  account.credit -= options_.is_repeatable || was_first ? nominal : spent;
}

std::optional<Suspect> CheckRunner::run(const Check& check, const Call& call,
                                        const TestContext& watched, const Deadline& deadline,
                                        Comparisons& made) {
  const Stopwatch clock;
  const bool is_reused = check.cost.values_per_shape > 1;
  const bool had_worked = yields_[&check].account->has_worked;
  uint64_t compared = 0;
  std::optional<Suspect> suspect;
  Deadline end = deadline;
  for (size_t round = 0; round < check.cost.values_per_shape && !suspect &&
                         (round == 0 || compared > 0) && !end.passed();
       ++round) {
    // Other values may take as long again as compiling did.
    if (round == 1 && !options_.is_repeatable) end = deadline.within(clock.seconds());
    // What is compiled once starts with values that are known to be accepted.
    Call varied = call;
    if (round > 0 || !is_reused) varied = pool_.with_other_values(call, !is_reused);
    if (!context_.api.library.dialect.tiled.empty()) make_periodic(varied);
    const Case test = check.case_of(program_of(varied));
    const Verdict verdict = judge(check, test, watched, deadline, made);
    compared += was_compared(verdict) ? 1 : 0;
    if (const auto* failure = std::get_if<Failure>(&verdict)) suspect = {check, test, *failure};
    if (suspect && suspect->failure.difference.aspect == Aspect::kFailure)
      pool_.note_death(check, call);
    // Fuzzing has not seen this call, whose values or size are new.
    if (const auto* open = std::get_if<Inconclusive>(&verdict);
        open != nullptr && open->has_crashed)
      suspect = suspect_in(crash_check({.bare_calls = 1}), test.program, watched, deadline);
    if (suspect && suspect->failure.got.status == Status::kTimedOut) suspect.reset();
  }
  charge(check, call, clock.seconds(), compared > 0, had_worked);
  return suspect;
}

// Surveys go on, since rare options may make an API random.
void CheckRunner::survey_calls(const TestContext& watched, const Deadline& turn,
                               const Deadline& deadline, Comparisons& made) {
  const size_t first_surveys = slow_seconds_ > 0 ? kFirstSurveysWhereSlow : kFirstSurveys;
  do {
    survey_call(pool_.some_accepted_call(), watched, deadline);
  } while (++surveys_ < 2 * first_surveys && watched.api_traits.surveyed < first_surveys &&
           !turn.passed());
  if (!watched.api_traits.is_repeatable()) ++made.inconclusive[kVaries];
}

Comparisons CheckRunner::complete(Executor& watched, const Deadline& deadline) {
  Comparisons made;
  const TestContext context = {context_.api, watched, context_.api_traits};
  std::vector<const Check*> left;
  for (const Check& check : checks_) {
    // One that has to start a worker of its own must have been asked for.
    if (options_.oracles.asks_for(check.claim.oracle) ||
        (check.cost.start_seconds == 0 && dearest_host_of(check) == Host::kMain))
      left.push_back(&check);
  }
  const auto is_done = [&](const Check* check) { return !is_needed(check->claim.oracle, made); };
  std::erase_if(left, is_done);
  if (left.empty() || !pool_.has_accepted_calls()) return made;
  if (context.api_traits.surveyed == 0) survey_calls(context, Deadline(0), deadline, made);
  made.has_no_output = context.api_traits.returns_nothing() && !context.api_traits.takes_tensors;
  for (int round = 0; round < kMostRoundsToComplete && !deadline.passed(); ++round) {
    for (const Check* check : left) {
      // A dear case has many sets of values, so a few show whether there is anything to judge.
      if (is_done(check) || deadline.passed() || round * check->cost.seconds > 1) continue;
      const std::optional<Call> call = pool_.choose(*check, 0, 0);
      const auto suspect = call ? run(*check, *call, context, deadline, made) : std::nullopt;
      if (suspect) failures_.report(*suspect);
    }
  }
  so_far_.add(made);
  return made;
}

Comparisons CheckRunner::work(double fuzzing_seconds, Executor& watched, const Deadline& turn,
                              const TriageTime& end) {
  Comparisons made;
  if (!pool_.has_accepted_calls()) return made;
  const TestContext context = {context_.api, watched, context_.api_traits};
  survey_calls(context, turn, end.shrinking, made);

  const auto weight_of = [this](const Check& check) {
    return check.cost.weight * yields_[&check].share();
  };
  // What does not apply leaves its time to the others.
  double weights = 1;
  const double seconds_of_checks =
      fuzzing_seconds * (slow_seconds_ > 0 ? kSecondsOfChecksWhereSlow : kSecondsOfChecks);
  for (const Check& check : checks_) weights += yields_[&check].applies ? weight_of(check) : 0;
  for (const Check& check : checks_) {
    const double earned = seconds_of_checks * weight_of(check) / weights;
    double& debt = accounts_.start_debts[dearest_host_of(check)];
    double& credit = yields_[&check].account->credit;
    credit += std::max(0.0, earned - debt);
    debt = std::max(0.0, debt - earned);
    // A dear check that the end of the run would cut off is not begun.
    while (credit > 0 && !turn.passed() &&
           end.shrinking.seconds_left() > check.cost.seconds + check.cost.start_seconds) {
      std::optional<Call> call = choose(check);
      yields_[&check].applies = call.has_value();
      if (!call) credit = 0;
      if (auto suspect = call ? run(check, *call, context, end.shrinking, made) : std::nullopt)
        failures_.report(*suspect);
    }
  }
  so_far_.add(made);
  return made;
}

void check_set_up(const ApiDescription& api, const OracleOptions& options, Executor& executor) {
  const auto refuse = [](std::string_view flag, const std::string& cause, std::string_view advice) {
    if (!Deadline::interrupted())
      throw UserError(
          fmt::format("{} cannot be used ({}). {}", flag, printable(cause, 300), advice));
  };
  const auto require = [&](const Mode& mode, std::string_view flag, std::string_view advice) {
    const Program identity = {.inputs = {{Tensor{.shape = {2}}}}, .outputs = {id_of_input(0)}};
    const Outcome outcome =
        executor.observe(identity, {&mode, 1}, api, {.seconds_per_call = kSetUpSeconds}).front();
    if (!returned(outcome))
      refuse(flag, outcome.error_type + ": " + last_line(outcome.message), advice);
  };
  if (!options.reference.empty()) {
    if (const Survey found = survey(executor, options.reference); found.is_missing || !found.is_api)
      refuse("--reference", options.reference + " is no function",
             "Name a function that takes the API's arguments, as module:function.");
  }
  if (!options.against.empty())
    require({.host = Host::kOtherInstall}, "--against",
            "Name an interpreter that holds the library too.");
  if (executor.options().has_inputs_on_device) require({}, "--inputs-on", kAdviceOnDevices);
  if (options.device.empty()) return;
  const Mode there = on_device(api.library, options.device);
  if (!can_run(there, api.library))
    throw UserError(fmt::format("--device: {} has no devices. Leave it out.", api.library.name));
  require(there, "--device", kAdviceOnDevices);
}

}  // namespace tensorhound
