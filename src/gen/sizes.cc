#include "gen/sizes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace tensorhound {
namespace {

constexpr std::array<int64_t, 17> kThresholds = {
    8,    16,   32,      64,      128,     256,     512,     1024,   2048,
    4096, 8192, 1 << 14, 1 << 15, 1 << 16, 1 << 18, 1 << 20, 1 << 24};
constexpr int kTries = 4;
constexpr double kMostListedElements = 256;
// Elements whose order matters cannot repeat.
constexpr double kMostOrderedElements = 4096;
// Primes, so that no block or row has the same elements as the next.
constexpr uint32_t kPeriod = 61;
constexpr uint32_t kPeriodOfSpikes = 251;

bool must_keep_its_order(const Tensor& tensor) {
  return tensor.fill == Fill::kSorted || tensor.fill == Fill::kDefinite ||
         (tensor.fill == Fill::kDistinct && traits(tensor.dtype).holds_whole_numbers());
}

// The sizes of axes first. Gives how many those are.
size_t find_sizes(Call& call, std::vector<int64_t*>& sizes) {
  for_each_tensor(call, [&](Tensor& tensor) {
    for (int64_t& size : tensor.shape) sizes.push_back(&size);
  });
  const size_t axes = sizes.size();
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      if (leaf.kind == Kind::kInt) sizes.push_back(&leaf.integer);
    });
  }
  return axes;
}

}  // namespace

int64_t telling_length(int64_t least, int64_t most, Random& random) {
  std::array<double, kThresholds.size()> weights{};
  std::ranges::transform(kThresholds, weights.begin(), [&](int64_t threshold) {
    return threshold < least || threshold > most
               ? 0
               : std::pow(1 + (static_cast<double>(threshold) / 16384), -0.6);
  });
  const int64_t threshold = kThresholds[random.weighted(weights)];
  const int64_t past =
      random.pick(std::array{int64_t{-1}, int64_t{0}, int64_t{1}, random.between(2, 9),
                             random.between(2, threshold), random.between(2, threshold)});
  return std::min(most, threshold + past);
}

std::optional<Call> with_long_axis(const Call& call, int64_t length, double most_elements,
                                   const RuleSet* rules, Random& random) {
  for (int attempt = 0; attempt < kTries; ++attempt) {
    Call longer = call;
    std::vector<int64_t*> sizes;
    const size_t axes = find_sizes(longer, sizes);
    if (axes == 0) return std::nullopt;
    int64_t* chosen = sizes[random.below(axes)];
    const int64_t old_size = *chosen;
    const double share = rules == nullptr ? 1 : random.pick(std::array{0., 0.5, 1.});
    for (int64_t* size : sizes) {
      if (size == chosen || (*size == old_size && random.chance(share))) *size = length;
    }
    bool fits = true;
    for_each_tensor(longer, [&](const Tensor& tensor) {
      const bool can_repeat = !must_keep_its_order(tensor) && !tensor.is_sparse();
      fits &= tensor.shape.elements() > 0 &&
              tensor.shape.elements() <=
                  (can_repeat ? most_elements : std::min(most_elements, kMostOrderedElements));
    });
    if (fits && (rules == nullptr || rules->prefers(longer))) return longer;
  }
  return std::nullopt;
}

void make_periodic(Call& call) {
  for_each_tensor(call, [](Tensor& tensor) {
    const bool repeats = tensor.shape.elements() >
                         (must_keep_its_order(tensor) ? kMostOrderedElements : kMostListedElements);
    tensor.period = !repeats ? 0 : tensor.grid == Grid::kSpikes ? kPeriodOfSpikes : kPeriod;
  });
}

}  // namespace tensorhound
