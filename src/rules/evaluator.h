#pragma once

#include <vector>

#include "call/slot.h"
#include "rules/program.h"

namespace tensorhound {

// NaN stands for "no value".
double evaluate(const Program& program, const Call& call);

inline bool is_broken(const Program& rule, const Call& call) { return evaluate(rule, call) == 0; }

// Why a rule has its value, for whoever wants to change that value.
struct Trace {
  struct Comparison {
    double left;
    double right;
  };
  // What the deciding parts read and compared. A remainder adds the nearest multiple as a goal.
  std::vector<Slot> reads;
  std::vector<Comparison> comparisons;
  // Loop rounds and operands that were passed over. It grows as a rule is mended part by part.
  int progress = 0;
};

double evaluate(const Program& program, const Call& call, Trace& trace);

}  // namespace tensorhound
