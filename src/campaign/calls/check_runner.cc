#include "campaign/calls/check_runner.h"

#include <algorithm>
#include <bit>

#include "exec/outcome_kind.h"
#include "oracle/oracles.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kFirstSurveys = 16;
// For each second of plain fuzzing.
constexpr double kSecondsOfChecks = 3;
// Where calls are few, nearly all of them should be compared.
constexpr double kSecondsOfChecksWhereSlow = 15;
constexpr size_t kFirstSurveysWhereSlow = 2;
constexpr double kWeightWhileSweeping = 3;
// Where the run ends with the sweep. It waits so long for a check that nobody has asked for.
constexpr double kWeightOnceDone = 0.1;
constexpr double kSecondsToWaitForACheck = 0.5;
// What a check's first case in a new process may spend on waking up the code that it needs.
constexpr double kWarmUpSeconds = 0.1;
constexpr size_t kRoundsBetweenPlans = 4;
constexpr double kMostSecondsBetweenRounds = 0.1;
constexpr double kSecondsGainedByARound = 0.005;
constexpr double kStartsInALongRun = 10;
constexpr int kMostTimeoutsRetried = 2;
constexpr int kMostRoundsToComplete = 48;
constexpr double kSecondsOfAQuickCompletion = 1;
// A check pays only for a part of a large case, since the size budget already limits them, and a
// debt would keep the check from its small cases too.
constexpr double kMostChargedForALargeCase = 0.2;
constexpr size_t kMostSamplesOfACheck = 128;
constexpr double kMostSecondsOfARoutineCase = 0.05;
// Beside the time of a few compiles.
constexpr double kSecondsOfAPack = 4;
// After so many, ever fewer.
constexpr double kCallsDoubtedOfAnError = 8;

bool is_large(const Sample& sample) {
  return sample.call.largest_tensor() >= kElementsOfALargeCall;
}

}  // namespace

CheckRunner::CheckRunner(const TestContext& context, const CheckRunnerOptions& options,
                         CheckAccounts& accounts, Comparisons& so_far, Workspace& workspace,
                         FailureReporter& failures)
    : context_(context),
      options_(options),
      accounts_(accounts),
      failures_(failures),
      checks_(checks_for(context.api, options.oracles)),
      random_(options.seed),
      supply_(options.limits, context, checks_,
              {options.oracles.most_elements, options.is_repeatable, options.is_first_turn,
               random_.next()},
              workspace),
      scores_(context, checks_, options_.oracles, yields_, accounts.canaries, so_far, workspace) {
  // A kernel's time may well grow with the square of a length.
  if (!options.oracles.reference.empty() && !options.is_repeatable) supply_.sizes().start_small();
  for (const Check& check : checks_) {
    // Who names the oracles wants them to run, even in a short hunt.
    // In a run that is sure to start it, saving up would only make its findings late.
    const double start = check.cost.start_seconds;
    if (options.oracles.chosen.empty())
      accounts.start_debts.try_emplace(
          dearest_host_of(check),
          options.seconds_left > kStartsInALongRun * start ? start / 4 : start);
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
  supply_.sizes().start_small();
  // A shape is compiled once, however often it is called.
  const double most_calls = context_.api.library.compiles_each_shape ? 4 : 100;
  for (const Check& check : checks_) {
    if (check.cost.start_seconds == 0 || context_.api.library.compiles_each_shape)
      yields_[&check].account->credit -=
          seconds * std::min(most_calls, 2 * check.cost.seconds / Cost().seconds);
  }
}

// One message may stand for calls that are rightly refused, and for some that are not.
void CheckRunner::doubt(const Call& call, const Outcome& error) {
  for (const Check& check : checks_) {
    if (!check.scope.is_for_rejected_calls || !SampleSupply::has_size_for(check, call) ||
        !check.applies(call, context_.api_traits))
      continue;
    const double met = ++errors_met_[error.error_type + mask_message(error.message)];
    if (random_.chance(kCallsDoubtedOfAnError / met)) doubted_.push_back({call, {&check}});
  }
}

void CheckRunner::offer(const Call& call, const Outcome& outcome) {
  const OutcomeKind kind = kind_of(outcome, context_.api.library);
  if (kind == OutcomeKind::kRejected) doubt(call, outcome);
  const bool is_wanted = kind == OutcomeKind::kAccepted ||
                         (kind == OutcomeKind::kRejected && !options_.oracles.against.empty());
  if (checks_.empty() || !is_wanted ||
      (outcome.was_slow && !options_.is_repeatable && supply_.pool().has_accepted_calls()))
    return;
  if (kind == OutcomeKind::kAccepted) context_.api_traits.add_types_of(call);
  if (kind == OutcomeKind::kAccepted && !options_.oracles.reference.empty())
    context_.api_traits.accepted.add(call);
  supply_.offer(call, kind == OutcomeKind::kAccepted);
}

// Surveys go on, since rare options may make an API random.
void CheckRunner::survey_calls(const TestContext& watched, const Deadline& turn,
                               const Deadline& deadline) {
  const size_t first_surveys = slow_seconds_ > 0 ? kFirstSurveysWhereSlow : kFirstSurveys;
  do {
    survey_call(supply_.pool().some_accepted_call(), watched, deadline);
  } while (++surveys_ < 2 * first_surveys && watched.api_traits.surveyed < first_surveys &&
           !turn.passed());
  if (!watched.api_traits.is_repeatable()) ++scores_.made().inconclusive[kVaries];
}

void CheckRunner::earn(double fuzzing_seconds) {
  const auto weight_of = [this](const Check& check) {
    if (options_.stops_when_swept && is_at_hand(check))
      return is_done(check) ? kWeightOnceDone * check.cost.weight
                            : kWeightWhileSweeping * check.cost.weight;
    return check.cost.weight * yields_[&check].share() *
           (supply_.is_sweeping(check) ? kWeightWhileSweeping : 1);
  };
  // What does not apply leaves its time to the others.
  double weights = 1;
  for (const Check& check : checks_) weights += yields_[&check].applies ? weight_of(check) : 0;
  const double seconds =
      fuzzing_seconds * (slow_seconds_ > 0 && !context_.api.library.compiles_each_shape
                             ? kSecondsOfChecksWhereSlow
                             : kSecondsOfChecks);
  for (const Check& check : checks_) {
    if (!yields_[&check].applies) continue;
    const double earned = seconds * weight_of(check) / weights;
    double& debt = accounts_.start_debts[dearest_host_of(check)];
    yields_[&check].account->credit += std::max(0.0, earned - debt);
    debt = std::max(0.0, debt - earned);
  }
}

// Such checks share their batches, and their calls.
bool CheckRunner::is_routine(const Check& check) {
  return yields_[&check].is_warm && dearest_host_of(check) == Host::kMain &&
         check.cost.seconds <= kMostSecondsOfARoutineCase;
}

// Batches grow step by step, since each case may prove slow or fatal.
size_t CheckRunner::quota_of(const Check& check, const Deadline& end) {
  const CheckYield& yield = yields_[&check];
  // A dear check that the end of the run would cut off is not begun.
  if (!yield.applies || yield.account->credit <= 0 ||
      end.seconds_left() <= check.cost.seconds + check.cost.start_seconds)
    return 0;
  const bool is_packed = check.cost.calls_at_once > 1;
  // One call of a user's function may be as much to compile as a whole pack of the library's.
  const size_t grown =
      is_packed && context_.api.is_of_the_library ? check.cost.calls_at_once : 1 + yield.samples;
  const size_t most = std::min(grown, is_packed ? check.cost.calls_at_once : kMostSamplesOfACheck);
  const double each = yield.samples > 0 ? yield.seconds_per_sample : slow_seconds_;
  if (each == 0 || (is_packed && options_.is_repeatable)) return most;
  const double seconds =
      is_packed ? std::min(kSecondsOfAPack + (3 * check.cost.seconds), end.seconds_left())
                : yield.account->credit;
  return static_cast<size_t>(std::clamp(seconds / each, 1.0, static_cast<double>(most)));
}

// A check takes up to three in four of its samples from those before it, whose trusted runs it may
// then share. The rest are made for its own range.
std::vector<Sample> CheckRunner::draw(Quotas quotas) {
  random_.shuffle(quotas);
  std::vector<Sample> samples;
  for (auto [check, quota] : quotas) {
    size_t shared = ((3 * quota) + random_.below(4)) / 4;
    const size_t start = random_.below(samples.size());
    for (size_t step = 0; step < std::min(samples.size(), 4 * quota) && shared > 0; ++step) {
      Sample& sample = samples[(start + step) % samples.size()];
      if (!supply_.is_served_by(sample, *check)) continue;
      sample.checks.push_back(check);
      --shared;
      --quota;
    }
    for (CheckYield& yield = yields_[check]; quota > 0; --quota) {
      std::optional<Sample> sample = supply_.draw(*check);
      yield.applies = sample.has_value();
      if (!sample) yield.account->credit = std::min(0.0, yield.account->credit);
      if (!sample) break;
      samples.push_back(std::move(*sample));
    }
  }
  supply_.end_batch();
  return samples;
}

void CheckRunner::charge(const Check& check, const BatchCost& cost, double seconds, bool had_worked,
                         bool is_of_a_large_case) {
  CheckYield& yield = yields_[&check];
  CheckAccount& account = *yield.account;
  // Starting up was paid for in advance.
  const bool was_first = check.cost.start_seconds > 0 && (!std::exchange(account.has_run, true) ||
                                                          (cost.has_compared && !had_worked));
  const bool was_cold = cost.has_compared && !std::exchange(yield.is_warm, true);
  double spent = was_cold ? std::max(cost.nominal_seconds, seconds - kWarmUpSeconds) : seconds;
  if (is_of_a_large_case && check.cost.values_per_shape == 1 && check.scope.sizes == Sizes::kAny)
    spent = std::min(spent, kMostChargedForALargeCase);
  if (was_first) spent = std::max(cost.nominal_seconds, spent - check.cost.start_seconds);
  if (options_.is_repeatable) spent = cost.nominal_seconds;
  account.credit -= was_first ? cost.nominal_seconds : spent;
  // The last samples count the most.
  const auto samples = static_cast<double>(cost.samples);
  const auto earlier = static_cast<double>(
      std::min(yield.samples, check.cost.calls_at_once > 1 ? 0 : kMostSamplesOfACheck));
  yield.seconds_per_sample = ((earlier * yield.seconds_per_sample) + spent) / (earlier + samples);
  yield.samples += cost.samples;
  yield.seconds += spent;
}

void CheckRunner::run(std::vector<Sample> samples, double drawing_seconds,
                      const TestContext& watched, const Deadline& deadline) {
  if (samples.empty()) return;
  const Stopwatch clock;
  const Check& lead = *samples.front().checks.front();
  const bool had_worked = yields_[&lead].account->has_worked;
  const bool is_of_a_large_case = samples.size() == 1 && is_large(samples.front());
  BatchRunner batch(
      watched, supply_, scores_, deadline, options_.is_repeatable,
      options_.is_repeatable || dearest_host_of(lead) != Host::kMain || !yields_[&lead].is_warm);
  const std::map<const Check*, BatchCost> costs = batch.run(std::move(samples));
  double timed = 0;
  for (const auto& [check, cost] : costs) timed += cost.seconds;
  const double seconds = drawing_seconds + clock.seconds();
  for (const auto& [check, cost] : costs)
    charge(*check, cost, timed > 0 ? seconds * cost.seconds / timed : seconds, had_worked,
           is_of_a_large_case);
  for (const Call& call : batch.slow_calls()) {
    if (++timeouts_ <= kMostTimeoutsRetried) watched.executor.run({&call, 1}, {deadline});
  }
  for (const auto& [suspect, is_by_stand_in] : scores_.take_failures())
    failures_.report(suspect, is_by_stand_in);
}

// A large call may take too long, so it keeps no others waiting.
void CheckRunner::draw_and_run(Quotas quotas, const TestContext& watched, const Deadline& turn,
                               const Deadline& end) {
  const Stopwatch clock;
  const bool is_packed = quotas.front().first->cost.calls_at_once > 1;
  std::vector<Sample> small;
  std::vector<Sample> large;
  for (Sample& sample : draw(std::move(quotas)))
    (is_large(sample) && !is_packed ? large : small).push_back(std::move(sample));
  run(std::move(small), clock.seconds(), watched, end);
  for (Sample& sample : large) {
    if (!turn.passed()) run({std::move(sample)}, 0, watched, end);
  }
}

Comparisons CheckRunner::work(double fuzzing_seconds, Executor& watched, const Deadline& turn,
                              const TriageTime& end) {
  if (!supply_.pool().has_accepted_calls()) return {};
  // Long rounds keep each check's code in the processor's caches. The first ones cannot wait.
  unspent_seconds_ += fuzzing_seconds;
  if (!options_.is_repeatable &&
      unspent_seconds_ < std::min({kMostSecondsBetweenRounds,
                                   kSecondsGainedByARound * static_cast<double>(rounds_),
                                   turn.seconds_left() / 10}))
    return {};
  const TestContext context = {context_.api, watched, context_.api_traits};
  survey_calls(context, turn, end.shrinking);
  // What is known of the API grows, and more checks may then apply.
  ++rounds_;
  if (std::has_single_bit(rounds_) || rounds_ % kRoundsBetweenPlans == 0 || slow_seconds_ > 0) {
    supply_.plan();
    for (auto& [check, yield] : yields_) yield.applies = supply_.is_planned(*check);
  }
  earn(std::exchange(unspent_seconds_, 0));
  run(std::exchange(doubted_, {}), 0, context, end.shrinking);
  for (bool has_work = true; has_work && !turn.passed();) {
    Quotas routine;
    Quotas others;
    for (const Check& check : checks_) {
      if (const size_t quota = quota_of(check, end.shrinking))
        (is_routine(check) ? routine : others).emplace_back(&check, quota);
    }
    std::ranges::stable_sort(
        others, {}, [&](const auto& quota) { return -yields_[quota.first].account->credit; });
    has_work = !routine.empty() || !others.empty();
    if (!routine.empty()) draw_and_run(std::move(routine), context, turn, end.shrinking);
    for (const auto& quota : others) {
      if (!turn.passed() && quota_of(*quota.first, end.shrinking) > 0)
        draw_and_run({quota}, context, turn, end.shrinking);
    }
  }
  return scores_.take_comparisons();
}

// One that has to start a worker of its own must have been asked for.
bool CheckRunner::is_at_hand(const Check& check) const {
  if (check.scope.is_for_rejected_calls) return false;
  return options_.oracles.asks_for(check.claim.oracle) ||
         (check.cost.start_seconds == 0 && dearest_host_of(check) == Host::kMain);
}

Comparisons CheckRunner::run_on(const Call& call, Reach reach, Executor& watched,
                                const Deadline& deadline) {
  const TestContext context = {context_.api, watched, context_.api_traits};
  std::vector<const Check*> chosen;
  for (const Check& check : checks_) {
    // A write that no margin catches damages the process for the other checks.
    if (check.claim.subject == kMarginsSubject) {
      chosen.insert(chosen.begin(), &check);
    } else if (reach == Reach::kEachCheck || &check - checks_.data() < 2) {
      chosen.push_back(&check);
    }
  }
  for (const Check* each : chosen) {
    const Check& check = *each;
    Sample sample{call, {&check}};
    if (check.claim.oracle != "reference")
      check.scope.prepare(sample.call, context.api_traits, random_);
    if (!deadline.passed() && is_at_hand(check) && check.applies(sample.call, context.api_traits) &&
        supply_.has_size_for(check, call))
      run({std::move(sample)}, 0, context, deadline);
  }
  return scores_.take_comparisons();
}

Comparisons CheckRunner::run_as_they_are(std::vector<Sample> samples, Executor& watched,
                                         const Deadline& deadline) {
  run(std::move(samples), 0, {context_.api, watched, context_.api_traits}, deadline);
  return scores_.take_comparisons();
}

bool CheckRunner::is_done(const Check& check) {
  return !yields_[&check].applies || supply_.has_swept(check) ||
         (!options_.oracles.asks_for(check.claim.oracle) &&
          yields_[&check].seconds > kSecondsToWaitForACheck);
}

bool CheckRunner::is_sweep_done() {
  return rounds_ > kRoundsBetweenPlans && std::ranges::all_of(checks_, [this](const Check& check) {
           return !is_at_hand(check) || is_done(check);
         });
}

Comparisons CheckRunner::complete(Executor& watched, const Deadline& deadline) {
  const TestContext context = {context_.api, watched, context_.api_traits};
  std::vector<const Check*> left;
  for (const Check& check : checks_) {
    if (is_at_hand(check)) left.push_back(&check);
  }
  const auto has_enough = [&](const Check* check) {
    return !scores_.is_needed(check->claim.oracle);
  };
  std::erase_if(left, has_enough);
  if (left.empty() || !supply_.pool().has_accepted_calls()) return {};
  if (context.api_traits.surveyed == 0) survey_calls(context, Deadline(0), deadline);
  supply_.plan();
  scores_.made().has_no_output =
      context.api_traits.returns_nothing() && !context.api_traits.takes_tensors;
  const Stopwatch clock;
  for (int round = 0; round < kMostRoundsToComplete && !deadline.passed(); ++round) {
    for (const Check* check : left) {
      // A dear case has many sets of values, so a few show whether there is anything to judge.
      // Where calls are slow, the time that is left is needed to confirm it.
      const bool is_slow = slow_seconds_ > 0 || (!options_.is_repeatable &&
                                                 clock.seconds() > kSecondsOfAQuickCompletion);
      if (is_slow && scores_.has_seen_an_ordinary_failure()) break;
      if (has_enough(check) || deadline.passed() || round * check->cost.seconds > 1) continue;
      if (std::optional<Sample> sample = supply_.draw_small(*check))
        run({std::move(*sample)}, 0, context, deadline);
    }
  }
  return scores_.take_comparisons();
}

}  // namespace tensorhound
