// The classes of lengths, layouts and options within which one call stands for all.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "ir/call.h"
#include "support/random.h"

namespace tensorhound {

// Of a larger result only a sample is compared, so a sweep goes no further.
inline constexpr double kMostSweptElements = 1 << 18;

struct LengthClass {
  std::string_view name;
  int64_t least;  // of the longest axis
  int rarity;
};
inline constexpr size_t kLengthOfOne = 0, kShortLength = 1, kLengthWithATail = 2;
inline constexpr std::array<LengthClass, 6> kLengthClasses = {{{"1", 1, 1},
                                                               {"short", 2, 1},
                                                               {"a vector and a tail", 17, 0},
                                                               {"past 256", 257, 2},
                                                               {"past 2,048", 2049, 3},
                                                               {"past 65,536", 65537, 5}}};

// An index into kLengthClasses. `main` is one of the call's tensors.
std::optional<size_t> length_class_of(const Call& call, const Tensor& main);
// Never kLengthOfOne.
size_t class_of_longest_axis(int64_t size);
int64_t draw_length(size_t length_class, Random& random);

// Contiguous where its shape leaves its own layout nothing to change.
Layout layout_in_effect(const Tensor& tensor);

// 0 for the dtypes of most real work.
int rarity_of_dtype(DType dtype);

// Such as "True", "negative" or "several items".
std::string_view class_of_option(const Value& value);

}  // namespace tensorhound
