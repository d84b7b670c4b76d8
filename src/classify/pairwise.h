// Calls that form covering arrays: each pair of levels of any two slots occurs in some call.
//
// The array is built greedily, as in AETG: each row is the best of a few random candidates. Once
// those bring no new pair for a while, the next array begins.
#pragma once

#include <vector>

#include "gen/drawer.h"

namespace tensorhound {

class PairwiseCalls {
 public:
  PairwiseCalls(SignaturePtr signature, Drawer& drawer)
      : signature_(std::move(signature)), drawer_(drawer) {}

  Call next();

 private:
  SignaturePtr signature_;
  Drawer& drawer_;
  std::vector<bool> is_covered_;  // by a hash of the pair
  int barren_rows_ = 0;
};

}  // namespace tensorhound
