// The suspiciousness formulas of spectrum-based fault localisation.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tensorhound {

enum class Formula : uint8_t { kOchiai, kOchiai2, kTarantula, kDStar, kJaccard, kHamann, kOverlap };
inline constexpr std::array<std::string_view, 7> kFormulaNames = {
    "ochiai", "ochiai2", "tarantula", "dstar", "jaccard", "hamann", "overlap"};

// Of tests that do, and do not, run an element. They are sums of weights.
struct Counts {
  double failing_with = 0;
  double failing_without = 0;
  double passing_with = 0;
  double passing_without = 0;
};

// From 0 to 1, in the order of the published formula; its infinity is 1.
double suspiciousness(Formula formula, const Counts& counts);

}  // namespace tensorhound
