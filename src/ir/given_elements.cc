#include "ir/given_elements.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "support/text.h"

namespace tensorhound {
namespace {

bool fits(const Storage& storage, const Tensor& tensor) {
  const Shape& shape = tensor.shape;
  const auto parts = static_cast<double>(traits(tensor.dtype).parts());
  if (shape.elements() == 0 || tensor.is_sparse() || tensor.form != Form::kPlain) return false;
  if (!storage.is_view)
    return storage.offset == 0 &&
           static_cast<double>(storage.parts.size()) == parts * shape.elements();
  if (storage.strides.size() != shape.size() || storage.offset < 0) return false;
  auto last = static_cast<double>(storage.offset);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (storage.strides[axis] < 0) return false;
    last += static_cast<double>(shape[axis] - 1) * static_cast<double>(storage.strides[axis]);
  }
  return static_cast<double>(storage.parts.size()) == parts * (last + 1);
}

}  // namespace

bool give_elements(Tensor& tensor, Storage storage) {
  static std::mutex mutex;
  static std::multimap<uint64_t, GivenElements> kept;
  if (!fits(storage, tensor)) return false;
  tensor.given = nullptr;
  const uint64_t digest = stable_hash(
      {reinterpret_cast<const char*>(storage.parts.data()), storage.parts.size() * sizeof(double)});
  const std::scoped_lock lock(mutex);
  auto [found, end] = kept.equal_range(digest);
  while (found != end &&
         (found->second.recipe != tensor || found->second.storage.strides != storage.strides))
    ++found;
  if (found == end) found = kept.emplace(digest, GivenElements{tensor, std::move(storage)});
  tensor.given = &found->second;
  return true;
}

bool has_given_elements(const Tensor& tensor) {
  if (tensor.given == nullptr || tensor.is_sparse()) return false;
  const auto values_of = [](const Tensor& each) {
    return std::tie(each.dtype, each.fill, each.seed, each.low, each.high, each.grid, each.period,
                    each.form);
  };
  const Tensor& first = tensor.given->recipe;
  return values_of(tensor) == values_of(first) &&
         std::ranges::equal(tensor.shape, first.shape, std::less_equal()) &&
         (tensor.layout != Layout::kExpanded || is_as_given(tensor));
}

bool is_as_given(const Tensor& tensor) {
  Tensor recipe = tensor;
  recipe.given = nullptr;
  return tensor.given != nullptr && recipe == tensor.given->recipe;
}

std::vector<double> given_parts(const Tensor& tensor) {
  const auto& [first, storage] = *tensor.given;
  const auto step = static_cast<int64_t>(traits(tensor.dtype).parts());
  std::vector<double> parts;
  for (int64_t index = 0; index < static_cast<int64_t>(tensor.shape.elements()); ++index) {
    int64_t place = storage.offset;
    int64_t rest = index;
    int64_t dense_stride = 1;
    for (size_t axis = tensor.shape.size(); axis-- > 0;) {
      place += rest % tensor.shape[axis] * (storage.is_view ? storage.strides[axis] : dense_stride);
      rest /= tensor.shape[axis];
      dense_stride *= first.shape[axis];
    }
    const auto start = storage.parts.begin() + (place * step);
    parts.insert(parts.end(), start, start + step);
  }
  return parts;
}

}  // namespace tensorhound
