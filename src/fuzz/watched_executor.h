// The executor that learning and fuzzing run through. It reports every failure that passes by, and
// leaves out calls that would only repeat a known one; those come back as Status::kNotRun.
// It throws Untestable if the API turns out to reach beyond its arguments.
#pragma once

#include "fuzz/discoveries.h"
#include "fuzz/investigator.h"
#include "fuzz/steering.h"

namespace tensorhound {

class WatchedExecutor : public Executor {
 public:
  // With `minds_the_clock` it also steers around slow calls, at the price of repeatability.
  WatchedExecutor(const ApiDescription& api, Executor& inner, Investigator& investigator,
                  Discoveries& discoveries, Steering& steering, EventStream& events,
                  bool minds_the_clock)
      : api_(api),
        inner_(inner),
        investigator_(investigator),
        discoveries_(discoveries),
        steering_(steering),
        events_(events),
        minds_the_clock_(minds_the_clock) {}

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override {
    return run(calls, {}, limits);
  }
  std::vector<Outcome> run(std::span<const Call> calls, std::span<const Intent> intents,
                           const RunLimits& limits);

  std::vector<Outcome> observe(const Probe& probe, const RunLimits& limits) override;
  void forget_state() override { inner_.forget_state(); }
  Outcome run_script(const std::string& source, const Deadline& deadline) override {
    return inner_.run_script(source, deadline);
  }

  bool has_seen_a_return() const { return slow_returns_ + quick_returns_ > 0; }

  void forget_failures() { steering_ = {}; }

  // Time that went into something else is not charged to the next batch.
  void restart_clock() { since_last_batch_ = {}; }

 private:
  bool is_unusually_slow(const Outcome& outcome);
  void react(std::span<const Call> history, const Outcome& outcome, const RunLimits& limits);

  const ApiDescription& api_;
  Executor& inner_;
  Investigator& investigator_;
  Discoveries& discoveries_;
  Steering& steering_;
  EventStream& events_;
  bool minds_the_clock_;
  Stopwatch since_last_batch_;
  size_t slow_returns_ = 0;
  size_t quick_returns_ = 0;
  bool has_warned_ = false;
};

}  // namespace tensorhound
