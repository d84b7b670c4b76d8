#include "gen/sweep/classes.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

constexpr int64_t kWidthOfAVector = 16;

std::string_view class_of_number(double number) {
  if (number < 0) return "negative";
  if (number == 0) return "0";
  if (number == 1) return "1";
  return number < 1 ? "below 1" : number == std::round(number) ? "above 1" : "a fraction above 1";
}

}  // namespace

size_t class_of_longest_axis(int64_t size) {
  size_t found = kLengthClasses.size() - 1;
  while (found > kShortLength && size < kLengthClasses[found].least) --found;
  return found;
}

std::optional<size_t> length_class_of(const Call& call, const Tensor& main) {
  int64_t longest = 1;
  bool has_empty = false;
  for_each_tensor(call, [&](const Tensor& tensor) {
    for (const int64_t size : tensor.shape) longest = std::max(longest, size);
    has_empty |= tensor.shape.elements() == 0;
  });
  if (has_empty) return std::nullopt;
  if (longest <= kWidthOfAVector)
    return main.shape.size() == 0 || std::ranges::count(main.shape, 1) > 0 ? kLengthOfOne
                                                                           : kShortLength;
  const size_t found = class_of_longest_axis(longest);
  return found == kLengthWithATail && longest % kWidthOfAVector == 0 ? std::nullopt
                                                                     : std::optional(found);
}

int64_t draw_length(size_t length_class, Random& random) {
  const int64_t least = kLengthClasses[length_class].least;
  if (length_class < kLengthWithATail) return least;
  // The widest vectors hold 64 bytes.
  if (length_class == kLengthWithATail)
    return random.pick(std::array{17, 33, 65, 65, 65, 129, 129}) + random.between(0, 6);
  // Kernels change their path at other powers of two as well.
  int64_t threshold = least - 1;
  const bool is_last = length_class + 1 == kLengthClasses.size();
  while (!is_last && 2 * threshold < kLengthClasses[length_class + 1].least - 1 &&
         random.chance(0.6))
    threshold *= 2;
  return threshold + random.pick(std::array{int64_t{1}, random.between(2, 40),
                                            random.between(2, threshold / 4)});
}

Layout layout_in_effect(const Tensor& tensor) {
  const Shape& shape = tensor.shape;
  const size_t rank = shape.size();
  bool has_effect = shape.elements() > 1;
  if (tensor.layout == Layout::kTransposed)
    has_effect = rank >= 2 && shape[rank - 1] > 1 && shape[rank - 2] > 1;
  if (tensor.layout == Layout::kChannelsLast)
    has_effect =
        rank >= 3 && shape[1] > 1 && shape.elements() > static_cast<double>(shape[0] * shape[1]);
  return has_effect ? tensor.layout : Layout::kContiguous;
}

int rarity_of_dtype(DType dtype) {
  using enum DType;
  const auto is_among = [&](std::initializer_list<DType> dtypes) {
    return std::ranges::count(dtypes, dtype) > 0;
  };
  return is_among({kUInt16, kUInt32, kUInt64, kComplex32}) ? 3 : 0;
}

std::string_view class_of_option(const Value& value) {
  switch (value.kind) {
    case Kind::kAbsent: return "not given";
    case Kind::kNone: return "None";
    case Kind::kBool: return value.integer != 0 ? "True" : "False";
    case Kind::kInt:
    case Kind::kFloat: return class_of_number(value.number());
    case Kind::kString:
    case Kind::kConstant: return value.text;
    case Kind::kDType: return traits(value.dtype).name;
    case Kind::kList:
      return value.items.empty()       ? "no item"
             : value.items.size() == 1 ? "one item"
                                       : "several items";
    default: return name_of(value.kind);
  }
}

}  // namespace tensorhound
