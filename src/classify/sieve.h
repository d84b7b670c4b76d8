// Drops calls that were meant to be valid and that a classifier expects to fail, for as long as
// that gives more valid calls a second. Some always pass, to keep the estimate true and to reach
// what the classifier has wrong.
#pragma once

#include <cstdint>
#include <vector>

#include "classify/training.h"

namespace tensorhound {

class Sieve {
 public:
  enum class Opinion : uint8_t { kNone, kValid, kInvalid };

  Opinion opinion_of(const Call& call, const std::vector<Classifier>& classifiers);
  bool drops(Opinion opinion);
  // Of a call that was meant to be valid, and ran.
  void learn(Opinion opinion, bool was_valid);
  // How long it takes to make a call, over how long it takes to run one.
  void set_making_cost(double ratio) { making_cost_ += 0.2 * (ratio - making_cost_); }

  // Whether so many of the calls fail that a classifier could help.
  bool wants_a_classifier() const;

 private:
  bool pays() const;

  Confusion seen_;
  uint64_t doubted_ = 0;
  uint64_t asked_ = 0;
  double making_cost_ = 0.25;
};

}  // namespace tensorhound
