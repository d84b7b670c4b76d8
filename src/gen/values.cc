#include "gen/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

namespace tensorhound {
namespace {

constexpr double kLongestDense = 256;

using Range = std::pair<double, double>;

enum class Flavour : uint8_t { kAsTheyAre, kExact, kSpecial, kScaled, kNotFinite };

void make_exact(Tensor& tensor, Random& random) {
  std::tie(tensor.low, tensor.high) =
      random.pick(std::array<Range, 6>{{{-2, 2}, {-1, 1}, {0, 1}, {1, 1}, {1, 4}, {-8, 8}}});
  tensor.fill = Fill::kRandom;
  tensor.grid = Grid::kWhole;
  // Only so does a long sum stay within what 16 bits can count.
  const bool is_half = traits(tensor.dtype).mantissa_bits < traits(DType::kFloat32).mantissa_bits;
  if (tensor.shape.elements() <= kLongestDense || !random.chance(is_half ? 0.6 : 0.2)) return;
  tensor.grid = Grid::kSpikes;
  tensor.low = random.chance(0.8) ? -1 : 0;
  tensor.high = 1;
}

void make_special(Tensor& tensor, Random& random) {
  std::tie(tensor.low, tensor.high) = random.pick(std::array<Range, 13>{{{0, 0},
                                                                         {0, 2},
                                                                         {-2, 0},
                                                                         {1, 1},
                                                                         {0.25, 0.25},
                                                                         {-1, 1},
                                                                         {-2.5, 2.5},
                                                                         {1e-8, 1e-5},
                                                                         {-1e-3, 1e-3},
                                                                         {1000, 1001},
                                                                         {-100, 100},
                                                                         {-12, 12},
                                                                         {0.5, 1}}});
  tensor.fill =
      random.pick(std::array{Fill::kRandom, Fill::kRandom, Fill::kDistinct, Fill::kEdges});
}

// `share` runs from -1 to 1, over the exponents of the dtype's normal numbers.
void make_scaled(Tensor& tensor, double share, Random& random) {
  const double scale = std::pow(traits(tensor.dtype).highest / 8, share);
  std::tie(tensor.low, tensor.high) = random.pick(std::array<Range, 4>{
      {{-scale, scale}, {-scale, scale}, {scale / 2, scale}, {-scale, -scale / 2}}});
  tensor.fill = Fill::kDistinct;
}

}  // namespace

void vary_elements(Call& call, Random& random) {
  // Budgets grow with the size, so exact values see the most in a large call.
  const double exact = call.largest_tensor() > kLongestDense ? 65 : 22;
  const auto flavour = static_cast<Flavour>(random.weighted(std::array{25., exact, 25., 15., 13.}));
  // Exponentials leave the range at magnitudes that are still small.
  const double share = std::pow((2 * random.unit()) - 1, random.chance(0.5) ? 1 : 3);
  for_each_tensor(call, [&](Tensor& tensor) {
    tensor.seed = static_cast<uint32_t>(random.next());
    if (flavour == Flavour::kAsTheyAre || traits(tensor.dtype).holds_whole_numbers()) return;
    if (flavour == Flavour::kExact) {
      make_exact(tensor, random);
    } else if (random.chance(0.25)) {
      return;
    } else if (flavour == Flavour::kScaled) {
      make_scaled(tensor, share, random);
    } else {
      make_special(tensor, random);
      if (flavour == Flavour::kNotFinite) tensor.fill = Fill::kSomeNonFinite;
    }
    tensor.fit_to_dtype();
  });
}

void vary_scalars(Call& call, Random& random) {
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      if (leaf.kind != Kind::kFloat || !random.chance(0.3)) return;
      leaf.real =
          random.pick(std::array{0., 1., 1., -1., 2., 2., 3., 0.5, -0.5, std::round(leaf.real)}) +
          random.pick(std::array{0., 0., 0., 0.1, -0.1, 1. / 3, 0.01, -0.01});
    });
  }
}

}  // namespace tensorhound
