// The compiler's bugs that a run has met, so that it does not spend its time on them again.
#pragma once

#include <string>
#include <vector>

#include "store/finding.h"
#include "store/needs.h"
#include "support/random.h"
#include "triage/bisection.h"

namespace tensorhound {

// It serves one thread.
class KnownCauses {
 public:
  void add(const Finding& finding);

  bool has_error(const Outcome& outcome) const;
  // Whether it has all the APIs of one of them.
  bool may_explain(const Program& program) const;
  // Whether the suspect is one of them again. Where that has a cause, it must be cured without it.
  bool explain(const Suspect& suspect, const Needs& given, const Bisection& bisection,
               Random& random) const;

 private:
  struct Known {
    std::vector<std::string> apis;  // sorted
    std::string stage;
    std::string part;
    std::string group;
    std::string error;  // masked, where the compiler raises
    Needs needs;
  };

  std::vector<Known> known_;
};

}  // namespace tensorhound
