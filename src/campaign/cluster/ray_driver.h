// The process that talks to Ray: python/tensorhound/ray_driver.py. It runs no fuzzed code, and
// needs the network, so it is not jailed.
//
// Both sides write JSON lines to a socket. The driver first gives {"cores"} or {"error"}, after
// {"waits_for"} if no node has the accelerator yet. The engine then sends a list of tasks, and the
// driver gives one result for each as it ends, with the task's workspace brought up to date, and
// then {"cores"} again. Until then it keeps a recent copy in that workspace. Ray places the tasks,
// and runs them again when a node is lost.
#pragma once

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "exec/jailed_process.h"

namespace tensorhound {

class RayDriver {
 public:
  // Throws UserError where Ray or the cluster cannot be reached.
  // With an `accelerator`, such as "GPU", each task gets one, and only the cores that can have one
  // are counted.
  RayDriver(const std::filesystem::path& python, const std::string& address,
            const std::string& accelerator);
  RayDriver(const RayDriver&) = delete;
  RayDriver& operator=(const RayDriver&) = delete;
  ~RayDriver() { stop(); }

  size_t cores() const { return cores_; }
  // After the last result of each list of tasks.
  void count_cores();
  void submit(const nlohmann::json& tasks);
  // Throws Interrupted on Ctrl-C.
  nlohmann::json next_reply(double seconds = HUGE_VAL);
  // Ray then ends the tasks.
  void stop();

 private:
  Descriptor socket_;
  pid_t process_ = 0;
  std::string address_;
  std::string unread_;
  size_t cores_ = 0;
};

}  // namespace tensorhound
