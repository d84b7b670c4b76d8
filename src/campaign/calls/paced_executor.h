// Gives the calls of a slow API the time that they need. A user's kernel may compile for a minute
// in its first call, and again in each new process.
#pragma once

#include "campaign/events.h"
#include "exec/forwarding_executor.h"

namespace tensorhound {

// What a job has seen of one API's speed.
struct Pace {
  bool has_returned = false;  // from an ordinary call
  size_t early_timeouts = 0;  // before that
  double longest_seconds = 0;
  // Without the longest calls.
  double seconds = 0;
  double calls = 0;
  double accepted = 0;

  // Of an accepted call, if that is far more than a library's operator takes; else 0.
  double slow_seconds() const;
};

struct PaceOptions {
  bool adapts = false;
  double fixed_seconds = 0;    // the user's limit for a call, in place of adapting
  Deadline end{};              // a first call may go on to here, whatever the request's deadline is
  double compile_seconds = 0;  // for any call, since each may have to compile first
};

class PacedExecutor : public ForwardingExecutor {
 public:
  PacedExecutor(Executor& inner, Pace& pace, const PaceOptions& options, EventStream& events)
      : ForwardingExecutor(inner), pace_(pace), options_(options), events_(events) {}

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override;
  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& api, const RunLimits& limits) override;
  // Keeps the process if starting the API again would take long. A finding's script still gets a
  // new one.
  void forget_state() override;
  double least_seconds_per_call() const override;

 private:
  RunLimits patient(RunLimits limits) const;
  std::vector<Outcome> run_and_measure(std::span<const Call> calls, const RunLimits& limits);
  std::vector<Outcome> run_first_calls(std::span<const Call> calls, RunLimits limits);

  Pace& pace_;
  PaceOptions options_;
  EventStream& events_;
};

}  // namespace tensorhound
