// Keeps the search away from failures that are already known. A crash costs as much as a thousand
// calls, so once one recurs, the learner's own search finds what its calls have in common.
#pragma once

#include <map>

#include "rules/rule_set.h"
#include "support/random.h"

namespace tensorhound {

class Steering {
 public:
  // A few calls are let through anyway, since another bug may lie behind the same condition.
  bool should_skip(const Call& call);

  void add_survivor(const Call& call);
  // Failures with one key have one cause. Steering around it starts with its `patience`-th call.
  void add_failure(const Call& call, const std::string& key, size_t patience);

 private:
  struct Hazard {
    std::vector<Call> calls;
    std::vector<Rule> detours;
    size_t count = 0;
    size_t next_revision = 0;
  };
  struct Overload {
    SignaturePtr signature;
    std::vector<Call> survivors;  // a uniform sample
    size_t survivors_seen = 0;
    std::map<std::string, Hazard> hazards;
  };

  Overload& overload_of(const Call& call);
  static void revise(Hazard& hazard, const Overload& overload);

  std::vector<Overload> overloads_;
  Random random_{0};
  size_t calls_since_let_through_ = 0;
};

}  // namespace tensorhound
