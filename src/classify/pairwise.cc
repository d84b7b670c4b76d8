#include "classify/pairwise.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "ir/slot.h"

namespace tensorhound {
namespace {

constexpr int kCandidates = 5;
constexpr int kMostBarrenRows = 20;
constexpr int kHashBits = 22;
constexpr size_t kMostSlots = 40;

double level_of(Slot slot, double value) {
  switch (slot.field) {
    case Field::kSize: return std::min(value, 5.0);
    case Field::kLow:
    case Field::kHigh: return std::clamp(std::floor(value), -1.0, 1.0);
    case Field::kNumber: return std::clamp(std::floor(value), -3.0, 5.0);
    default: return value;
  }
}

std::vector<uint32_t> pairs_in(const Call& call) {
  std::vector<uint64_t> levels;
  for (const Slot slot : slots_of(call)) {
    if (slot.item > 1 || slot.axis > 3 || levels.size() == kMostSlots) continue;
    const auto level = std::bit_cast<uint64_t>(level_of(slot, read_slot(call, slot)));
    levels.push_back(Random(Random(std::bit_cast<uint32_t>(slot)).next() ^ level).next());
  }
  std::vector<uint32_t> pairs;
  pairs.reserve(levels.size() * levels.size() / 2);
  for (size_t second = 0; second < levels.size(); ++second) {
    for (size_t first = 0; first < second; ++first)
      pairs.push_back(static_cast<uint32_t>((levels[first] + levels[second]) >> (64 - kHashBits)));
  }
  return pairs;
}

}  // namespace

Call PairwiseCalls::next() {
  if (is_covered_.empty() || barren_rows_ == kMostBarrenRows) {
    is_covered_.assign(size_t{1} << kHashBits, false);
    barren_rows_ = 0;
  }
  Call best;
  std::vector<uint32_t> best_pairs;
  double best_share = -1;
  for (int candidate = 0; candidate < kCandidates; ++candidate) {
    Call call = drawer_.call(signature_);
    std::vector<uint32_t> pairs = pairs_in(call);
    // By share, or the calls with the most slots would always win.
    const double share = static_cast<double>(std::ranges::count_if(
                             pairs, [&](uint32_t pair) { return !is_covered_[pair]; })) /
                         static_cast<double>(pairs.size() + 1);
    if (share <= best_share) continue;
    best_share = share;
    best = std::move(call);
    best_pairs = std::move(pairs);
  }
  for (const uint32_t pair : best_pairs) is_covered_[pair] = true;
  barren_rows_ = best_share > 0 ? 0 : barren_rows_ + 1;
  return best;
}

}  // namespace tensorhound
