#include "cli/since.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "campaign/calls/gaps.h"
#include "exec/coverage/symbols.h"
#include "exec/introspection.h"
#include "localize/suspects.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/identity.h"
#include "triage/replay.h"

namespace tensorhound {
namespace {

// With less, an API's turn would go to learning its rules.
constexpr double kSecondsOfAPickedApi = 6;
constexpr double kShareOfChoosing = 0.35;
constexpr double kSecondsOfChoosingWithoutATime = 20;
constexpr double kSecondsToLearnForChoosing = 3;
// A worker follows the lines of only the first few calls of a batch.
constexpr size_t kCallsOfAProbe = 4;
constexpr int kBatchesOfAProbe = 12;
// One that comes and goes must not pass for new.
constexpr int kTriesOnTheBase = 3;

std::vector<Target> implied_targets(const std::vector<std::string>& apis) {
  std::vector<Target> targets;
  targets.reserve(apis.size());
  for (const std::string& api : apis) targets.push_back({api, true, true});
  return targets;
}

std::unique_ptr<Executor> worker_for_questions(WorkerOptions options,
                                               const std::vector<Target>& targets) {
  options.covering = Covering::kOff;
  for (const Target& target : targets) options.targets.push_back(target.fixed_prefix());
  return make_worker(options);
}

// Where their module is private, or a function has taken its name, a package above exports them.
std::vector<std::string> public_apis_for(std::set<std::string> names, std::string module,
                                         Executor& worker) {
  std::erase_if(names, [](const std::string& name) { return name.starts_with('_'); });
  std::vector<std::string> apis;
  for (; !names.empty() && !module.empty();
       module.resize(contains(module, ".") ? module.rfind('.') : 0)) {
    if (contains(module, "._")) continue;
    const nlohmann::json found = worker.ask({{"survey", module}});
    if (found.value("name", "") != module || found.at("is_api")) continue;
    for (const std::string member : found.at("apis")) {
      if (names.contains(split(member, '.').front()))
        apis.push_back(fmt::format("{}.{}", module, member));
    }
    for (const std::string member : found.at("members")) names.erase(member);
  }
  return apis;
}

}  // namespace

Since::Since(const Settings& settings, CampaignOptions& options)
    : tested_(worker_for_questions(options.worker, options.targets)),
      base_(settings.since, options.targets, *tested_, options.hunt.oracles.against) {
  const Stopwatch clock;
  if (!base_.install().empty())
    base_worker_ = make_worker(base_.install().in_place_of(tested_->options()));
  try_imports(options);
  pick(settings, options);
  if (Deadline::interrupted()) throw Interrupted();
  if (options.seconds)
    *options.seconds -= std::min(clock.seconds(), kShareOfChoosing * *options.seconds);
  options.targets = implied_targets(picked_);
  OracleOptions& oracles = options.hunt.oracles;
  oracles.against = base_.install();
  oracles.is_against_a_base = true;
  if (base_worker_ && !oracles.includes("version")) oracles.chosen.emplace_back("version");
}

// Such a module offers no API, so nothing else would tell of it.
void Since::try_imports(const CampaignOptions& options) {
  const auto error_in = [](Executor& worker, const std::string& name) {
    return worker.ask({{"survey", name}}).value("error", "");
  };
  for (const auto& [name, module] : base_.modules()) {
    const bool is_edited = change_.files().contains(module.file);
    const auto uses_the_change = [&, &owner = name](const std::string& member) {
      return change_.distance_of(fmt::format("{}.{}", owner, member)).has_value();
    };
    if (name.ends_with("__main__") || !any_names(options.targets, name) ||
        any_names(options.exclusions, name) ||
        (!base_.differs_in(module.file) && std::ranges::none_of(module.names, uses_the_change)))
      continue;
    const std::string error = error_in(*tested_, name);
    // An optional part of the package may lack its dependencies on both sides.
    if (error.empty() || (!is_edited && base_worker_ && !error_in(*base_worker_, name).empty()))
      continue;
    import_gaps_.push_back(
        {name, kMissingImport,
         fmt::format("it cannot be imported ({}). Mend it, or install what it needs",
                     printable(error, 300)),
         kBecauseOwnCode});
  }
}

// A package that is named stands for its modules too, since a change may lie in any of them.
std::vector<std::string> Since::candidates(const CampaignOptions& options) {
  std::vector<Target> lenient = options.targets;
  for (Target& target : lenient)
    target.is_from_list |= !survey(*tested_, target.fixed_prefix()).is_missing;
  EventStream unheard;
  std::vector<std::string> apis = expand_targets(lenient, *tested_, unheard, options.exclusions);
  std::set<std::string, std::less<>> exported;
  for (const std::string& api : apis) exported.emplace(last_component(api));
  for (const auto& [module, defined] : base_.modules()) {
    std::set<std::string> wanted;
    for (const std::string& name : defined.names) {
      if (!exported.contains(name) && change_.distance_of(fmt::format("{}.{}", module, name)))
        wanted.insert(name);
    }
    for (std::string& api : public_apis_for(std::move(wanted), module, *tested_)) {
      if (any_names(options.targets, api) && !any_names(options.exclusions, api) &&
          std::ranges::count(apis, api) == 0)
        apis.push_back(std::move(api));
    }
  }
  return apis;
}

// Another module may have a function of the same name.
bool Since::has_changed_itself(const std::string& api) {
  if (change_.distance_of(api) != 0) return false;
  const std::string file = tested_->ask({{"file_of", api}}).value("file", "");
  return file.empty() || base_.differs_in(file);
}

bool Since::is_changed(const Place& place) const {
  const std::string& file = path_of(place.unit);
  if (place.is_python)
    return std::ranges::any_of(change_.functions(), [&](const SourceUnit& function) {
      return function.holds(file, place.offset);
    });
  if (base_.other_files().empty()) return false;
  const std::filesystem::path source = native_file_name(source_at(file, place.offset).file);
  return base_.other_files().contains(source.filename());
}

// In a workspace of its own, or the failures that learning meets would stay pending for APIs that
// are then not tested.
std::vector<std::string> Since::those_that_meet_it(const std::vector<std::string>& apis,
                                                   size_t most, const Settings& settings,
                                                   CampaignOptions options) {
  if (apis.empty() || most == 0) return {};
  fmt::print(stderr, "looking among {} for those that run the changed code\n",
             counted(apis.size(), "API"));
  std::mutex mutex;
  std::vector<std::string> meeting;
  std::atomic<bool> has_enough = false;
  options.targets = implied_targets(apis);
  options.only_learns = true;
  options.seconds =
      options.seconds ? kShareOfChoosing * *options.seconds : kSecondsOfChoosingWithoutATime;
  options.learning.seconds_per_api = kSecondsToLearnForChoosing;
  options.worker.covering = Covering::kOncePerChild;
  options.hunt.oracles.against = {};
  options.stop = &has_enough;
  options.after_learning = [&](const Subject& subject, Executor& worker) {
    CallMix mix(subject.rules, subject.declared, subject.limits, 0, options.hunt.seed);
    worker.forget_state();
    const Deadline deadline(kSecondsToLearnForChoosing);
    for (int left = kBatchesOfAProbe; left > 0 && mix.can_make_valid_calls(); --left) {
      std::vector<Call> calls(kCallsOfAProbe);
      std::ranges::generate(calls, [&] { return mix.next().call; });
      for (const Outcome& outcome : worker.run(calls, {deadline})) {
        if (std::ranges::none_of(outcome.reached, std::bind_front(&Since::is_changed, this)))
          continue;
        const std::scoped_lock lock(mutex);
        meeting.push_back(subject.description.name);
        has_enough = meeting.size() >= most;
        return;
      }
    }
  };
  const TemporaryFolder folder;
  Workspace scratch(folder.path());
  Workspace kept(settings.workspace);
  scratch.merge(kept, apis);
  EventStream unheard;
  run_campaign(options, scratch, unheard);
  if (!meeting.empty()) kept.merge(scratch, meeting);
  return meeting;
}

void Since::pick(const Settings& settings, const CampaignOptions& options) {
  const bool has_other_files = !base_.other_files().empty();
  if (change_.empty() && !has_other_files) return;
  std::vector<std::string> apis = candidates(options);
  std::ranges::copy_if(apis, std::inserter(edited_, edited_.end()),
                       std::bind_front(&Since::has_changed_itself, this));
  const auto distance_of = [&](const std::string& api) {
    return edited_.contains(api) ? 0 : std::max(change_.distance_of(api).value_or(SIZE_MAX), 1UL);
  };
  std::ranges::stable_sort(apis, {}, distance_of);
  const auto linked = std::ranges::upper_bound(apis, size_t{0}, {}, distance_of);
  const auto unlinked = std::ranges::lower_bound(apis, SIZE_MAX, {}, distance_of);
  picked_.assign(apis.begin(), linked);

  const size_t room =
      !options.seconds
          ? apis.size()
          : static_cast<size_t>(std::ceil(*options.seconds * static_cast<double>(options.jobs) /
                                          kSecondsOfAPickedApi));
  const bool do_all_fit = static_cast<size_t>(unlinked - apis.begin()) <= room;
  if (do_all_fit) picked_.assign(apis.begin(), unlinked);
  const bool do_names_tell =
      !has_other_files && std::ranges::all_of(change_.functions(), [&](const SourceUnit& function) {
        return std::ranges::any_of(
            apis, [&](const std::string& api) { return change_.leads_to(api, function); });
      });
  const std::vector<std::string> meeting =
      those_that_meet_it({do_all_fit ? unlinked : linked, do_names_tell ? unlinked : apis.end()},
                         room - std::min(room, picked_.size()), settings, options);
  picked_.insert(picked_.end(), meeting.begin(), meeting.end());

  // A few calls may have missed the option that leads there. Data and inlined code leave no trace.
  const auto end = has_other_files && meeting.empty() ? apis.end() : unlinked;
  for (const std::string& api : std::span(linked, end)) {
    if (std::ranges::count(picked_, api) == 0)
      (picked_.size() < room ? picked_ : left_out_).push_back(api);
  }
}

void Since::mark_old_findings(Results& results, Workspace& workspace) {
  // A device does not survive a fork.
  const bool may_fork = tested_->options().device.empty();
  for (std::vector<Finding>* list : {&results.findings, &results.pending}) {
    for (Finding& finding : *list) {
      if (!base_.has_package_of(finding.api, *tested_)) continue;
      const int tries = finding.oracle == "version" ? 1 : kTriesOnTheBase;
      for (int left = tries; left > 0 && !finding.is_in_base; --left)
        finding.is_in_base = shows_symptom(
            run_reproducer(finding, *base_worker_, {}, may_fork ? base_.imports() : ""),
            finding.symptom);
      if (finding.is_in_base) workspace.mark_as_in_base(finding.fingerprint);
    }
  }
}

void Since::settle_gaps(std::vector<Gap>& gaps, const Tally& tally,
                        std::span<const Place> reached) {
  const auto is_new = [&](const std::string& api) {
    return !base_.has_package_of(api, *tested_) || is_missing(api, *base_worker_);
  };
  std::erase_if(gaps, [&](const Gap& gap) {
    return gap.missing == "version" &&
           (gap.target == kWholeFuzzRun ? std::ranges::all_of(picked_, is_new)
                                        : is_new(gap.target));
  });
  // An API that only uses the changed code is one of several ways to test it.
  if (tally.total().comparisons.verdicts_by_oracle.contains("version")) {
    for (Gap& gap : gaps) {
      if (gap.target != kWholeFuzzRun && !edited_.contains(gap.target)) gap.counts.clear();
    }
  }
  const bool has_run_any = std::ranges::any_of(reached, std::bind_front(&Since::is_changed, this));
  for (const SourceUnit& function : change_.functions()) {
    const auto is_inside = [&](const Place& place) {
      return place.is_python && function.holds(path_of(place.unit), place.offset);
    };
    const auto leads_there = [&](const std::string& api) {
      return change_.leads_to(api, function);
    };
    if (std::ranges::any_of(picked_, leads_there) && std::ranges::none_of(reached, is_inside))
      gaps.push_back({function.function, kMissingChange,
                      "it has changed, and no call has run it. Give --examples that do",
                      has_run_any ? "" : kBecauseOwnCode});
  }
}

void Since::weigh(Results& results, const Tally& tally, std::span<const Place> reached,
                  Workspace& workspace) {
  mark_old_findings(results, workspace);
  settle_gaps(results.gaps, tally, reached);
  std::ranges::copy(import_gaps_, std::back_inserter(results.gaps));
}

nlohmann::ordered_json Since::to_json() const {
  std::vector<std::string> functions;
  for (const SourceUnit& function : change_.functions()) functions.push_back(function.function);
  return {{"commit", commit()},
          {"functions", functions},
          {"removed", change_.removed()},
          {"other_files", base_.other_files()},
          {"picked", picked_},
          {"left_out", left_out_}};
}

std::string Since::in_words() const {
  std::vector<std::string> changed(base_.other_files().begin(), base_.other_files().end());
  for (const SourceUnit& function : change_.functions()) changed.push_back(function.function);
  for (const std::string& function : change_.removed()) changed.push_back(function + " (removed)");
  if (changed.empty() && picked_.empty() && change_.files().empty())
    return fmt::format("No code of the targets has changed since {:.12}.\n", commit());
  std::string words =
      fmt::format("Changed since {:.12}: {}. ", commit(),
                  changed.empty() ? "no function" : printable(first_few(changed), 300));
  if (picked_.empty()) return words + "No target reaches that.\n";
  words += fmt::format("That touches {}.", first_few(picked_));
  if (!left_out_.empty())
    words += fmt::format(" More --time would add {}.", counted(left_out_.size(), "API"));
  return words + "\n";
}

}  // namespace tensorhound
