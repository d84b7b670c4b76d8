// Keeps the search away from failures that are already known. A crash costs as much as a thousand
// calls, so once one recurs, the learner's own search finds what its calls have in common.
//
// Some calls that match are let through, more of them while they pass and fewer while they fail.
// Those that pass narrow the condition, and may reach another bug behind it.
#pragma once

#include <map>

#include "spec/rules/rule_set.h"
#include "support/random.h"

namespace tensorhound {

// What a failure costs. The dearer it is, the sooner and the more firmly it is steered around.
enum class Expense : uint8_t { kException, kSlowCall, kProcess, kTimeout };

class Steering {
 public:
  bool should_skip(const Call& call);

  void add_survivor(const Call& call);
  // Failures with one key have one cause.
  void add_failure(const Call& call, const std::string& key, Expense expense);

 private:
  // A uniform sample of the calls added.
  struct Sample {
    std::vector<Call> calls;
    size_t seen = 0;

    void add(const Call& call, size_t capacity, Random& random);
  };
  struct Hazard {
    Expense expense = Expense::kException;
    Sample failures;
    Sample exceptions;  // matched a detour, and passed
    std::vector<Rule> detours;
    size_t misses = 0;  // failures that no detour foresaw
    size_t next_revision = 0;
    double gap = 1;  // between calls let through, in units that depend on the expense
    size_t last_let_through = 0;
  };
  struct Overload {
    SignaturePtr signature;
    Sample survivors{};
    std::map<std::string, Hazard> hazards{};
  };

  Overload& overload_of(const Call& call);
  static void revise(Hazard& hazard, const Overload& overload);

  std::vector<Overload> overloads_;
  Random random_{0};
  size_t calls_ = 0;
};

}  // namespace tensorhound
