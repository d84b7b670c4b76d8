// A whole run of `tensorhound models`: seeds to jobs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/models/model_fuzzer.h"
#include "exec/coverage/coverage_map.h"
#include "exec/executor.h"

namespace tensorhound::models {

struct ModelCampaignOptions {
  std::vector<std::string> models;  // built-in names or files; all that are built in, where empty
  int64_t size;
  WorkerOptions worker;
  ModelFuzzOptions hunt;
  size_t jobs;
  std::optional<double> seconds;
};

struct ModelCampaignResult {
  std::vector<ModelTally> models;
  std::vector<Place> reached;
};

ModelCampaignResult run_model_campaign(ModelCampaignOptions options, Workspace& workspace,
                                       EventStream& events);

}  // namespace tensorhound::models
