#include "localize/formula.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

double ratio(double above, double below) { return below > 0 ? above / below : 0; }

}  // namespace

double suspiciousness(Formula formula, const Counts& counts) {
  const auto [ef, nf, ep, np] = counts;
  switch (formula) {
    case Formula::kOchiai: return ratio(ef, std::sqrt((ef + nf) * (ef + ep)));
    case Formula::kOchiai2:
      return ratio(ef * np, std::sqrt((ef + ep) * (nf + np) * (ef + nf) * (ep + np)));
    case Formula::kTarantula:
      return ratio(ratio(ef, ef + nf), ratio(ef, ef + nf) + ratio(ep, ep + np));
    case Formula::kJaccard: return ratio(ef, ef + nf + ep);
    // Hamann runs from -1 to 1. The last two are unbounded, so their x becomes x / (1 + x).
    case Formula::kHamann: return ratio(ef + np, ef + nf + ep + np);
    case Formula::kDStar: return ratio(ef * ef, (ef * ef) + ep + nf);
    default: return ratio(ef, ef + std::min({ef, nf, ep}));
  }
}

}  // namespace tensorhound
