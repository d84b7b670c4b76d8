// The one seam between deciding and running. Whatever touches a library goes through it, so a test
// can put a C++ function behind it. An executor serves one thread.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "exec/outcome.h"
#include "exec/worker_options.h"
#include "ir/api_description.h"
#include "ir/case.h"
#include "support/deadline.h"

namespace tensorhound {

struct RunLimits {
  Deadline deadline{};
  double seconds_per_call = 1;
  // Returns after the first call that ends the process, so that the caller can react before it pays
  // for more.
  bool stop_at_death = false;
  // Only whether the library accepts each call matters, which some can tell without making it.
  bool is_dry_run = false;
};

// One program, to be run once in each mode, on inputs of its own.
struct Observation {
  const Program* program;
  std::vector<Mode> modes;
};

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  // Makes calls of one API in order. Gives outcomes for as many, from the first, as the limits
  // allow. This is the fast path, for a crash needs no results.
  virtual std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) = 0;
  // Gives the outcomes of all modes in order, with their results. All modes have one host. Outcomes
  // are kNotRun after the deadline, and after a death in the same observation.
  virtual std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                           const ApiDescription& api, const RunLimits& limits) = 0;
  std::vector<Outcome> observe(const Program& program, std::span<const Mode> modes,
                               const ApiDescription& api, const RunLimits& limits) {
    const Observation only{&program, {modes.begin(), modes.end()}};
    return observe_all({&only, 1}, api, limits);
  }
  // Runs Python source in a new interpreter, as a user would but confined.
  virtual Outcome run_script(const std::string& source, const Deadline& deadline) = 0;
  // The same, but sooner: in a fork of an interpreter that has run only these imports.
  virtual Outcome run_script_after(const std::string& /*imports*/, const std::string& source,
                                   const Deadline& deadline) {
    return run_script(source, deadline);
  }
  // Runs scripts, or a test suite, with every breakpoint put back before each of at most `count`.
  // Gives what ended, and the worker's closing reply. Needs Covering::kOncePerChild or kOff.
  virtual std::pair<std::vector<Outcome>, nlohmann::json> trace(const std::string& request,
                                                                size_t count,
                                                                const RunLimits& limits) = 0;

  // Asks about the library. The reply has "error" where that failed.
  virtual nlohmann::json ask(const nlohmann::json& question) = 0;
  // For a question that runs code of the library: all the replies that came in time.
  virtual std::vector<nlohmann::json> gather(const nlohmann::json& question,
                                             const Deadline& deadline) = 0;

  // The next call runs in a process that no earlier call has touched.
  virtual void forget_state() = 0;
  // So that later processes find these modules imported.
  virtual void import_ahead(const std::vector<std::string>& modules) = 0;
  virtual WorkerStatus status() = 0;

  // What any call gets, however low a request's own limit is.
  virtual double least_seconds_per_call() const { return 0; }
  virtual const WorkerOptions& options() const = 0;
};

// The real one. Its process starts on first use.
std::unique_ptr<Executor> make_worker(WorkerOptions options);

inline Host host_of(std::span<const Observation> observations) {
  return observations.front().modes.front().host;
}

inline bool ended_the_process(const Outcome& outcome) {
  return outcome.status >= Status::kSignalled && outcome.status <= Status::kFlooded;
}

}  // namespace tensorhound
