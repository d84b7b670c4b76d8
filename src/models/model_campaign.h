// A whole run of `tensorhound models`: seeds to jobs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coverage/coverage_map.h"
#include "execute/worker.h"
#include "models/model_hunt.h"

namespace tensorhound::models {

struct ModelCampaignOptions {
  std::vector<std::string> models;  // built-in names or files; all that are built in, where empty
  const Framework* framework;
  std::string device;
  int64_t size;
  WorkerOptions worker;
  ModelHuntOptions hunt;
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
