// Measures, by running, how far rounding may move each element of a case's results.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "oracle/facts.h"

namespace tensorhound {

struct Spread {
  // Where `want` is only an estimate: others that are as good, and a step to move each input by.
  std::vector<Mode> estimates{};
  double step = 0;
  // A result that moves by this share of its size has no digit to trust.
  double rough_share = 0.5;
  std::string_view reason = kIllConditioned;
  // The trusted mode computes the same whatever the dtype of its inputs.
  bool is_trusted_wide = false;
  // The user's, which says how ties are to be broken, unless a contract leaves that open.
  bool is_against_reference = false;
};

// The trusted mode in float64, or else as it is, if that does not run.
Mode truth_of(Facts& facts, const Spread& spread);

// This mode on inputs that have each moved by a rounding step of the dtype, up or down at random.
std::vector<Mode> nudges_of(const Mode& mode, const Facts& facts, DType dtype, double step = 0);

// Widens the budgets until no difference is left, or the evidence is spent. Gives a reason if they
// could not be measured.
std::optional<Inconclusive> measure_budgets(Facts& facts, const Spread& spread,
                                            Comparison& comparison);

}  // namespace tensorhound
