// Runs graphs in one framework, and holds the oracles that judge them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "call/description.h"
#include "execute/executor.h"
#include "models/program.h"
#include "oracle/comparison.h"

namespace tensorhound::models {

// The order of a run's results. The probes come last.
enum Reading : uint8_t {
  kSeconds,
  kBytes,
  kPeak,
  kOutputs,
  kLosses,
  kFirstGradients,
  kLastGradients,
  kProbes
};

// Where and how a graph runs.
struct Setting {
  Mode mode;
  std::string device = "cpu";
};

struct Launch {
  Setting setting;
  Version version = Version::kMutant;
  int steps = 3;
  int data = 0;   // seeds the leaves
  int nudge = 0;  // in rounding steps

  std::string expression() const;
};

enum class Symptom : uint8_t {
  kFailure,
  kBrokenRelation,
  kModesDiffer,
  kLeak,
  kHighPeak,
  kSlowness
};

struct Complaint {
  Symptom symptom;
  Launch launch;
  Outcome got;
  Launch reference{};
  Outcome want{};
  Difference difference{};
  double measured = 0;  // bytes or seconds
  double limit = 0;
};

class Rig {
 public:
  Rig(const Framework& framework, ApiDescription description, Executor& executor,
      const std::string& device);

  const Framework& framework() const { return framework_; }
  const ApiDescription& description() const { return description_; }
  const Setting& plain() const { return plain_; }
  Executor& executor() { return executor_; }

  Outcome run(const Graph& graph, const Launch& launch, const Deadline& deadline);

  // Measures a trivial model, which gives the limits on time and memory their scale. Returns that
  // run.
  Outcome calibrate();

  // Cheap signs, from runs that were made anyway. Either may be noise.
  std::optional<Symptom> screen_costs(const Graph& graph, const Outcome& run,
                                      const Outcome* parent) const;
  static bool look_alike(const Outcome& got, const Outcome& want);

  // Tests for one symptom with all the runs that it takes to tell it from noise.
  std::optional<Complaint> examine(const Graph& graph, Symptom symptom, const Setting& setting,
                                   int data, const Deadline& deadline);

 private:
  std::optional<Complaint> compare(const Graph& graph, Complaint complaint,
                                   const Deadline& deadline);
  double growth_allowed(const Graph& graph) const;
  double seconds_allowed(const Graph& graph, size_t from_round) const;

  const Framework& framework_;
  ApiDescription description_;
  Executor& executor_;
  Setting plain_;
  double seconds_per_node_ = 0;
  double idle_peak_ = 0;
  double idle_growth_ = 0;
};

}  // namespace tensorhound::models
