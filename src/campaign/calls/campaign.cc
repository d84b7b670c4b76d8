#include "campaign/calls/campaign.h"

#include <fmt/format.h>
#include <cmath>

#include "campaign/calls/classifier_supply.h"
#include "campaign/calls/schedule.h"
#include "campaign/calls/set_up_check.h"
#include "campaign/calls/user_rules.h"
#include "campaign/jobs.h"
#include "exec/introspection.h"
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

class Campaign {
 public:
  Campaign(const CampaignOptions& options, Workspace& workspace, EventStream& events)
      : options_(options),
        events_(events),
        ledger_(workspace, events, options.baseline),
        supply_(options.learning, workspace, events),
        context_{options.hunt,
                 workspace,
                 ledger_,
                 coverage_,
                 events,
                 {Deadline(options.seconds.value_or(HUGE_VAL), options.stop),
                  Deadline(options.seconds.value_or(HUGE_VAL) + kGraceSeconds, options.stop)}} {}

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
    events_.emit(RunEnded{coverage_});
  }

 private:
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
        const std::string& api = apis_[turn->api];
        leave_untested({.api = api,
                        .reason = reason.what(),
                        .is_own_code = origin_of(worker, api).is_own_code});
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
    const auto shared =
        std::make_shared<Subject>(make_subject(worker, apis_[turn.api], options_.subject));
    Subject& subject = *shared;
    if (!options_.only_learns && !is_set_up_checked_.exchange(true))
      check_set_up(subject.description, options_.hunt.oracles, worker);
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
    if (options_.only_learns) return;
    const double share =
        turn.lane == 0 && apis_.size() > options_.jobs && !options_.hunt.stops_when_swept
            ? kFirstTurnShare
            : 1;
    schedule.report_yield(
        turn.api, hunt.fuzz(turn.lane, turn.deadline.within(share * turn.deadline.seconds_left()),
                            calls_for(turn.api)));
  }

  std::optional<uint64_t> calls_for(size_t api) const {
    if (!options_.calls) return std::nullopt;
    return (*options_.calls / apis_.size()) + (api < *options_.calls % apis_.size() ? 1 : 0);
  }

  void leave_untested(const ApiSkipped& skipped) {
    events_.emit(skipped);
    if (!options_.only_learns) keep_findings_of(skipped.api);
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
  Campaign(options, workspace, events).run();
}

}  // namespace tensorhound
