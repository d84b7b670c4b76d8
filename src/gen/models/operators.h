// The operators that models are made of. Each framework's layers.json says how it spells them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tensorhound::models {

// Fixes an operator's inputs, its numbers (after the colon) and the shape of its result.
enum class Form : uint8_t {
  kLeaf,
  kZeros,
  kUnary,
  kScalar,     // and a real number
  kBinary,     // with broadcasting
  kAlongAxis,  // : axis
  kReduce,     // : axis, which stays with size 1
  kReshape,    // : sizes
  kFit,        // : sizes, which the elements are cut off or padded with zeros to fill
  kPermute,    // : axes
  kConcat,     // any number of inputs: axis
  kSlice,      // : axis, start, stop, step
  kPad,        // : width, on each side of the last two axes
  kTile,       // : repeats
  kConv,       // x, weight, bias: stride, padding, dilation, groups
  kDeconv,     // x, weight, bias: stride, padding
  kPool,       // : kernel, stride, padding
  kGlobalPool,
  kUpsample,     // : factor
  kToSpace,      // : factor
  kToDepth,      // : factor
  kGrouped,      // : groups of channels
  kBatchNorm,    // x, scale, bias, mean, variance
  kGroupNorm,    // x, scale, bias: groups
  kLayerNorm,    // x, scale, bias
  kChannelwise,  // x, a weight for each channel
  kLinear,       // x, weight, bias
  kMatMul,
  kEmbedding,  // indices, table
  kOpaque,     // of a user's model, and only for the framework that it came from
};

enum class Family : uint8_t {
  kArithmetic,
  kTrigonometry,
  kActivation,
  kRounding,
  kPairwise,
  kReduction,
  kMovement,
  kPooling,
  kConvolution,
  kNormalization,
  kLinearAlgebra,
  kNone
};
inline constexpr size_t kFamilyCount = static_cast<size_t>(Family::kNone);

// The inputs at which an operator and its slope are finite and modest.
enum class Domain : uint8_t { kAny, kUnit, kPositive, kAboveOne };

struct Operator {
  std::string_view name;
  Form form;
  Family family = Family::kNone;
  Domain domain = Domain::kAny;
  size_t rank = 0;  // that its first input must have; 0 for any
};

std::span<const Operator> all_operators();
// Null where there is none.
const Operator* operator_named(std::string_view name);

}  // namespace tensorhound::models
