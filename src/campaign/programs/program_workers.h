// The two workers of a job. Eager runs have their own, since they often crash, and a compiler takes
// seconds to warm up again.
#pragma once

#include <memory>
#include <utility>

#include "exec/coverage/coverage_map.h"
#include "exec/forwarding_executor.h"

namespace tensorhound {

class ProgramWorkers : public ForwardingExecutor {
 public:
  // What the compiler's worker reaches goes to the map.
  ProgramWorkers(Executor& eager, WorkerOptions compiling, CoverageMap& map)
      : ForwardingExecutor(eager), compiler_(make_worker(std::move(compiling))), map_(map) {}

  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& api, const RunLimits& limits) override {
    if (host_of(observations) != Host::kCompiler)
      return inner().observe_all(observations, api, limits);
    std::vector<Outcome> outcomes = compiler_->observe_all(observations, api, limits);
    for (const Outcome& outcome : outcomes) discovered_ += map_.add(outcome.reached).places();
    return outcomes;
  }

  Executor& compiler() { return *compiler_; }
  // The places that the compiler has been the first to reach since the last time.
  uint64_t take_discovered() { return std::exchange(discovered_, 0); }

 private:
  std::unique_ptr<Executor> compiler_;
  CoverageMap& map_;
  uint64_t discovered_ = 0;
};

}  // namespace tensorhound
