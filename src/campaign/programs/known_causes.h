// The compiler's bugs that a run has met, so that it does not spend its time on them again.
#pragma once

#include <string>
#include <vector>

#include "store/finding.h"
#include "support/random.h"
#include "triage/bisection.h"

namespace tensorhound {

// It serves one thread.
class KnownCauses {
 public:
  void add(const Finding& finding);

  // Whether the suspect is one of them again. Where that has a cause, it must be cured without it.
  bool explain(const Suspect& suspect, const Bisection& bisection, Random& random);
  // The more often a program with the APIs of a known bug has failed, the likelier this is.
  bool avoid(const Program& program, Random& random);

 private:
  struct Known {
    std::vector<std::string> apis;  // sorted
    std::string part;
    std::string group;
    std::string error;    // masked, where the compiler raises
    double programs = 0;  // since then, with all its APIs
    double repeats = 0;
  };

  std::vector<Known> known_;
};

}  // namespace tensorhound
