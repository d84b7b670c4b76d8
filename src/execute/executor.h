// The one seam between deciding and running. Every search loop sees only this, so a test can put a
// scripted fake behind it. An executor serves one thread.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "call/call.h"
#include "execute/outcome.h"
#include "support/deadline.h"

namespace tensorhound {

struct RunLimits {
  Deadline deadline{};
  double seconds_per_call = 1;
  // Returns after the first call that ends the process, so that the caller can react before it pays
  // for more.
  bool stop_at_death = false;
};

// One call, to be made in several ways. Each way gets inputs of its own.
struct Probe {
  std::string library;
  std::string setup;        // Python that imports what the rest names
  std::string definitions;  // Python that defines `call`, a function of the inputs
  std::vector<Tensor> inputs;
  std::vector<std::string> ways{};  // Python expressions, such as in_float64(call)
};

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  // Runs calls of one API in order. Gives outcomes for as many, from the first, as the limits
  // allow.
  virtual std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) = 0;

  // An outcome with results for each way. Those after a death or the deadline are kNotRun.
  virtual std::vector<Outcome> observe(const Probe& probe, const RunLimits& limits) = 0;
  // The next call runs in a process that no earlier call has touched.
  virtual void forget_state() = 0;

  // Runs Python source in a new interpreter, as a user would but confined.
  virtual Outcome run_script(const std::string& source, const Deadline& deadline) = 0;
};

inline bool ended_the_process(const Outcome& outcome) {
  return outcome.status >= Status::kSignalled && outcome.status <= Status::kFlooded;
}

}  // namespace tensorhound
