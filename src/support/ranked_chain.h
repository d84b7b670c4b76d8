// A Markov chain over some options that walks towards those with the better scores (Metropolis-
// Hastings, aiming at a geometric distribution over their ranks).
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/random.h"

namespace tensorhound {

class RankedChain {
 public:
  // Each rank down is `falloff` times as likely as the one above it.
  RankedChain(size_t options, double falloff, size_t start)
      : scores_(options), falloff_(falloff), current_(start) {}

  size_t next(Random& random) {
    for (;;) {
      const size_t proposed = random.below(scores_.size());
      if (random.chance(std::pow(falloff_, rank_of(proposed) - rank_of(current_))))
        return current_ = proposed;
    }
  }

  size_t current() const { return current_; }
  void score_current(double score) { scores_[current_] = score; }

 private:
  double rank_of(size_t option) const {
    return static_cast<double>(
        std::ranges::count_if(scores_, [&](double other) { return other > scores_[option]; }));
  }

  std::vector<double> scores_;
  double falloff_;
  size_t current_;
};

}  // namespace tensorhound
