// A base for executors that change a little of what another one does.
#pragma once

#include <nlohmann/json.hpp>

#include "exec/executor.h"

namespace tensorhound {

class ForwardingExecutor : public Executor {
 public:
  explicit ForwardingExecutor(Executor& inner) : inner_(inner) {}

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override {
    return inner_.run(calls, limits);
  }
  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& api, const RunLimits& limits) override {
    return inner_.observe_all(observations, api, limits);
  }
  Outcome run_script(const std::string& source, const Deadline& deadline) override {
    return inner_.run_script(source, deadline);
  }
  Outcome run_script_after(const std::string& imports, const std::string& source,
                           const Deadline& deadline) override {
    return inner_.run_script_after(imports, source, deadline);
  }
  std::pair<std::vector<Outcome>, nlohmann::json> trace(const std::string& request, size_t count,
                                                        const RunLimits& limits) override {
    return inner_.trace(request, count, limits);
  }
  nlohmann::json ask(const nlohmann::json& question) override { return inner_.ask(question); }
  std::vector<nlohmann::json> gather(const nlohmann::json& question,
                                     const Deadline& deadline) override {
    return inner_.gather(question, deadline);
  }
  void forget_state() override { inner_.forget_state(); }
  void import_ahead(const std::vector<std::string>& modules) override {
    inner_.import_ahead(modules);
  }
  WorkerStatus status() override { return inner_.status(); }
  double least_seconds_per_call() const override { return inner_.least_seconds_per_call(); }
  const WorkerOptions& options() const override { return inner_.options(); }

 protected:
  Executor& inner() { return inner_; }

 private:
  Executor& inner_;
};

}  // namespace tensorhound
