// Spreads a command over a cluster. Each task is tensorhound itself, on one core, with a share of
// the subjects and a workspace that holds what is known of them. A long run goes in waves, so that
// a lost node costs little, and each wave starts from what all tasks have found.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "campaign/cluster/ray_driver.h"
#include "store/workspace.h"

namespace tensorhound {

struct ClusterJob {
  std::vector<std::string> arguments;  // the command and its flags
  std::vector<std::string> subjects;
  std::optional<double> seconds;
  std::optional<uint64_t> calls;
  bool fills_time;  // spare cores and later waves take the same subjects with other seeds
  uint64_t seed;
  bool divides_subjects = true;  // else every task gets them all, and there may be none
  std::string llm_key{};
  std::string python{};  // for the nodes that have it, where no flag names one
};

struct ClusterResult {
  std::vector<nlohmann::json> documents;  // one for each task that ran
  // A node may have another release of the library, so its word is no proof of a fix.
  std::map<std::string, Finding> called_fixed{};  // by fingerprint
  std::vector<std::string> failures;
  double merge_seconds = 0;
  size_t most_cores = 0;
};

// Merges each task's workspace as it ends. Ctrl-C keeps what has been merged.
ClusterResult run_on_cluster(const ClusterJob& job, RayDriver& driver, Workspace& workspace);

}  // namespace tensorhound
