// Gets the verdicts on one run of a user's own model, and finds the layers at fault.
#pragma once

#include <vector>

#include "oracle/layer_judge.h"

namespace tensorhound {

struct ExaminedRun {
  ModelRun run;
  Outcome tested;                     // without results
  std::string problem{};              // why there are no verdicts
  std::vector<JudgedValue> values{};  // in the order in which they are computed
  // With a problem: the sides have differed, or the process has died, and nothing explains it.
  bool is_in_doubt = false;

  // An overflow in a layer counts only if asked for, since later layers may not mind it.
  std::vector<JudgedValue> failures(bool counts_overflow = false) const;
};

ExaminedRun examine_layers(RealModel& model, const ModelRun& run, const Deadline& deadline);

// A wrong value, and the run that shows it.
struct WrongLayer {
  ModelRun run;
  JudgedValue judged;
  size_t like_it = 0;  // the other wrong layers of its class
  // The key of the value around which to cut the layer out, if that is not the wrong one.
  std::string boundary{};
};

// The first of each class.
std::vector<WrongLayer> wrong_layers_in(const ExaminedRun& watched, bool counts_overflow = false);

// For a run that fails when nothing is watched. If watching cures it, this finds the first value
// that must be fused with the one before it.
std::vector<WrongLayer> wrong_layers_behind(const ExaminedRun& whole, const ExaminedRun& watched,
                                            RealModel& model, const Deadline& deadline);

}  // namespace tensorhound
