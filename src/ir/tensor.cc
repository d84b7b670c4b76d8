#include "ir/tensor.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

template <typename Enum, typename Names>
std::optional<Enum> named(const Names& names, std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

Shape::Shape(std::initializer_list<int64_t> sizes) {
  for (const int64_t size : sizes) push_back(size);
}

void Shape::insert(size_t axis, int64_t size) {
  if (rank_ == kMaxLength) return;
  for (size_t later = rank_++; later > axis; --later) sizes_[later] = sizes_[later - 1];
  sizes_[axis] = size;
}

void Shape::erase(size_t axis) {
  for (; axis + 1 < rank_; ++axis) sizes_[axis] = sizes_[axis + 1];
  sizes_[--rank_] = 0;
}

double Shape::elements() const {
  double count = 1;
  for (const int64_t size : *this) count *= static_cast<double>(size);
  return count;
}

std::optional<Layout> layout_named(std::string_view name) {
  return named<Layout>(kLayoutNames, name);
}

std::optional<Fill> fill_named(std::string_view name) { return named<Fill>(kFillNames, name); }

std::optional<Form> form_named(std::string_view name) { return named<Form>(kFormNames, name); }

void Tensor::fit_to_dtype() {
  if (is_text(form) != (dtype == DType::kString))
    dtype = is_text(form) ? DType::kString : DType::kFloat32;
  if (form != Form::kPlain)
    layout = form == Form::kBrokenSparse ? Layout::kSparseCoo : Layout::kContiguous;
  const DTypeTraits& type = traits(dtype);
  if (type.category != Category::kQuantized || form != Form::kPlain || is_sparse())
    quantization = {};
  if (grid == Grid::kCounting) {
    low = 0;
    high = shape.elements() - 1;
  }
  if (type.holds_whole_numbers()) {
    low = std::round(low) + 0.0;  // adding zero turns -0 into 0
    high = std::round(high) + 0.0;
    if (!uses_range()) fill = Fill::kRandom;
  }
  if (grid >= Grid::kNanFirst && fill != Fill::kSomeNonFinite) grid = Grid::kNone;
  low = std::clamp(low, type.lowest, type.highest);
  high = std::clamp(high, low, type.highest);
}

}  // namespace tensorhound
