// Chooses calls for a check that can afford only a few. Most faults of a converter need one or two
// unusual arguments, so the best call has the most pairs of traits that no earlier one had.
#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/call.h"

namespace tensorhound {

class Variety {
 public:
  // Keeps an accepted call that has a pair of traits which no other had.
  void offer(const Call& call);
  const std::vector<Call>& kept() const { return kept_; }

  // The index of the best one, whose traits then count as tried. There must be a candidate.
  size_t choose(std::span<const Call> candidates);
  void note(const Call& call, bool has_agreed);
  // From 0 to 1. A call that raises spoils its whole pack, and most often for a known reason.
  double risk_of(const Call& call) const;

 private:
  struct Outcomes {
    double runs = 0;
    double failures = 0;
  };

  double novelty_of(const Call& call) const;

  std::vector<Call> kept_;
  std::unordered_set<uint64_t> offered_;             // pairs of traits
  std::unordered_map<uint64_t, double> tries_;       // by pair of traits
  std::unordered_map<uint64_t, Outcomes> outcomes_;  // by trait
};

}  // namespace tensorhound
