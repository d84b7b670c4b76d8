#include "triage/mildness.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ir/slot.h"
#include "ir/tier.h"

namespace tensorhound {
namespace {

using TensorChange = std::function<void(Tensor&)>;

// Powers of ten from 1 towards this size, the last of them about half way past the ordinary ones.
std::vector<double> milder_sizes(double size) {
  const double direction = size > 1 ? 1 : -1;
  const double ordinary = std::log10(kLargestOrdinarySize);
  std::vector<double> sizes;
  for (int power = 0; power <= ordinary; ++power) sizes.push_back(std::pow(10, direction * power));
  sizes.push_back(std::pow(10, std::trunc(((direction * ordinary) + std::log10(size)) / 2)));
  return sizes;
}

void scale_towards_one(Tensor& tensor, size_t step) {
  const double size = size_of_elements(tensor);
  if (traits(tensor.dtype).holds_whole_numbers() || size == 0 ||
      (size >= kLeastOrdinarySize && size <= kLargestOrdinarySize))
    return;
  const double milder = milder_sizes(size)[step];
  for (double* end : {&tensor.low, &tensor.high})
    *end = std::clamp(*end / size, -1.0, 1.0) * milder;
}

std::vector<TensorChange> milder_recipes() {
  std::vector<TensorChange> changes;
  for (const Grid grid : {Grid::kNone, Grid::kWhole}) {
    changes.emplace_back([grid](Tensor& tensor) {
      if (tensor.is_finite() && tensor.fill != Fill::kEdges) return;
      tensor.fill = Fill::kRandom;
      tensor.grid = grid;
    });
  }
  // An infinity may only stand for a number that is large enough.
  for (const double size : {100.0, -100.0, kLargestOrdinarySize, -kLargestOrdinarySize}) {
    changes.emplace_back([size](Tensor& tensor) {
      if (tensor.is_finite()) return;
      tensor.fill = Fill::kRandom;
      tensor.grid = Grid::kNone;
      tensor.low = tensor.high = size;
    });
  }
  for (size_t step = 0; step < milder_sizes(1).size(); ++step)
    changes.emplace_back([step](Tensor& tensor) { scale_towards_one(tensor, step); });
  changes.emplace_back([](Tensor& tensor) {
    if (tensor.layout == Layout::kExpanded) tensor.layout = Layout::kStrided;
  });
  return changes;
}

Value& leaf_of(Call& call, Slot slot) { return leaf_at(call.arguments[slot.parameter], slot); }

}  // namespace

std::vector<Call> milder_calls(const Call& call) {
  if (rarity_of(call) == 0) return {};
  std::vector<Slot> tensors;
  std::vector<Slot> options;
  for (const Slot slot : slots_of(call)) {
    const Value& leaf = leaf_at(call.arguments[slot.parameter], slot);
    if (slot.field == Field::kFill && rarity_of(leaf.tensor) > 0) tensors.push_back(slot);
    if (slot.field == Field::kNumber && std::isfinite(leaf.real) &&
        std::abs(leaf.real) > kLargestOrdinarySize)
      options.push_back(slot);
  }

  std::vector<Call> calls;
  for (const TensorChange& change : milder_recipes()) {
    calls.push_back(call);
    for (const Slot slot : tensors) change(leaf_of(calls.back(), slot).tensor);
    for (const Slot slot : tensors.size() > 1 ? tensors : std::vector<Slot>())
      change(leaf_of(calls.emplace_back(call), slot).tensor);
  }
  for (const Slot slot : options) {
    const double number = leaf_at(call.arguments[slot.parameter], slot).real;
    for (const double size : milder_sizes(std::abs(number)))
      leaf_of(calls.emplace_back(call), slot).real = std::copysign(size, number);
  }
  return calls;
}

}  // namespace tensorhound
