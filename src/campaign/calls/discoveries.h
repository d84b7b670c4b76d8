// The calls of one API, in one turn, that reach code which the run had not reached.
#pragma once

#include <utility>

#include "campaign/subject.h"
#include "exec/coverage/coverage_map.h"
#include "exec/outcome.h"
#include "store/workspace.h"

namespace tensorhound {

class Discoveries {
 public:
  Discoveries(const Subject& subject, CoverageMap& map, Workspace& workspace)
      : subject_(subject), map_(map), workspace_(workspace) {}

  CoverageCount note(const Call& call, const Outcome& outcome);
  // For what ran in another way than as a plain call.
  CoverageCount count(const Outcome& outcome);
  // The calls since the last time. They go to the stored corpus too, with the next save().
  std::vector<Call> take() { return std::exchange(fresh_, {}); }
  void save();
  uint64_t places() const { return places_; }

  // What earlier turns and runs stored, as far as it fits today's signatures and limits.
  std::vector<Call> stored() const;

 private:
  const Subject& subject_;
  CoverageMap& map_;
  Workspace& workspace_;
  std::vector<Call> fresh_;
  std::vector<std::string> unsaved_;
  uint64_t places_ = 0;
};

}  // namespace tensorhound
