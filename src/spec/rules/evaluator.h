#pragma once

#include <vector>

#include "ir/slot.h"
#include "spec/rules/compiled.h"

namespace tensorhound {

// NaN stands for "no value".
double evaluate(const CompiledRule& program, const Call& call);

inline bool is_broken(const CompiledRule& rule, const Call& call) {
  return evaluate(rule, call) == 0;
}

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

double evaluate(const CompiledRule& program, const Call& call, Trace& trace);

}  // namespace tensorhound
