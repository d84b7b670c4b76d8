// Keeps the workspace's totals and timeline up with a run, so that even a killed one counts.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "campaign/tally.h"
#include "store/workspace.h"

namespace tensorhound {

class Recorder {
 public:
  explicit Recorder(Workspace& workspace) : workspace_(workspace) {}

  void hear(const Event& event);
  void save();

 private:
  Workspace& workspace_;
  Tally tally_;
  std::map<std::string, ApiTotal> added_;
  int64_t places_ = 0;
  Stopwatch since_saving_;
  Stopwatch since_start_;
};

}  // namespace tensorhound
