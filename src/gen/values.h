// The values at which results go wrong. What these make of a call may break its rules.
#pragma once

#include "ir/call.h"
#include "support/random.h"

namespace tensorhound {

// Gives floating-point tensors other elements: small whole numbers, whose arithmetic is exact;
// zeros, constants and ties; any magnitude of their dtype; or NaN and infinity.
void vary_elements(Call& call, Random& random);

// The kinds of elements that a sweep gives each API.
enum class ValueClass : uint8_t {
  kEveryday,
  kZeros,
  kTies,
  kWhole,
  kFarApart,
  kNanFirst,
  kNanInside,
  kNanLast
};
inline constexpr std::array<std::string_view, 8> kValueClassNames = {
    "everyday",  "zeros",     "ties",       "whole numbers",
    "far apart", "NaN first", "NaN inside", "NaN last"};

// `main` is one of the call's tensors. Nothing for values of no class, such as huge ones.
std::optional<ValueClass> value_class_of(const Call& call, const Tensor& main);
// Changes `main`, and the other tensors that do not seem to hold indices unless it is to be alone.
void give_values(ValueClass wanted, Call& call, Tensor& main, bool is_alone, Random& random);

// Checks bring their own.
void drop_out(Call& call);

// Moves a real number among the arguments to a boundary, or a fraction away from where it is.
void vary_scalars(Call& call, Random& random);

}  // namespace tensorhound
