#include "campaign/calls/api_fuzzer.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/calls/classifier_supply.h"
#include "exec/outcome_kind.h"
#include "gen/examples.h"
#include "gen/mutator.h"
#include "oracle/oracles.h"
#include "support/text.h"
#include "triage/control.h"

namespace tensorhound {
namespace {

constexpr uint64_t kBatchCalls = 256;
constexpr uint64_t kFewestBatchCalls = 16;
constexpr uint64_t kBatchCallsWhereSlow = 6;
constexpr uint64_t kBatchCallsWhereEachCompiles = 3;
constexpr double kLongBatchSeconds = 0.3;
// What a call earns the checks where the clock may not decide.
constexpr double kNominalCallSeconds = 0.0001;
// Who names the oracles wants more of them.
constexpr double kFactorForChosenOracles = 4;
constexpr uint64_t kPlacesWorthAFinding = 200;
constexpr uint64_t kFirstComparisons = 200;
constexpr double kSecondsBetweenSavings = 5;
constexpr double kSecondsWorthTraining = 25;
constexpr double kSecondsToStartOnHangs = 5;
constexpr double kSecondsOfOvertime = 2;
constexpr double kCallsOfOvertime = 40;
constexpr double kSecondsToImportAKernel = 30;
constexpr double kSecondsOfALongCompile = 15;
constexpr double kShareForExamples = 0.25;
constexpr size_t kRealCallsOfATurn = 12;
// So many would most likely have shown a race that strikes once in 500 calls.
constexpr uint64_t kLeastVerdictsOfAPass = 2000;
// Ends a --calls budget that steering would otherwise never let it spend.
constexpr uint64_t kMostGeneratedPerCall = 20;

PaceOptions pace_options_for(const ApiDescription& api, const FuzzContext& context) {
  const bool compiles = api.library.compiles_each_shape;
  return {!api.is_of_the_library || compiles, context.options.seconds_per_call,
          context.end.shrinking, compiles ? kSecondsOfALongCompile : 0};
}

}  // namespace

ApiFuzzer::ApiFuzzer(const std::shared_ptr<const Subject>& subject, Job& job,
                     const FuzzContext& context, const std::shared_ptr<ApiMemory>& known)
    : subject_(*subject),
      job_(job),
      context_(context),
      known_(*known),
      executor_(std::make_shared<PacedExecutor>(job.workers, known->pace,
                                                pace_options_for(subject->description, context),
                                                context.events)),
      failures_(
          [subject, known, executor = executor_] {
            return TestContext{subject->description, *executor, known->traits, subject->rules};
          },
          [this] { return start_up_seconds(); }, job.queue, context.options.oracles,
          context.options.patience_in_triage) {}

double ApiFuzzer::start_up_seconds() const {
  return executor_->least_seconds_per_call() + (has_gate() ? kSecondsToImportAKernel : 0);
}

TriageTime ApiFuzzer::end() const {
  return {context_.end.shrinking, context_.end.all.later_by(start_up_seconds())};
}

void ApiFuzzer::resume_findings() {
  const ApiDescription& api = subject_.description;
  const Checks checks = checks_for(api, context_.options.oracles);
  for (const Finding& stored : context_.workspace.findings_reached_through(api.name))
    failures_.resume(stored, checks, end().all);
}

CheckRunner ApiFuzzer::check_runner(OracleOptions oracles, size_t lane) {
  const FuzzOptions& options = context_.options;
  return {
      test_context(),
      {std::move(oracles), subject_.limits, options.is_repeatable, lane == 0,
       stable_hash(subject_.description.name, options.seed + lane),
       options.is_repeatable ? 0 : context_.end.shrinking.seconds_left(), options.stops_when_swept},
      job_.accounts,
      known_.comparisons,
      context_.workspace,
      failures_};
}

std::vector<std::string> ApiFuzzer::try_examples(std::span<const DType> chosen,
                                                 const Deadline& deadline) {
  examples_.admit(deadline);
  OracleOptions oracles = context_.options.oracles;
  std::vector<std::string> rules;
  if (has_gate() && !examples_.calls().empty()) {
    rules = rules_from_examples(examples_.calls(), chosen, context_.options.keeps_ranks);
    StatedRules stated;
    stated.add(rules);
    known_.traits.of_examples =
        std::make_shared<const RuleSet>(stated.over(examples_.calls().front().signature));
    oracles.chosen = {"reference"};
    if (context_.options.oracles.includes("memory")) oracles.chosen.emplace_back("memory");
    CheckRunner checks = check_runner(oracles, 0);
    examples_.compare_with_reference(checks, end().all);
    const Deadline share = deadline.within(kShareForExamples * deadline.seconds_left());
    examples_.compare_nearby(checks, share);
  }
  job_.queue.work();
  // Their sizes say nothing of the calls that follow.
  known_.pace.seconds = known_.pace.calls = known_.pace.accepted = 0;
  return rules;
}

void ApiFuzzer::with_recorded_runner(const std::function<void(RecordedRunner&)>& work) {
  CheckRunner checks = check_runner(context_.options.oracles, 0);
  RecordedRunner runner(subject_, known_.traits, context_.options.oracles, watched_, checks,
                        failures_, context_.events);
  work(runner);
  job_.queue.work(/*is_end_of_turn=*/true);
}

void ApiFuzzer::compare_refusals(std::span<const RuleSet> rules) {
  OracleOptions oracles = context_.options.oracles;
  oracles.chosen = {"version"};
  CheckRunner checks = check_runner(oracles, 0);
  for (const Call& call : likely_valid_calls(rules, subject_.description.library)) {
    const Comparisons made =
        checks.run_on(call, CheckRunner::Reach::kEachCheck, watched_, end().all);
    context_.events.emit(ResultsCompared{subject_.description.name, made, 0});
  }
}

void ApiFuzzer::look_into_refusals(CheckRunner& checks) {
  if (!has_gate()) return;
  Comparisons made{.limits = gate_.refusals().take_limits()};
  for (const Call& call : gate_.refusals().take_likely_accidents(known_.traits.accepted))
    made.add(checks.run_on(call, CheckRunner::Reach::kPlainChecks, watched_, end().all));
  context_.events.emit(ResultsCompared{subject_.description.name, made, 0});
}

// It comes last, since a wrong result says more.
void ApiFuzzer::look_for_own_work() {
  if (!has_gate() || !context_.options.demands_own_work || job_.queue.waiting() > 0) return;
  if (const auto suspect =
          own_work_.suspect(examples_.calls(), context_.options.oracles, test_context(), end().all))
    failures_.report(*suspect, /*is_by_stand_in=*/false);
}

bool ApiFuzzer::has_done_enough(CheckRunner& checks) const {
  return context_.options.stops_when_swept &&
         known_.comparisons.verdicts >= kLeastVerdictsOfAPass && checks.is_sweep_done();
}

// Running the stored calls first shows which code is no news.
void ApiFuzzer::start_from_corpus(CallMix& mix, bool replays, const Deadline& deadline) {
  const std::vector<Call> calls = discoveries_.stored();
  if (replays)
    watched_.run(calls, std::vector(calls.size(), Intent::kWild), {.deadline = deadline});
  for (const Call& call : calls) mix.reward(call);
}

// They bring the options, layouts and ranges that real work combines.
void ApiFuzzer::start_from_real_calls(CallMix& mix, CheckRunner& checks, const Deadline& deadline) {
  Drawer drawer(context_.options.seed, subject_.limits);
  std::vector<WrittenCall> written =
      subject_.recorded.empty() ? subject_.real_calls() : subject_.recorded;
  drawer.random().shuffle(written);
  std::vector<Call> calls;
  for (const WrittenCall& each : written) {
    for (const RuleSet& set : subject_.rules) {
      std::optional<Call> call = bind_call(each, set.signature, subject_.description);
      if (!call || calls.size() == kRealCallsOfATurn) continue;
      call = scaled_down(std::move(*call), /*by_halving=*/true, drawer);
      Mutator(drawer).finish(*call);
      if (drawer.is_within_limits(*call) && call->conforms_to(*set.signature) && set.accepts(*call))
        calls.push_back(std::move(*call));
    }
  }
  for (size_t index = 0; const Outcome& outcome : watched_.run(calls, {.deadline = deadline})) {
    checks.offer(calls[index], outcome);
    if (returned(outcome)) mix.reward(calls[index]);
    ++index;
  }
}

void ApiFuzzer::train_if_wanted(const Deadline& deadline) {
  if (context_.options.is_repeatable || !classifiers_.empty() ||
      deadline.seconds_left() < kSecondsWorthTraining || !known_.sieve.wants_a_classifier() ||
      std::exchange(known_.has_tried_training, true))
    return;
  classifiers_ = new_classifiers(subject_, watched_,
                                 {{},
                                  context_.options.seed,
                                  deadline.within(deadline.seconds_left() / 2),
                                  context_.workspace,
                                  context_.events});
  known_.sieve = {};
}

uint64_t ApiFuzzer::run_batch(CallMix& mix, uint64_t size, CheckRunner& checks,
                              const Deadline& deadline) {
  const Stopwatch clock;
  std::vector<Call> batch;
  std::vector<Intent> intents;
  std::vector<Sieve::Opinion> opinions;
  const auto is_filtered = [&](Intent intent) {
    return intent != Intent::kValid && context_.options.drops_repeated_rejections &&
           context_.options.search == Search::kGuided;
  };
  size_t made = 0;
  for (; batch.size() < size; ++made) {
    auto [call, intent] = mix.next();
    if (is_filtered(intent) && known_.rejections.drops(call, subject_.rules)) continue;
    const auto opinion = intent == Intent::kValid ? known_.sieve.opinion_of(call, classifiers_)
                                                  : Sieve::Opinion::kNone;
    if (known_.sieve.drops(opinion)) continue;
    opinions.push_back(opinion);
    batch.push_back(std::move(call));
    intents.push_back(intent);
  }
  if (has_gate() && context_.options.invalid_share == 0) {
    gate_.sift(batch, deadline);
    intents.resize(batch.size());
    opinions.assign(batch.size(), Sieve::Opinion::kNone);
  }
  const double making_seconds = clock.seconds();
  const std::vector<Outcome> outcomes = watched_.run(batch, intents, {.deadline = deadline});
  if (!context_.options.is_repeatable)
    known_.sieve.set_making_cost(making_seconds / (clock.seconds() - making_seconds) *
                                 static_cast<double>(size) / static_cast<double>(made));
  uint64_t ran = 0;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    ran += outcomes[index].status == Status::kNotRun ? 0 : 1;
    checks.offer(batch[index], outcomes[index]);
    if (context_.options.demands_own_work && returned(outcomes[index]))
      own_work_.offer(batch[index]);
    if (is_filtered(intents[index]) && outcomes[index].status != Status::kNotRun)
      known_.rejections.learn(
          batch[index], subject_.rules,
          kind_of(outcomes[index], subject_.description.library) == OutcomeKind::kRejected &&
              outcomes[index].reached.empty());
    if (outcomes[index].status <= Status::kRaised)
      known_.sieve.learn(opinions[index], outcomes[index].status == Status::kReturned);
  }
  const double nominal_seconds =
      kNominalCallSeconds * static_cast<double>(ran) *
      (context_.options.oracles.chosen.empty() ? 1 : kFactorForChosenOracles);
  const double seconds = context_.options.is_repeatable ? nominal_seconds : clock.seconds();
  // Where calls are slow to make or to run, a full batch would keep everything else waiting.
  const bool is_slow = !context_.options.is_repeatable && seconds > kLongBatchSeconds;
  batch_calls_ = std::clamp(is_slow ? size / 2 : 2 * size, kFewestBatchCalls, kBatchCalls);
  if (checks.has_checks()) compare_after(outcomes, seconds, checks, deadline);
  return ran;
}

void ApiFuzzer::compare_after(std::span<const Outcome> batch, double seconds, CheckRunner& checks,
                              const Deadline& deadline) {
  const Stopwatch comparing;
  const bool compiles = subject_.description.library.compiles_each_shape;
  // Rejected calls compile nothing, and the first ones are too few for a pace.
  const auto accepted = static_cast<double>(std::ranges::count_if(batch, returned));
  const double of_this_batch = compiles && accepted > 0 ? seconds / accepted : 0;
  if (!context_.options.is_repeatable)
    checks.set_slow_seconds(known_.pace.slow_seconds() > 0 ? known_.pace.slow_seconds()
                                                           : of_this_batch);
  const auto compared = checks.work(seconds, watched_, deadline, end());
  context_.events.emit(ResultsCompared{subject_.description.name, compared, comparing.seconds()});
}

void ApiFuzzer::check_rules_against_returns() {
  const ApiDescription& api = subject_.description;
  if (!watched_.has_seen_a_return()) {
    // A small budget may hold no valid call by chance, and the API would pass for broken.
    watched_.run(likely_valid_calls(subject_.rules, api.library), {.deadline = context_.end.all});
  } else if (subject_.rules.empty()) {
    // What kept learning from a valid call may have been mended since.
    context_.workspace.forget_rules(api.name, subject_.setting());
  }
}

void ApiFuzzer::complete(CallMix& mix, CheckRunner& checks, bool lacks_calls) {
  const ApiDescription& api = subject_.description;
  const OracleOptions& oracles = context_.options.oracles;
  // Another worker may have to start for it.
  const bool has_asked =
      std::ranges::any_of(oracle_names(), std::bind_front(&OracleOptions::asks_for, &oracles));
  const double seconds = kSecondsOfOvertime + start_up_seconds() +
                         (kCallsOfOvertime * known_.pace.slow_seconds()) +
                         (has_asked ? kSecondsToImportAKernel : 0);
  const Deadline overtime = context_.options.is_repeatable ? end().all : end().all.within(seconds);
  if (lacks_calls && mix.can_make_calls()) run_batch(mix, kBatchCallsWhereSlow, checks, overtime);
  if (!checks.has_checks() || !mix.can_make_valid_calls()) return;
  for (const Call& call : likely_valid_calls(subject_.rules, api.library)) {
    if (checks.has_calls_with_elements()) break;
    for (const Outcome& outcome : watched_.run({&call, 1}, {overtime})) checks.offer(call, outcome);
  }
  const Stopwatch comparing;
  const Comparisons compared = checks.complete(watched_, overtime);
  context_.events.emit(ResultsCompared{api.name, compared, comparing.seconds()});
}

uint64_t ApiFuzzer::next_batch_size() const {
  if (context_.options.is_repeatable) return batch_calls_;
  if (subject_.description.library.compiles_each_shape) return kBatchCallsWhereEachCompiles;
  return known_.pace.slow_seconds() > 0 ? kBatchCallsWhereSlow : batch_calls_;
}

void ApiFuzzer::save(CheckRunner& checks) {
  discoveries_.save();
  if (checks.has_checks())
    context_.events.emit(Swept{subject_.description.name, checks.save_sweep()});
}

double ApiFuzzer::news() const {
  uint64_t count = discoveries_.places() + (kPlacesWorthAFinding * job_.queue.confirmed());
  for (const auto& [oracle, made] : known_.comparisons.by_oracle)
    count += std::min(made, kFirstComparisons);
  return static_cast<double>(count);
}

void ApiFuzzer::report_what_spoils_the_turn(CallMix& mix) {
  const ApiDescription& api = subject_.description;
  const OracleOptions& oracles = context_.options.oracles;
  if (!subject_.rules.empty() && !mix.can_make_valid_calls()) {
    context_.events.emit(
        Warned{fmt::format("no call of {} within --dtypes and --max-elements obeys its rules; "
                           "check that they do not contradict each other",
                           api.name)});
  }
  if (oracles.is_given("version") && oracles.includes("version")) {
    const Comparisons sides{.against_itself = job_.workers.why_against_itself(api)};
    context_.events.emit(ResultsCompared{api.name, sides, 0});
  }
}

double ApiFuzzer::fuzz(size_t lane, Deadline deadline, std::optional<uint64_t> calls) {
  const ApiDescription& api = subject_.description;
  const FuzzOptions& options = context_.options;
  CallMix mix(subject_.rules, subject_.declared, subject_.limits, options.invalid_share,
              stable_hash(fmt::format("{} {}", api.name, lane), options.seed), options.search);
  // Beside a conversion, even a thousand rejected calls cost little.
  if (!options.oracles.compiler.empty()) mix.ignore_preferences_at_times(subject_.limits);
  if (lane == 0) report_what_spoils_the_turn(mix);
  classifiers_ = stored_classifiers(subject_, context_.workspace);
  // A run that finds its rules in the workspace has not seen what learning saw.
  if (options.is_repeatable) watched_.forget_failures();
  watched_.restart_clock();
  // Learning may have damaged the process. A later turn starts in a new one anyway.
  if (lane == 0) executor_->forget_state();
  if (options.search == Search::kGuided) {
    std::vector<Call> from_learning = discoveries_.take();
    // A kernel or a compiler may be too slow for so many, and their new places were mostly its
    // library's.
    start_from_corpus(mix, lane == 0 && !has_gate() && !api.library.compiles_each_shape, deadline);
    discoveries_.take();
    for (Call& call : from_learning) mix.reward(std::move(call));
  }

  CheckRunner checks = check_runner(options.oracles, lane);
  look_into_refusals(checks);
  start_from_real_calls(mix, checks, deadline);
  // It may take no other shapes.
  for (const Call& example : subject_.rules.empty() ? examples_.calls() : std::span<const Call>())
    checks.offer(example, {});
  bool are_examples_due = lane == 0;
  Deadline first_half = deadline.within(deadline.seconds_left() / 2);
  double news_of_first_half = news();
  Stopwatch second_half;
  Stopwatch since_saving;
  const uint64_t allowed = calls.value_or(std::numeric_limits<uint64_t>::max());
  uint64_t left = allowed;
  for (uint64_t generated = 0; mix.can_make_calls() && left > 0 && !deadline.passed() &&
                               !has_done_enough(checks) &&
                               (!calls || generated / kMostGeneratedPerCall < *calls);) {
    const uint64_t size = std::min(left, next_batch_size());
    generated += size;
    const double triage_before = job_.queue.seconds();
    left -= run_batch(mix, size, checks, deadline);
    for (Call& call : discoveries_.take()) mix.reward(std::move(call));
    // Most checks must know whether the API is random.
    if (known_.traits.surveyed > 0 && std::exchange(are_examples_due, false))
      examples_.compare_by_each(checks,
                                deadline.within(kShareForExamples * deadline.seconds_left()));
    if (since_saving.seconds() > kSecondsBetweenSavings) {
      save(checks);
      since_saving = {};
    }
    if (!first_half.passed()) {
      news_of_first_half = news();
      second_half = {};
    }
    // The run's grace is too short to both shrink and confirm a hang.
    job_.queue.work(/*is_end_of_turn=*/first_half.passed() &&
                    context_.end.shrinking.seconds_left() < kSecondsToStartOnHangs);
    const double pause = job_.queue.seconds() - triage_before;
    if (deadline.seconds_left() + pause < context_.end.shrinking.seconds_left()) {
      deadline = deadline.later_by(pause);
      first_half = first_half.later_by(pause);
    }
    train_if_wanted(deadline);
    watched_.restart_clock();
  }
  const double yield = (news() - news_of_first_half) / std::max(0.1, second_half.seconds());
  if (lane == 0) {
    complete(mix, checks, left == allowed && left > 0 && deadline.passed());
    check_rules_against_returns();
    look_into_refusals(checks);
    look_for_own_work();
  }
  save(checks);
  job_.queue.work(/*is_end_of_turn=*/true);
  return yield;
}

}  // namespace tensorhound
