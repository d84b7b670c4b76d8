// Several calls as one program, so that they share one compile.
#pragma once

#include <span>
#include <vector>

#include "triage/examination.h"

namespace tensorhound {

class CallPack {
 public:
  // How many results the call gives alone tells which of the pack's results are its own.
  void add(const Program& call, const Outcome& alone);
  // Other values for a member. False, and no change, unless they give as many results.
  bool replace(size_t member, const Program& call, const Outcome& alone);

  // An outcome for each member; none if the pack as a whole has failed.
  std::vector<Outcome> run(const Mode& mode, const TestContext& context,
                           const RunLimits& limits) const;

 private:
  struct Member {
    Program program;
    size_t results;
  };

  std::vector<Member> members_;
};

}  // namespace tensorhound
