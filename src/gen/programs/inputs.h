// The tensors that programs start from, and other values to run a compiled program on.
#pragma once

#include "gen/drawer.h"
#include "ir/program.h"

namespace tensorhound {

inline constexpr std::array kProgramDTypes = {
    DType::kFloat32, DType::kInt64,    DType::kFloat64, DType::kInt32, DType::kBool,
    DType::kFloat16, DType::kBFloat16, DType::kInt8,    DType::kUInt8, DType::kInt16};

// Mostly small, and now and then just around the width of a vector or a tile.
int64_t draw_program_size(Random& random);
DType draw_program_dtype(Drawer& drawer);
Layout draw_program_layout(Drawer& drawer);
Tensor draw_program_input(Drawer& drawer);

// The same types, so that nothing is compiled again. Rounds take turns at whole numbers, whose
// arithmetic is exact, at values without ties, at edges and at another draw.
Program with_other_values(Program program, size_t round, Random& random);

}  // namespace tensorhound
