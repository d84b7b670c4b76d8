// A rule after type checking: a tree of primitive operations in one array, with every name
// resolved. The evaluator runs it and the Z3 encoding translates it.
//
// Every scalar is a number: a truth is 0 or 1, a dtype its index, a string its text_code(). An
// expression may also have no value (an axis that does not exist, an argument that is None), which
// spreads as in Kleene's logic. A rule is broken only where it is false.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tensorhound {

enum class Op : uint8_t {
  kConstant,
  kVariable,

  // These read `parameter`, or its item at index `first` where there is one.
  kNumber,
  kText,
  kDTypeValue,
  kDTypeOfTensor,
  kRank,
  kLayout,
  kFill,
  kLow,
  kHigh,
  // These read the whole of `parameter`.
  kHasKind,
  kGiven,
  kFinite,

  kNegate,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kEqual,
  kLess,
  kAtMost,
  kMember,  // `first` is one of the constants in `items`
  kNot,
  kAnd,
  kOr,
  kIf,

  // These consume the list `first`.
  kLength,
  kItem,  // at index `second`
  kSum,
  kProduct,
  kMin,
  kMax,
  kForall,  // binds `variable` in `second`
  kExists,

  // Lists of numbers. Nothing builds them: consumers ask for the length and for single items.
  kArgumentList,
  kShape,
  kRange,
  kLiteralList,
  kMap,  // binds `variable` in `second` to each item of `first`
};

inline constexpr int kNoNode = -1;
inline constexpr size_t kMaxVariables = 64;

struct Node {
  Op op = Op::kConstant;
  uint8_t parameter = 0;
  uint8_t variable = 0;
  int first = kNoNode;
  int second = kNoNode;
  int third = kNoNode;
  double constant = 0;  // also the Kind of kHasKind
  std::vector<int> items{};
};

struct CompiledRule {
  std::vector<Node> nodes;
  int root = kNoNode;
  uint64_t parameters = 0;  // the mask of those that it reads

  const Node& operator[](int index) const { return nodes[static_cast<size_t>(index)]; }
};

}  // namespace tensorhound
