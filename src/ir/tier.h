// How likely real work is to meet a failure, by the input that it needs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ir/call.h"

namespace tensorhound {

enum class Tier : uint8_t { kOrdinary, kEdge, kMisuse };
inline constexpr std::array<std::string_view, 3> kTierNames = {"ordinary", "edge", "misuse"};

inline std::string_view name_of(Tier tier) { return kTierNames[static_cast<size_t>(tier)]; }

// The sizes of the real numbers that everyday tensors hold.
inline constexpr double kLeastOrdinarySize = 1e-4;
inline constexpr double kLargestOrdinarySize = 1e4;

// That of its largest element, by its recipe.
double size_of_elements(const Tensor& tensor);

// 0 for what real work produces, and the more the further the arguments are from that. No dtype and
// no length counts as rare, since some kernel is written for just that one.
int rarity_of(const Tensor& tensor);
int rarity_of(const Call& call);
// Wrong code agrees with right code on NaN, on huge numbers and on single elements too often for
// that to count.
bool is_telling(const Call& call);

}  // namespace tensorhound
