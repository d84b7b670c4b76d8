// The one source of randomness. The standard distributions differ between standard libraries, so
// they could not promise that a seed gives the same calls on every machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace tensorhound {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t mixed = (state_ += 0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  // In [0, count), for a count below 2^32.
  size_t below(size_t count) { return ((next() >> 32) * count) >> 32; }
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(below(static_cast<size_t>(high - low + 1)));
  }
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return unit() < probability; }

  template <typename Range>
  decltype(auto) pick(Range&& items) {
    return std::forward<Range>(items)[below(std::size(items))];
  }

  template <typename Item>
  void shuffle(std::vector<Item>& items) {
    for (size_t index = 0; index < items.size(); ++index)
      std::swap(items[index], items[below(index + 1)]);
  }

  // An index, drawn in proportion to its weight.
  template <typename Range>
  size_t weighted(const Range& weights) {
    double total = 0;
    for (const double weight : weights) total += weight;
    double point = unit() * total;
    size_t index = 0;
    while (index + 1 < std::size(weights) && (point -= weights[index]) >= 0) ++index;
    return index;
  }

 private:
  uint64_t state_;
};

}  // namespace tensorhound
