// A whole run: targets to APIs, APIs to jobs. All that comes of it goes to the event stream.
#pragma once

#include "campaign/calls/api_fuzzer.h"
#include "campaign/calls/rule_supply.h"
#include "campaign/calls/targets.h"
#include "exec/executor.h"

namespace tensorhound {

struct CampaignOptions {
  std::vector<Target> targets;
  std::vector<Target> exclusions;
  WorkerOptions worker;
  SubjectOptions subject;
  LearningOptions learning;
  FuzzOptions hunt;
  Baseline baseline{};
  size_t jobs = 1;
  bool only_learns = false;
  // First each recorded call as it was made, and then the hunt.
  bool judges_recorded_calls = false;
  bool times_only_the_hunt = false;
  // Where it only learns: hears of each API that has got rules, in the job that has it.
  std::function<void(const Subject&, Executor&)> after_learning{};
  std::optional<TrainingOptions> classifier;  // where learning is to train one
  std::optional<double> seconds;
  std::optional<uint64_t> calls;            // over all APIs
  const std::atomic<bool>* stop = nullptr;  // the run ends once this is set
  // For the first job, where one worker serves many runs. It must have been made with `worker`.
  Executor* shared_worker = nullptr;
};

void run_campaign(CampaignOptions options, Workspace& workspace, EventStream& events);

}  // namespace tensorhound
