#include "ir/tier.h"
#include "ir/given_elements.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

// Above any count of powers of ten.
constexpr int kRarityOfNaN = 400;
// Options are often further from 1 than elements, as an `eps` or the base of a rotary embedding is.
constexpr double kLeastOrdinaryOption = 1e-30;
constexpr double kLargestOrdinaryOption = 0x1p20;
constexpr double kLargestOrdinaryInteger = 0x1p24;

int powers_of_ten_outside(double size, double least, double largest) {
  if (!std::isfinite(size)) return kRarityOfNaN;
  if (size == 0 || (size >= least && size <= largest)) return 0;
  const double outside = std::log10(size) - std::log10(std::clamp(size, least, largest));
  return 1 + static_cast<int>(std::abs(outside));
}

}  // namespace

double size_of_elements(const Tensor& tensor) {
  if (!tensor.uses_range()) return 1;
  return std::max(std::abs(tensor.low), tensor.shape.elements() > 1 ? std::abs(tensor.high) : 0);
}

int rarity_of(const Tensor& tensor) {
  const double count = tensor.shape.elements();
  if (count == 0) return 1;
  if (has_given_elements(tensor)) return 0;
  const int of_layout = tensor.layout == Layout::kExpanded && count > 1 ? 1 : 0;
  if (traits(tensor.dtype).holds_whole_numbers())
    return of_layout + powers_of_ten_outside(size_of_elements(tensor), 0, kLargestOrdinaryInteger);
  const bool may_hold_subnormals = tensor.fill == Fill::kEdges && tensor.grid != Grid::kWhole &&
                                   count > 2 && tensor.low <= 0 && tensor.high > 0;
  return of_layout + (may_hold_subnormals ? 1 : 0) + (tensor.is_finite() ? 0 : kRarityOfNaN) +
         powers_of_ten_outside(size_of_elements(tensor), kLeastOrdinarySize, kLargestOrdinarySize);
}

int rarity_of(const Call& call) {
  int rarity = 0;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    // A rate or a width that is positive by default has seldom any meaning below zero.
    const Value& usual = call.signature->parameters[index].default_value;
    const bool is_positive = usual.kind == Kind::kFloat && usual.real > 0;
    for_each_leaf(call.arguments[index], [&](const Value& leaf) {
      if (is_positive && leaf.is_number() && leaf.number() < 0) ++rarity;
      if (leaf.kind == Kind::kTensor) rarity += rarity_of(leaf.tensor);
      if (leaf.is_number())
        rarity += powers_of_ten_outside(std::abs(leaf.number()), kLeastOrdinaryOption,
                                        kLargestOrdinaryOption);
    });
  }
  return rarity;
}

bool is_telling(const Call& call) { return rarity_of(call) == 0 && call.largest_tensor() != 1; }

}  // namespace tensorhound
