#include "gen/values.h"
#include "ir/tier.h"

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

constexpr double kLeastLargeSize = 100;

void set_range(Tensor& tensor, std::initializer_list<Range> ranges, Random& random) {
  std::tie(tensor.low, tensor.high) = ranges.begin()[random.below(ranges.size())];
}

void give_integers(ValueClass wanted, Tensor& tensor, Random& random) {
  switch (wanted) {
    case ValueClass::kZeros: set_range(tensor, {{0, 0}}, random); break;
    case ValueClass::kTies: set_range(tensor, {{3, 3}, {2, 4}, {-1, 1}}, random); break;
    case ValueClass::kFarApart: set_range(tensor, {{-1000, 1000}, {1, 5000}}, random); break;
    default: set_range(tensor, {{-9, 9}, {1, 12}, {-99, 99}}, random); break;
  }
}

// One operand is special: the one that is large, or that holds the NaN.
void give_reals(ValueClass wanted, Tensor& tensor, bool is_special, Random& random) {
  set_range(tensor, {{-2, 2}, {-2, 2}, {0.125, 0.875}, {1, 10}, {-12, 12}}, random);
  if (wanted == ValueClass::kZeros) {
    set_range(tensor, {{0, 0}, {0, 0}, {0, 1}, {-1, 1}}, random);
    tensor.grid = Grid::kWhole;
  } else if (wanted == ValueClass::kTies) {
    set_range(tensor, {{0.25, 0.25}, {1, 1}, {3, 3}, {0.5, 0.52}, {-1.6, -1.4}}, random);
    tensor.grid = tensor.low < tensor.high ? Grid::kRound : Grid::kNone;
  } else if (wanted == ValueClass::kWhole) {
    set_range(tensor, {{-2, 2}, {1, 4}, {-8, 8}}, random);
    tensor.grid = Grid::kWhole;
  } else if (wanted == ValueClass::kFarApart && is_special) {
    set_range(tensor, {{1000, 1001}, {-4000, 4000}, {-150, 150}, {100, 9000}, {-300, -100}},
              random);
  } else if (wanted == ValueClass::kFarApart && random.chance(0.6)) {
    set_range(tensor, {{-2e-3, 2e-3}, {1e-4, 1e-3}}, random);
  } else if (wanted >= ValueClass::kNanFirst && is_special) {
    tensor.fill = Fill::kSomeNonFinite;
    tensor.grid = wanted == ValueClass::kNanFirst  ? Grid::kNanFirst
                  : wanted == ValueClass::kNanLast ? Grid::kNanLast
                                                   : Grid::kNanInside;
  }
}

std::optional<ValueClass> class_of_integers(const Tensor& tensor) {
  const double size = size_of_elements(tensor);
  if (size == 0) return ValueClass::kZeros;
  if (size >= kLeastLargeSize) return ValueClass::kFarApart;
  return tensor.high - tensor.low <= (tensor.dtype == DType::kBool ? 0 : 2) ? ValueClass::kTies
                                                                            : ValueClass::kEveryday;
}

}  // namespace

std::optional<ValueClass> value_class_of(const Call& call, const Tensor& main) {
  double largest = 0;
  const Tensor* odd = nullptr;
  for_each_tensor(call, [&](const Tensor& tensor) {
    if (traits(tensor.dtype).holds_whole_numbers()) return;
    largest = std::max(largest, size_of_elements(tensor));
    if (!tensor.is_finite()) odd = &tensor;
  });
  switch (odd == nullptr ? Grid::kNone : odd->grid) {
    case Grid::kNanFirst: return ValueClass::kNanFirst;
    case Grid::kNanInside: return ValueClass::kNanInside;
    case Grid::kNanLast: return ValueClass::kNanLast;
    default: break;
  }
  if (odd != nullptr || largest > kLargestOrdinarySize) return std::nullopt;
  if (traits(main.dtype).holds_whole_numbers()) return class_of_integers(main);
  if (largest >= kLeastLargeSize) return ValueClass::kFarApart;
  const double size = size_of_elements(main);
  if (size == 0 || (main.grid == Grid::kWhole && size <= 1 && main.low <= 0))
    return ValueClass::kZeros;
  if (main.low == main.high || main.grid == Grid::kRound) return ValueClass::kTies;
  return main.grid == Grid::kNone ? ValueClass::kEveryday : ValueClass::kWhole;
}

void give_values(ValueClass wanted, Call& call, Tensor& main, bool is_alone, Random& random) {
  const bool is_whole = traits(main.dtype).holds_whole_numbers();
  const bool may_be_an_index = main.dtype == DType::kInt64 || main.dtype == DType::kInt32;
  std::vector<Tensor*> changed = {&main};
  for_each_tensor(call, [&](Tensor& tensor) {
    tensor.seed = static_cast<uint32_t>(random.next());
    const bool is_data = is_whole ? tensor.dtype == main.dtype && !may_be_an_index
                                  : !traits(tensor.dtype).holds_whole_numbers();
    if (is_data && !is_alone && &tensor != &main) changed.push_back(&tensor);
  });
  const Tensor* special = random.chance(0.3) ? &main : random.pick(changed);
  for (Tensor* tensor : changed) {
    // Zeros and ties in every operand would hide what the others do.
    const bool is_plain = tensor != &main && wanted <= ValueClass::kTies && random.chance(0.4);
    tensor->fill = Fill::kRandom;
    tensor->grid = Grid::kNone;
    if (is_whole) {
      give_integers(is_plain ? ValueClass::kEveryday : wanted, *tensor, random);
    } else {
      give_reals(is_plain ? ValueClass::kEveryday : wanted, *tensor, tensor == special, random);
    }
    tensor->fit_to_dtype();
  }
}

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

void drop_out(Call& call) {
  if (const auto out = call.signature->index_of("out");
      out && call.signature->parameters[*out].is_optional)
    call.arguments[*out] = {};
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
