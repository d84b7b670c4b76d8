// Decides when a check gets a large call, and how large. Large calls get a fixed share of its time,
// and grow only as long as the API copes with them, since its cost may be cubic.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>

#include "oracle/check.h"

namespace tensorhound {

class SizeBudget {
 public:
  // Where the clock may not decide, sizes stay moderate and never adapt.
  SizeBudget(double most_elements, bool may_use_the_clock);

  // The length to give one axis of the next call; 0 to leave it as it is.
  int64_t next_length(const Check& check, Random& random);
  // Small while the check has had its share of large calls.
  double affordable_elements(const Check& check);
  // Of a tensor with such an axis.
  double most_elements(Sizes sizes, int64_t length) const;
  // Of any tensor.
  double reach_for(Sizes sizes) const;
  // For a slow API. Sizes grow again while it keeps up.
  void start_small();
  void charge(const Check& check, double elements, double seconds);
  // Of all the runs of one call.
  void note(double elements, double seconds, bool met_a_limit);
  // An interpreted kernel, or one with a loop in Python, pays for each row and not for each
  // element.
  void note_rows(double rows, double elements, double seconds_per_run);
  double most_rows(Random& random) const;
  // The weights of a layer may grow with the square of its width.
  void note_width(int64_t width, double seconds_per_run);
  int64_t most_width() const { return most_width_; }

 private:
  double limit_;
  bool adapts_;
  double reach_;
  double most_rows_ = HUGE_VAL;
  int64_t most_width_ = INT64_MAX;
  std::map<const Check*, double> credit_for_large_calls_;
};

}  // namespace tensorhound
