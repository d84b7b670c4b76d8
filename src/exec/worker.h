#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "exec/executor.h"
#include "exec/protocol.h"
#include "exec/script_host.h"

namespace tensorhound {

// Runs calls in the library's interpreter, as exec/protocol.h describes. It starts on first use,
// and starts again if fuzzed code kills it.
class Worker : public Executor {
 public:
  explicit Worker(WorkerOptions options);
  ~Worker() override;

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override;
  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& api, const RunLimits& limits) override;
  Outcome run_script(const std::string& source, const Deadline& deadline) override;
  Outcome run_script_after(const std::string& imports, const std::string& source,
                           const Deadline& deadline) override;
  std::pair<std::vector<Outcome>, nlohmann::json> trace(const std::string& request, size_t count,
                                                        const RunLimits& limits) override;
  nlohmann::json ask(const nlohmann::json& question) override;
  std::vector<nlohmann::json> gather(const nlohmann::json& question,
                                     const Deadline& deadline) override;
  void forget_state() override;
  void import_ahead(const std::vector<std::string>& modules) override;
  WorkerStatus status() override;
  const WorkerOptions& options() const override { return options_; }

  // What questions have reached since the last call or reading.
  std::vector<Place> read_coverage();

 private:
  struct Parent;

  Parent& parent();
  // Has the child serve the request in shared memory. Gives an outcome if the child did not
  // survive.
  std::optional<Outcome> serve_request(const RunLimits& limits);
  // Has the child serve `count` calls, and appends the outcomes of those that ended. Gives a death
  // that came between calls.
  std::optional<Outcome> serve_calls(size_t count, const RunLimits& limits,
                                     std::vector<Outcome>& outcomes);
  Outcome await_end();
  Outcome stop_child(Status reason);
  JailedProcess::Options interpreter_for(const std::string& script) const;

  WorkerOptions options_;
  SharedMemory memory_;
  std::unique_ptr<Parent> parent_;
  std::optional<ScriptHost> scripts_;
  bool has_child_ = false;
  bool has_sanitizer_ = false;
  size_t calls_by_child_ = 0;
  std::map<size_t, double> long_calls_;  // of the last request, with their seconds
};

}  // namespace tensorhound
