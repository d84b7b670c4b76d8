#include "cli/run.h"

#include <nlohmann/json.hpp>

#include "campaign/calls/gaps.h"
#include "campaign/recorder.h"
#include "cli/exit_status.h"
#include "cli/progress.h"
#include "cli/trace_file.h"
#include "ir/call_json.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

void trace_calls(const std::string& path, EventStream& events) {
  const auto file = std::make_shared<TraceFile>(path);
  events.subscribe([=](const Event& event) {
    const auto* ran = std::get_if<CallsRan>(&event);
    if (ran == nullptr || ran->intents.empty()) return;
    for (size_t index = 0; index < ran->calls.size(); ++index) {
      ordered_json line = intended_call_to_json(ran->calls[index], ran->intents[index]);
      line["accepted"] = ran->outcomes[index].status == Status::kReturned;
      file->write(line);
    }
    file->flush();
  });
}

// A loss of digits is not, unless the user's own reference keeps them.
bool is_reason_to_stop(const Finding& finding, const Baseline& baseline, Tier fail_on) {
  return finding.state == FindingState::kConfirmed && !finding.is_unchecked &&
         !baseline.holds(finding) && tier_of(finding) <= fail_on &&
         (finding.severity != "imprecise" || finding.oracle == "reference");
}

}  // namespace

ordered_json intended_call_to_json(const Call& call, Intent intent) {
  ordered_json line = call_to_json(call);
  line["intent"] = kIntentNames[static_cast<size_t>(intent)];
  return line;
}

Run::Run(const Settings& settings, CampaignOptions options,
         const std::function<void(const Event&)>& listener)
    : workspace(settings.workspace) {
  if (!options.only_learns) begin_run(settings, workspace);
  EventStream events;
  if (listener) events.subscribe(listener);
  std::atomic<bool> stop = false;
  options.stop = &stop;
  events.subscribe([&](const Event& event) {
    const auto* updated = std::get_if<FindingUpdated>(&event);
    if (updated != nullptr && settings.fails_fast &&
        is_reason_to_stop(updated->finding, options.baseline, tier_to_fail_on(settings)))
      stop = true;
  });
  if (!settings.trace.empty()) trace_calls(settings.trace, events);
  Progress progress(
      options.only_learns || options.times_only_the_hunt ? std::nullopt : options.seconds,
      options.only_learns ? Progress::Of::kRules : Progress::Of::kCalls);
  events.subscribe([&](const Event& event) { progress.show(event); });
  Recorder recorder(workspace);
  if (!options.only_learns) events.subscribe([&](const Event& event) { recorder.hear(event); });
  run_campaign(options, workspace, events);
  if (!options.only_learns) recorder.save();
  tally = progress.finish();
  has_failed_fast = stop;
  if (options.only_learns && tally.apis().empty())
    conclude({.gaps = gaps_in(tally, options.targets, {}, earlier), .has_tested_nothing = true});
}

Results Run::results(const CampaignOptions& options, const std::function<void(Results&)>& amend) {
  Results results =
      results_of(tally, gaps_in(tally, options.targets, options.hunt.oracles, earlier));
  results.has_tested_nothing = has_tested_nothing(tally);
  if (amend) amend(results);
  workspace.replace_gaps(
      [&](const std::string& target) {
        return target == kWholeFuzzRun || any_names(options.targets, target);
      },
      results.gaps);
  return results;
}

}  // namespace tensorhound
