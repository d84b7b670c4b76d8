#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "execute/executor.h"
#include "execute/protocol.h"

namespace tensorhound {

// A worker sets each to 1, since jobs are the unit of parallelism and pools do not fork.
inline constexpr std::array kThreadCountVariables = {"OMP_NUM_THREADS", "MKL_NUM_THREADS",
                                                     "OPENBLAS_NUM_THREADS"};

inline constexpr std::string_view kLostCoverageWarning =
    "the coverage log is full, so some of the code that ran is not counted; test fewer packages "
    "at a time";

enum class Covering : uint8_t {
  kOff,
  kOncePerWorker,  // each place is reported once, and then costs nothing
  kOncePerChild,
};

struct WorkerOptions {
  std::filesystem::path python;
  std::vector<std::string> imports{};         // must import
  std::vector<std::string> targets{};         // imported ahead of the first fork, where they exist
  uint64_t memory_bytes = uint64_t{1} << 30;  // for a child, beyond what the imports take
  bool watch_side_effects = true;
  Covering covering = Covering::kOff;
  std::string purpose{};  // "comparing" or "compiling" imports ahead what those need
  std::vector<std::string> environment{};  // NAME=VALUE
  bool uses_devices = false;
  std::vector<std::string> folders{};  // searched for modules, as the current one is
  // Where the user's checkout may be: a script's relative folders are looked for under each.
  std::vector<std::filesystem::path> roots{};
};

// The interpreter that a --python flag names, or the active one where that is empty.
std::filesystem::path find_interpreter(const std::string& flag,
                                       std::string_view flag_name = "--python");

// Runs calls in the library's interpreter, as execute/protocol.h describes. It starts on first use,
// and starts again if fuzzed code kills it.
class Worker : public Executor {
 public:
  explicit Worker(WorkerOptions options);
  ~Worker() override;

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override;
  std::vector<Outcome> observe(const Probe& probe, const RunLimits& limits) override;
  void forget_state() override;
  Outcome run_script(const std::string& source, const Deadline& deadline) override;

  // Asks a child about the library. The reply has "error" where that failed.
  nlohmann::json ask(const nlohmann::json& question);

  // For a question that runs code of the library: all that the child replied in time. The
  // child is then replaced.
  std::vector<nlohmann::json> gather(const nlohmann::json& question, const Deadline& deadline);
  // Runs scripts, or a test suite, with every breakpoint put back before each of at most `count`.
  // Gives what ended, and the child's closing reply. Needs Covering::kOncePerChild or kOff.
  std::pair<std::vector<Outcome>, nlohmann::json> trace(const std::string& request, size_t count,
                                                        const RunLimits& limits);
  // So that later children find these modules imported.
  void import_ahead(const std::vector<std::string>& modules);
  // What questions have reached since the last call or reading.
  std::vector<Place> read_coverage();
  // Why there is no native coverage, although it was asked for; else empty.
  std::string coverage_problem();
  // Whether some of what ran has gone unreported, for want of room in the coverage log.
  bool has_lost_coverage() const { return memory_.has_lost_coverage(); }
  Confinement confinement();
  const WorkerOptions& options() const { return options_; }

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

  WorkerOptions options_;
  SharedMemory memory_;
  std::unique_ptr<Parent> parent_;
  bool has_child_ = false;
  bool has_sanitizer_ = false;
  size_t calls_by_child_ = 0;
};

}  // namespace tensorhound
