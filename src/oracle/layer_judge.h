// Rounding or bug: judges each value of a user's own model by itself. Its budgets come from trusted
// runs in which every operator's result was moved by a rounding step.
#pragma once

#include <span>
#include <vector>

#include "exec/real_model.h"
#include "oracle/verdict.h"

namespace tensorhound {

struct JudgedValue {
  ModelValue value;
  Verdict verdict;
  double budgets = 0;          // its largest error
  bool overflows = false;      // the right number lies outside the tested dtype's range
  bool has_nan = false;        // on the trusted side
  std::string broken_limit{};  // as "its cosine is 0.9, and must be at least 0.99"
};

// The dtype whose rounding the mode may add.
DType precision_of(const AsIsMode& mode);

// Both sides have returned. With too few shaken runs, a failure may still be rounding.
std::vector<JudgedValue> judge_layers(const ModelRun& run, const SampledRuns& runs,
                                      std::span<const Outcome> shaken);

// Spoils the tested side of each value that has agreed, and judges it again. An agreement that
// survives has shown nothing, and becomes inconclusive.
void plant_canaries(const ModelRun& run, const SampledRuns& runs, std::span<const Outcome> shaken,
                    std::vector<JudgedValue>& judged);

}  // namespace tensorhound
