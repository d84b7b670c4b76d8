#include "campaign/calls/campaign.h"

#include <fmt/format.h>
#include <cmath>
#include <deque>

#include "campaign/calls/classifier_supply.h"
#include "campaign/calls/schedule.h"
#include "campaign/calls/set_up_check.h"
#include "campaign/calls/user_rules.h"
#include "campaign/jobs.h"
#include "exec/introspection.h"
#include "ir/call_json.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Of an API's turn; what learning does not need goes to fuzzing.
constexpr double kLearningShare = 0.6;
constexpr double kLearningShareOfAKernel = 0.4;
// Of what learning leaves. The rest goes to the APIs that turn out to yield.
constexpr double kFirstTurnShare = 0.5;
// By each job. Forgetting one costs a few crashes.
constexpr size_t kMostRememberedApis = 24;
// Enough to confirm a hang that was found in the last moment.
constexpr double kGraceSeconds = 17;
// A longer list comes from a glob, so its order is only that of the alphabet.
constexpr size_t kMostApisInTheirOwnOrder = 50;

// A real model's call may be thousands of times as large as a generated one.
constexpr double kSecondsOfARecordedCall = 20;
constexpr double kPatienceWithRecordedCalls = 3;
constexpr double kSecondsToLearnElsewhere = 5;

constexpr const char* kUnstarted = "the run ended before its turn; give it more --time";

WorkerOptions worker_options(const CampaignOptions& options) {
  WorkerOptions worker = options.worker;
  if (!options.only_learns && options.hunt.oracles.compares() && worker.purpose.empty())
    worker.purpose = "comparing";
  for (const Target& target : options.targets) {
    // One name a namespace is enough to get it imported.
    const std::string prefix = target.fixed_prefix();
    const auto same_namespace = [&](const std::string& known) {
      return target.is_from_list &&
             known.substr(0, known.rfind('.')) == prefix.substr(0, prefix.rfind('.'));
    };
    if (std::ranges::none_of(worker.targets, same_namespace)) worker.targets.push_back(prefix);
  }
  return worker;
}

void warn_of_gaps(Confinement confinement, EventStream& events) {
  if (!confinement.files) {
    events.emit(
        Warned{"this kernel offers no Landlock, so fuzzed code can write outside its scratch "
               "folder; run in a container"});
  }
  if (!confinement.memory) {
    events.emit(
        Warned{"this kernel does not enforce --memory, so a call can take all there is; give the "
               "container a limit"});
  }
  if (!confinement.network) {
    events.emit(
        Warned{"this kernel offers no seccomp, so fuzzed code can use the network; run in a "
               "container without one"});
  }
}

// Where the time runs out, the operators that most programs use have had their turn.
void put_commonest_first(std::vector<std::string>& apis) {
  std::map<std::string, size_t> ranks;
  const std::string listed =
      read_user_text(helper_path("worker/libs/commonest.txt"), "list of operators");
  for (const std::string& line : split(listed, '\n')) ranks.try_emplace(line, ranks.size());
  std::map<std::string, size_t> rank_of_api;
  for (const std::string& api : apis) {
    const auto found = ranks.find(replaced(lowercase(last_component(api)), "_", ""));
    rank_of_api[api] = found == ranks.end() ? ranks.size() : found->second;
  }
  std::ranges::stable_sort(apis, {}, [&](const std::string& api) { return rank_of_api[api]; });
}

// Where runs are too short for all the APIs, each goes on with those that have had the least time.
void put_neglected_first(std::vector<std::string>& apis, const Workspace& workspace) {
  std::map<std::string, ApiTotal> totals;
  for (const ApiTotal& total : workspace.totals()) totals[total.api] = total;
  const auto was_unstarted = [&](const std::string& api) {
    return totals[api].skipped == kUnstarted;
  };
  if (std::ranges::any_of(apis, was_unstarted))
    std::ranges::stable_sort(apis, {}, [&](const std::string& api) { return totals[api].seconds; });
}

// The user's code may no longer make those calls.
void forget_callers(const std::vector<Target>& targets, Workspace& workspace) {
  for (Finding& finding : workspace.findings()) {
    if (finding.called_at.empty() || !any_names(targets, finding.api)) continue;
    finding.called_at.clear();
    workspace.save(finding);
  }
}

TriageTime end_of(const CampaignOptions& options) {
  const double seconds = options.seconds.value_or(HUGE_VAL);
  return {Deadline(seconds, options.stop), Deadline(seconds + kGraceSeconds, options.stop)};
}

class Campaign {
 public:
  Campaign(const CampaignOptions& options, Workspace& workspace, EventStream& events)
      : options_(options),
        events_(events),
        ledger_(workspace, events, options.baseline),
        supply_(options.learning, workspace, events),
        context_{options.hunt, workspace, ledger_, coverage_, events, end_of(options)} {}

  void run() {
    const std::unique_ptr<Executor> first_worker =
        options_.shared_worker != nullptr ? nullptr : make_worker(worker_options(options_));
    Executor& first = first_worker ? *first_worker : *options_.shared_worker;
    warn_of_gaps(first.status().confinement, events_);
    if (const std::string problem = first.status().coverage_problem; !problem.empty()) {
      events_.emit(Warned{fmt::format("{}, so fuzzing goes on without native coverage", problem)});
    }
    apis_ = expand_targets(options_.targets, first, events_, options_.exclusions);
    refuse_mistyped_rules(options_.subject.user_rules, apis_, first);
    warn_of_unused_rules(options_.subject.user_rules, apis_, events_);
    if (!options_.only_learns) keep_findings_of_missing_apis(first);
    if (options_.seconds && !options_.only_learns && apis_.size() > kMostApisInTheirOwnOrder)
      put_commonest_first(apis_);
    if (options_.seconds) put_neglected_first(apis_, context_.workspace);
    events_.emit(RunStarted{apis_.size()});
    options_.judges_recorded_calls ? run_recorded(first) : run_scheduled(first);
    events_.emit(RunEnded{coverage_});
  }

 private:
  void run_scheduled(Executor& first) {
    const bool fills_time =
        options_.seconds && !options_.only_learns && !options_.hunt.stops_when_swept;
    const size_t jobs =
        fills_time ? options_.jobs : std::clamp<size_t>(apis_.size(), 1, options_.jobs);
    Schedule schedule(apis_.size(), jobs, context_.end.shrinking, fills_time);
    run_jobs(jobs, [&](size_t job) {
      if (job == 0) return work(first, schedule);
      const std::unique_ptr<Executor> own = make_worker(first.options());
      own->status();  // imports now, while the first job learns
      work(*own, schedule);
    });
    for (size_t index = schedule.first_unstarted(); index < apis_.size(); ++index)
      leave_untested({.api = apis_[index], .reason = kUnstarted, .had_no_turn = true});
  }

  std::vector<RecordedCall> recorded_calls_of(const std::string& api) const {
    std::vector<RecordedCall> calls;
    for (const nlohmann::json& line : context_.workspace.recorded(api))
      calls.push_back(recorded_call_from(line));
    return calls;
  }

  // Each job takes the next API when it is free. One that cannot be tested is left out from then
  // on.
  using RecordedTurn = std::function<void(size_t api, ApiFuzzer&)>;
  void take_recorded_turns(std::deque<Job>& jobs, const FuzzContext& context,
                           const RecordedTurn& take_turn) {
    std::atomic<size_t> next = 0;
    run_jobs(jobs.size(), [&](size_t number) {
      Job& job = jobs[number];
      for (size_t index = next++; index < apis_.size(); index = next++) {
        try {
          ApiFuzzer hunt(std::make_shared<Subject>(subject_named(apis_[index], job.workers)), job,
                         context, std::make_shared<ApiMemory>());
          take_turn(index, hunt);
        } catch (const Untestable& reason) {
          leave_untested(std::exchange(apis_[index], ""), reason, job.workers);
        }
        job.workers.forget_state();
      }
      job.queue.finish();
    });
    std::erase(apis_, "");
  }

  // No recorded call waits for a share of the time. The hunt near them gets what is left.
  void run_recorded(Executor& first) {
    FuzzOptions patient = options_.hunt;
    patient.is_repeatable = patient.oracles.is_for_recorded_calls = true;
    patient.seconds_per_call = std::max(patient.seconds_per_call, kSecondsOfARecordedCall);
    patient.patience_in_triage = kPatienceWithRecordedCalls;
    const Deadline never(HUGE_VAL, options_.stop);
    const TriageTime end = options_.times_only_the_hunt ? TriageTime{never, never} : context_.end;
    const FuzzContext context{patient, context_.workspace, ledger_, coverage_, events_, end};
    std::vector<std::unique_ptr<Executor>> workers;
    std::deque<Job> jobs;
    while (jobs.size() < std::clamp<size_t>(apis_.size(), 1, options_.jobs))
      jobs.emplace_back(jobs.empty() ? first : *workers.emplace_back(make_worker(first.options())),
                        context);
    take_recorded_turns(jobs, context, [&](size_t api, ApiFuzzer& hunt) {
      events_.emit(ApiStarted{apis_[api]});
      hunt.with_recorded_runner([&](RecordedRunner& runner) {
        runner.judge(recorded_calls_of(apis_[api]), end.shrinking);
      });
      hunt.resume_findings();
    });
    const Deadline hunting = (options_.times_only_the_hunt ? end_of(options_) : end).shrinking;
    if (hunting.passed()) return;
    take_recorded_turns(jobs, context, [&](size_t api, ApiFuzzer& hunt) {
      const size_t rounds = (apis_.size() - api + jobs.size() - 1) / jobs.size();
      hunt.with_recorded_runner([&](RecordedRunner& runner) {
        runner.hunt_near(recorded_calls_of(apis_[api]), stable_hash(apis_[api], patient.seed),
                         calls_for(api).value_or(UINT64_MAX),
                         hunting.within(hunting.seconds_left() / static_cast<double>(rounds)));
      });
    });
  }

  Subject subject_named(const std::string& api, Executor& worker) {
    Subject subject = make_subject(worker, api, options_.subject);
    if (options_.only_learns) return subject;
    const ApiDescription& described = subject.description;
    if (!is_set_up_checked_.exchange(true)) check_set_up(described, options_.hunt.oracles, worker);
    context_.workspace.add_version({described.library.name, described.library.version});
    if (!described.is_of_the_library)
      context_.workspace.add_version({described.package, described.package_version, false});
    return subject;
  }

  // To have broken every call is the worst that a change can do, and leaves no rules to show it.
  void compare_refusals(const Subject& subject, ApiFuzzer& hunt, Job& job) {
    Subject there = subject;
    if (there.rules.empty())
      supply_.obtain(there, job.workers.at(Host::kOtherInstall, subject.description.library),
                     context_.end.all.within(kSecondsToLearnElsewhere));
    hunt.compare_refusals(there.rules);
  }

  void work(Executor& worker, Schedule& schedule) {
    Job job(worker, context_);
    std::map<size_t, std::shared_ptr<ApiMemory>> known;
    while (const std::optional<Schedule::Turn> turn = schedule.next()) {
      if (known.size() > kMostRememberedApis) known.clear();
      std::shared_ptr<ApiMemory>& memory = known[turn->api];
      if (!memory) memory = std::make_shared<ApiMemory>();
      try {
        take(*turn, job, schedule, memory);
      } catch (const Untestable& reason) {
        schedule.drop(turn->api);
        leave_untested(apis_[turn->api], reason, worker);
        job.queue.work(/*is_end_of_turn=*/true);
      }
      if (!Deadline::interrupted() && worker.status().has_lost_coverage &&
          !has_lost_coverage_.exchange(true))
        events_.emit(Warned{std::string(kLostCoverageWarning)});
      worker.forget_state();
    }
    if (!options_.only_learns) job.queue.finish();
  }

  // Little of an API stays in memory between its turns, so a run can cover any number of them.
  void take(const Schedule::Turn& turn, Job& job, Schedule& schedule,
            const std::shared_ptr<ApiMemory>& known) {
    Executor& worker = job.workers;
    const auto shared = std::make_shared<Subject>(subject_named(apis_[turn.api], worker));
    Subject& subject = *shared;
    for (const nlohmann::json& line : context_.workspace.recorded(apis_[turn.api]))
      subject.recorded.push_back(call_from_json(line));
    ApiFuzzer hunt(shared, job, context_, known);
    if (turn.lane == 0) {
      events_.emit(ApiStarted{apis_[turn.api]});
      if (!options_.only_learns) {
        hunt.resume_findings();
        supply_.read_examples(subject, worker, turn.deadline);
        subject.rules_of_examples = hunt.try_examples(options_.subject.dtypes, turn.deadline);
      }
      const double share = options_.only_learns && !options_.classifier ? 1
                           : options_.hunt.oracles.reference.empty()    ? kLearningShare
                                                                        : kLearningShareOfAKernel;
      supply_.obtain(subject, hunt.watched_executor(),
                     turn.deadline.within(share * turn.deadline.seconds_left()));
      schedule.mark_ready(turn.api);
    } else {
      supply_.recall(subject);
    }
    if (options_.classifier)
      new_classifiers(
          subject, hunt.watched_executor(),
          {*options_.classifier, options_.hunt.seed, turn.deadline, context_.workspace, events_});
    if (options_.after_learning && !subject.rules.empty()) options_.after_learning(subject, worker);
    if (options_.only_learns) return;
    const double share =
        turn.lane == 0 && apis_.size() > options_.jobs && !options_.hunt.stops_when_swept
            ? kFirstTurnShare
            : 1;
    schedule.report_yield(
        turn.api, hunt.fuzz(turn.lane, turn.deadline.within(share * turn.deadline.seconds_left()),
                            calls_for(turn.api)));
    if (turn.lane == 0 && !options_.hunt.oracles.against.empty() && !hunt.has_seen_a_return())
      compare_refusals(subject, hunt, job);
  }

  std::optional<uint64_t> calls_for(size_t api) const {
    if (!options_.calls) return std::nullopt;
    return (*options_.calls / apis_.size()) + (api < *options_.calls % apis_.size() ? 1 : 0);
  }

  void leave_untested(const ApiSkipped& skipped) {
    events_.emit(skipped);
    if (!options_.only_learns) keep_findings_of(skipped.api);
  }

  void leave_untested(const std::string& api, const Untestable& reason, Executor& worker) {
    leave_untested(
        {.api = api, .reason = reason.what(), .is_own_code = origin_of(worker, api).is_own_code});
  }

  // They were not seen to be fixed, so they still count.
  void keep_findings_of(const std::string& api) {
    for (Finding& finding : context_.workspace.findings_reached_through(api)) {
      finding.is_unchecked = true;
      if (ledger_.claim_stored(finding, api)) ledger_.record(finding);
    }
  }

  // A module or a glob no longer names a function that was deleted, or that failed to load.
  void keep_findings_of_missing_apis(Executor& worker) {
    for (const Finding& finding : context_.workspace.findings()) {
      if (finding.state != FindingState::kConfirmed || finding.is_of_a_model() ||
          !any_names(options_.targets, finding.api) ||
          any_names(options_.exclusions, finding.api) ||
          std::ranges::count(apis_, finding.api) > 0 || !is_missing(finding.api, worker))
        continue;
      events_.emit(Warned{fmt::format(
          "{} is gone, so its finding cannot be checked and still counts. If that is meant, run "
          "`tensorhound findings --mark-fixed {}`",
          finding.api, finding.id)});
      keep_findings_of(finding.api);
    }
  }

  const CampaignOptions& options_;
  EventStream& events_;
  FindingLedger ledger_;
  RuleSupply supply_;
  CoverageMap coverage_;
  FuzzContext context_;
  std::vector<std::string> apis_;
  std::atomic<bool> is_set_up_checked_ = false;
  std::atomic<bool> has_lost_coverage_ = false;
};

}  // namespace

void run_campaign(CampaignOptions options, Workspace& workspace, EventStream& events) {
  if (options.seconds && !options.only_learns) options.hunt.seed += workspace.total_calls();
  if (options.judges_recorded_calls) forget_callers(options.targets, workspace);
  Campaign(options, workspace, events).run();
}

}  // namespace tensorhound
