#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tensorhound {

// A worker sets each to 1, since jobs are the unit of parallelism and pools do not fork.
inline constexpr std::array kThreadCountVariables = {"OMP_NUM_THREADS", "MKL_NUM_THREADS",
                                                     "OPENBLAS_NUM_THREADS"};

inline constexpr std::string_view kLostCoverageWarning =
    "the coverage log is full, so some of the code that ran is not counted; test fewer packages "
    "at a time";

// A script that holds this may open the device files of GPUs.
inline constexpr std::string_view kDeviceComment = "# It needs a device.";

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
  // Of compilers. Before Python 3.12 this makes them five times as slow; from then on it is free.
  bool follows_lines = false;
  // "comparing", "checking", "compiling", "programs" or "localizing" prepares what those need.
  std::string purpose{};
  // What a worker that compiles, and the interpreter of scripts, import ahead if they can.
  std::vector<std::string> preloads{};
  bool is_for_inference = false;           // so no layer is left in training mode
  std::vector<std::string> environment{};  // NAME=VALUE
  std::string device{};                    // that it may use; empty for none
  bool has_inputs_on_device = false;       // and not only where a mode moves them there
  std::filesystem::path cache{};           // keeps what it writes to its home folder
  std::vector<std::string> writable{};     // beside its scratch folder
  std::vector<std::string> folders{};      // searched for modules, as the current one is
  // Where the user's checkout may be: a script's relative folders are looked for under each.
  std::vector<std::filesystem::path> roots{};
  std::string reference{};  // of the APIs that it describes, which may take other arrays
};

// Another copy of the code under test.
struct Install {
  std::filesystem::path python{};  // empty where there is none
  // Searched before all that the interpreter has.
  std::vector<std::filesystem::path> folders{};

  bool empty() const { return python.empty(); }
  WorkerOptions in_place_of(WorkerOptions own) const;
};

// The interpreter that a --python flag names, or the active one where that is empty.
std::filesystem::path find_interpreter(const std::string& flag,
                                       std::string_view flag_name = "--python");

struct Confinement {
  bool files = false;
  bool network = false;
  bool memory = false;
  bool signals = false;  // to processes outside
};

struct WorkerStatus {
  Confinement confinement{};
  std::string coverage_problem{};  // why there is no native coverage, although it was asked for
  bool has_lost_coverage = false;  // for want of room in the coverage log
};

}  // namespace tensorhound
