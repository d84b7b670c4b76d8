#include "gen/programs/inputs.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorhound {

int64_t draw_program_size(Random& random) {
  if (random.chance(0.8)) return random.pick(std::array{1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8});
  return random.pick(std::array{9, 12, 15, 16, 16, 17, 17, 18, 24, 31, 32, 33, 34, 48, 65, 130});
}

DType draw_program_dtype(Drawer& drawer) {
  constexpr std::array kWeights = {56., 12., 6., 6., 5., 4., 4., 3., 3., 1.};
  const DType dtype = kProgramDTypes[drawer.random().weighted(kWeights)];
  return drawer.allows(dtype) ? dtype : drawer.dtype();
}

Layout draw_program_layout(Drawer& drawer) {
  if (!drawer.limits().has_layouts) return Layout::kContiguous;
  return static_cast<Layout>(drawer.random().weighted(std::array{68., 6., 11., 3., 8., 4.}));
}

Tensor draw_program_input(Drawer& drawer) {
  Random& random = drawer.random();
  Tensor tensor{.dtype = draw_program_dtype(drawer),
                .layout = draw_program_layout(drawer),
                .shape = {},
                .low = -2,
                .high = 2};
  const size_t rank = random.weighted(std::array{0.1, 1.5, 4., 2.5, 2., 0.3});
  while (tensor.shape.size() < rank) {
    const bool repeats = tensor.shape.size() > 0 && random.chance(0.25);
    tensor.shape.push_back(repeats ? tensor.shape.end()[-1] : draw_program_size(random));
  }
  while (tensor.shape.elements() > drawer.limits().max_elements) {
    int64_t& largest = *std::ranges::max_element(tensor.shape);
    largest = (largest + 1) / 2;
  }
  if (traits(tensor.dtype).holds_whole_numbers()) {
    tensor.high = random.pick(std::array{3., 9., 100.});
    tensor.low = random.pick(std::array{0., 1., -tensor.high, -tensor.high});
    if (tensor.dtype == DType::kBool) tensor.low = 0;
  } else if (random.chance(0.3)) {
    tensor.low = 0.125;
    tensor.high = random.chance(0.5) ? 0.875 : 4;
  }
  tensor.fit_to_dtype();
  return tensor;
}

Program with_other_values(Program program, size_t round, Random& random) {
  for (Input& input : program.inputs) {
    Tensor& tensor = input.tensor;
    tensor.seed = static_cast<uint32_t>(random.next());
    if (tensor.shape.size() == 0 || tensor.is_in_order() || !tensor.uses_range()) continue;
    tensor.fill =
        std::array{Fill::kRandom, Fill::kDistinct, Fill::kEdges, Fill::kRandom}[round % 4];
    if (round % 4 != 0 || traits(tensor.dtype).holds_whole_numbers()) continue;
    tensor.grid = Grid::kWhole;
    tensor.low = tensor.low < 0 ? -6 : std::ceil(tensor.low);
    tensor.high = std::max(6.0, tensor.low);
  }
  return program;
}

}  // namespace tensorhound
