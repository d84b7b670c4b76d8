// The sweep of programs. A variant of a program has the same calls, on another dtype or with one
// long axis. Those that its chains of calls have had the least are drawn the most.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "gen/programs/draft.h"

namespace tensorhound {

// A dtype, and an index into kLengthClasses.
using ProgramCell = std::pair<DType, size_t>;

// Of the dtypes and the classes of length that variants have within these limits.
std::vector<ProgramCell> cells_of_programs(const ValueLimits& limits);
// By API, those of its first operands.
std::map<std::string, std::set<ProgramCell>> cells_in(const Program& program);

class ProgramSweep {
 public:
  // The tracer must outlive it. The limit on elements is that of a long tensor.
  ProgramSweep(const Tracer& tracer, const ValueLimits& limits, bool is_for_a_converter,
               uint64_t seed)
      : tracer_(tracer),
        is_for_a_converter_(is_for_a_converter),
        drawer_(seed, limits),
        cells_(cells_of_programs(limits)) {}

  // Nothing if a few tries gave none that runs.
  std::optional<Program> of(const Program& parent);

 private:
  ProgramCell least_tried_by(const Program& parent);
  bool stretch(Program& program, size_t length_class);

  const Tracer& tracer_;
  bool is_for_a_converter_;
  Drawer drawer_;
  std::vector<ProgramCell> cells_;
  std::map<std::string, std::map<ProgramCell, double>> tries_;  // by chain
};

}  // namespace tensorhound
