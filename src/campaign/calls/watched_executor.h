// The executor that learning and fuzzing run through. It reports every failure that passes by, and
// leaves out calls that would only repeat a known one; those come back as Status::kNotRun.
// It throws Untestable if the API turns out to reach beyond its arguments.
#pragma once

#include "campaign/calls/discoveries.h"
#include "campaign/calls/failure_reporter.h"
#include "campaign/calls/steering.h"
#include "exec/forwarding_executor.h"

namespace tensorhound {

class WatchedExecutor : public ForwardingExecutor {
 public:
  // With `minds_the_clock` it also steers around slow calls, at the price of repeatability.
  WatchedExecutor(const ApiDescription& api, Executor& inner, FailureReporter& failures,
                  Discoveries& discoveries, Steering& steering, EventStream& events,
                  bool minds_the_clock)
      : ForwardingExecutor(inner),
        api_(api),
        failures_(failures),
        discoveries_(discoveries),
        steering_(steering),
        events_(events),
        minds_the_clock_(minds_the_clock) {}

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override {
    return run(calls, {}, limits);
  }
  std::vector<Outcome> run(std::span<const Call> calls, std::span<const Intent> intents,
                           const RunLimits& limits);

  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& api, const RunLimits& limits) override;

  bool has_seen_a_return() const { return slow_returns_ + quick_returns_ > 0; }

  void forget_failures() { steering_ = {}; }

  // Time that went into something else is not charged to the next batch.
  void restart_clock() { since_last_batch_ = {}; }

 private:
  bool is_unusually_slow(const Outcome& outcome);
  void react(std::span<const Call> history, const Outcome& outcome, const RunLimits& limits);

  const ApiDescription& api_;
  FailureReporter& failures_;
  Discoveries& discoveries_;
  Steering& steering_;
  EventStream& events_;
  bool minds_the_clock_;
  Stopwatch since_last_batch_;
  size_t slow_returns_ = 0;
  size_t quick_returns_ = 0;
  bool has_warned_ = false;
  bool has_met_confinement_ = false;
};

}  // namespace tensorhound
