#include "ir/elements.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ir/given_elements.h"
#include "support/random.h"

namespace tensorhound {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// From 0 up to 1. Each random word gives two, since making elements is most of the engine's work.
std::vector<double> random_shares(size_t count, Random& random) {
  std::vector<double> shares(count + 1);
  for (size_t index = 0; index < count; index += 2) {
    const uint64_t word = random.next();
    shares[index] = static_cast<int32_t>(word >> 33) * 0x1p-31;
    shares[index + 1] = static_cast<int32_t>(word & 0x7fffffff) * 0x1p-31;
  }
  shares.pop_back();
  return shares;
}

std::vector<double> uniform_elements(const Tensor& tensor, size_t count, Random& random) {
  const double low = tensor.low;
  const double high = tensor.high;
  std::vector<double> elements = random_shares(count, random);
  if (tensor.fill == Fill::kSorted) {
    std::partial_sum(elements.begin(), elements.end(), elements.begin());
    const double scale = 1 / (elements.back() + 0.5);
    for (double& element : elements) element *= scale;
  }
  const bool whole = traits(tensor.dtype).holds_whole_numbers();
  const double top = whole ? high + 1 : high;
  for (double& element : elements) {
    // A weighted mean, since high - low can overflow.
    const double mean = (low * (1 - element)) + (top * element);
    element = std::min(std::max(whole ? std::floor(mean) : mean, low), high);
  }
  return elements;
}

std::vector<double> edge_elements(const Tensor& tensor, size_t count, Random& random) {
  const DTypeTraits& dtype = traits(tensor.dtype);
  std::vector<double> edges = {tensor.low, tensor.high, tensor.low + 1, tensor.high - 1, 0, 1, -1};
  if (!dtype.holds_whole_numbers()) {
    const int smallest_exponent = 2 - (1 << (dtype.exponent_bits - 1)) - dtype.mantissa_bits;
    edges.insert(edges.end(), {-0.0, 0.5, std::ldexp(1.0, smallest_exponent)});
  }
  std::erase_if(edges, [&](double edge) { return edge < tensor.low || edge > tensor.high; });
  std::vector<double> elements(count);
  for (double& element : elements) element = random.pick(edges);
  return elements;
}

std::vector<double> distinct_elements(const Tensor& tensor, size_t count, Random& random) {
  const bool whole = traits(tensor.dtype).holds_whole_numbers();
  std::vector<double> elements(count);
  for (size_t index = 0; index < count; ++index) {
    const double share =
        index == 0 ? 0 : static_cast<double>(index) / static_cast<double>(count - 1);
    const double element = (tensor.low * (1 - share)) + (tensor.high * share);
    elements[index] = std::clamp(whole ? std::round(element) : element, tensor.low, tensor.high);
    std::swap(elements[index], elements[random.below(index + 1)]);
  }
  return elements;
}

// Symmetric and diagonally dominant.
std::vector<double> definite_elements(const Shape& shape, size_t count, Random& random) {
  const auto columns = static_cast<size_t>(shape.size() > 0 ? shape[shape.size() - 1] : 1);
  const auto rows = static_cast<size_t>(shape.size() > 1 ? shape[shape.size() - 2] : 1);
  std::vector<double> elements(count);
  for (size_t index = 0; index < count; ++index) {
    const size_t column = index % columns;
    const size_t row = index / columns % rows;
    if (row == column) {
      elements[index] = static_cast<double>(columns) + random.unit();
    } else if (column < row && row < columns) {
      elements[index] = elements[index - (row * columns) - column + (column * columns) + row];
    } else {
      elements[index] = random.unit() - 0.5;
    }
  }
  return elements;
}

// Sorted ones from a narrower range, each then raised by its index.
std::vector<double> rising_elements(Tensor tensor, size_t count, Random& random) {
  const auto steps = static_cast<double>(count - 1);
  const bool has_room =
      traits(tensor.dtype).holds_whole_numbers() && tensor.high - tensor.low >= steps;
  tensor.high -= has_room ? steps : 0;
  tensor.fill = Fill::kRandom;
  std::vector<double> elements = uniform_elements(tensor, count, random);
  std::ranges::sort(elements);
  elements.back() = tensor.high;
  elements.front() = tensor.low;
  for (size_t index = 0; has_room && index < count; ++index)
    elements[index] += static_cast<double>(index);
  return elements;
}

std::vector<double> real_elements(const Tensor& tensor, const Shape& shape, Random& random) {
  const auto count = static_cast<size_t>(shape.elements());
  if (tensor.fill == Fill::kRising) return rising_elements(tensor, count, random);
  if (tensor.fill == Fill::kDefinite) return definite_elements(shape, count, random);
  if (tensor.fill == Fill::kDistinct) return distinct_elements(tensor, count, random);
  std::vector<double> elements = tensor.fill == Fill::kEdges
                                     ? edge_elements(tensor, count, random)
                                     : uniform_elements(tensor, count, random);
  if (tensor.fill == Fill::kSorted) {
    elements.back() = tensor.high;
    elements.front() = tensor.low;
    return elements;
  }
  if (tensor.is_sparse() && tensor.low <= 0 && tensor.high >= 0) {
    for (double& element : elements) element = random.chance(0.5) ? 0 : element;
  }
  const size_t lowest = random.below(count);
  elements[(lowest + 1 + random.below(count - 1)) % count] = tensor.high;
  elements[lowest] = tensor.low;
  switch (tensor.fill) {
    case Fill::kNan: std::ranges::fill(elements, kNan); break;
    case Fill::kInfinity: std::ranges::fill(elements, kInfinity); break;
    case Fill::kSomeNonFinite:
      if (tensor.grid >= Grid::kNanFirst) break;
      for (size_t left = 1 + random.below((count + 1) / 2); left > 0; --left) {
        random.pick(elements) = random.pick(std::array{kNan, kInfinity, -kInfinity});
      }
      break;
    default: break;
  }
  if (!tensor.is_finite() && !traits(tensor.dtype).has_infinity()) {
    std::ranges::replace_if(elements, [](double element) { return std::isinf(element); }, kNan);
  }
  return elements;
}

void skew(std::vector<double>& elements, Random& random) {
  const double common = random.pick(elements);
  const double absent = random.pick(elements);
  for (double& element : elements) {
    if (element == absent || random.chance(0.7)) element = common;
  }
}

void fill_whole_rows(std::vector<double>& elements, const Tensor& tensor, Random& random) {
  const ptrdiff_t length = tensor.shape.size() == 0 ? 1 : tensor.shape[tensor.shape.size() - 1];
  for (auto row = elements.begin(); elements.end() - row >= length; row += length) {
    if (random.chance(0.5)) std::fill_n(row, length, random.chance(0.5) ? tensor.low : tensor.high);
  }
}

void count_through(std::vector<double>& elements, const Tensor& tensor) {
  const size_t count = elements.size();
  size_t step = tensor.fill == Fill::kSorted ? 1 : (count * 3 / 8) + 1;
  while (std::gcd(step, count) > 1) ++step;
  for (size_t at = 0; at < count; ++at)
    elements[at] = std::min(static_cast<double>(at * step % count), tensor.high);
}

// `last` is where the tensor's last element lies among these.
void snap_to_grid(std::vector<double>& elements, const Tensor& tensor, size_t last,
                  Random& random) {
  if (tensor.grid == Grid::kSpikes) {
    std::ranges::fill(elements, 0);
    const size_t count = elements.size();
    const size_t other = 1 + random.below(count / 2);
    elements[other % count] = elements[(last + other) % count] = std::round(tensor.low);
    elements.front() = elements[last] = std::round(tensor.high);
  } else if (tensor.grid == Grid::kLabels) {
    for (double& element : elements)
      element = random.chance(0.3) ? tensor.low : std::floor(random.unit() * (tensor.high + 1));
  } else if (tensor.grid == Grid::kSkewed) {
    skew(elements, random);
  } else if (tensor.grid == Grid::kWholeRows) {
    fill_whole_rows(elements, tensor, random);
  } else if (tensor.grid == Grid::kWhole) {
    for (double& element : elements) element = std::round(element) + 0.0;
  } else if (tensor.grid == Grid::kRound) {
    for (double& element : elements) {
      if (element > tensor.low && element < tensor.high)
        element = std::clamp(rounded_to(2, element), tensor.low, tensor.high);
    }
  } else if (tensor.grid == Grid::kCounting) {
    count_through(elements, tensor);
  } else if (tensor.grid >= Grid::kNanFirst && tensor.fill == Fill::kSomeNonFinite) {
    const size_t inside = (last > 1 ? last : elements.size()) / 2;
    elements[tensor.grid == Grid::kNanFirst  ? 0
             : tensor.grid == Grid::kNanLast ? last
                                             : inside] = kNan;
  }
}

std::vector<double> parts_in_order(const Tensor& tensor, const Shape& shape, double length) {
  Random random(tensor.seed);
  const auto drawn = [&] {
    std::vector<double> elements = real_elements(tensor, shape, random);
    snap_to_grid(elements, tensor, static_cast<size_t>(length - 1) % elements.size(), random);
    return elements;
  };
  std::vector<double> real = drawn();
  if (traits(tensor.dtype).parts() == 1) return real;
  std::vector<double> imaginary(real.size());
  if (tensor.low != tensor.high && tensor.fill != Fill::kDefinite) {
    imaginary = drawn();
  }
  std::vector<double> parts(2 * real.size());
  for (size_t index = 0; index < real.size(); ++index) {
    parts[2 * index] = real[index];
    parts[(2 * index) + 1] = imaginary[index];
  }
  return parts;
}

// Shrinks to 1 the axes that will repeat one element. Two distinct elements are kept where the
// recipe promises both ends of its range.
Shape collapse_for_expansion(const Tensor& tensor) {
  Shape shape = tensor.shape;
  if (tensor.low == tensor.high && tensor.fill != Fill::kDefinite) {
    std::ranges::fill(shape, 1);
    return shape;
  }
  const size_t matrix_axes = tensor.fill == Fill::kDefinite ? 2 : 0;
  for (size_t axis = 0; axis + matrix_axes < shape.size(); ++axis) {
    if (shape[axis] > 1 && shape.elements() > static_cast<double>(shape[axis])) {
      shape[axis] = 1;
      break;
    }
  }
  return shape;
}

Shape strides_of(const Shape& shape, Layout layout) {
  const size_t rank = shape.size();
  std::array<size_t, kMaxLength> outermost_first{};
  std::iota(outermost_first.begin(), outermost_first.end(), 0);
  if (layout == Layout::kTransposed && rank >= 2) {
    std::swap(outermost_first[rank - 2], outermost_first[rank - 1]);
  } else if (layout == Layout::kChannelsLast && rank >= 3) {
    std::rotate(&outermost_first[1], &outermost_first[2], outermost_first.begin() + rank);
  }
  Shape strides = shape;
  int64_t stride = layout == Layout::kStrided ? 2 : 1;
  for (size_t position = rank; position-- > 0;) {
    strides[outermost_first[position]] = stride;
    stride *= shape[outermost_first[position]];
  }
  return strides;
}

int64_t length_of(const Storage& storage, const Shape& shape) {
  int64_t last = storage.offset;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    last += (shape[axis] - 1) * storage.strides[axis];
  return last + 1;
}

// Moves row-major parts to where the strides put them. Gaps repeat the first element.
void scatter(Storage& storage, const Shape& shape, size_t parts) {
  const std::vector<double> in_order = std::move(storage.parts);
  storage.parts.assign(static_cast<size_t>(length_of(storage, shape)) * parts, in_order.front());
  std::array<int64_t, kMaxLength> position{};
  int64_t target = storage.offset;
  for (size_t source = 0; source < in_order.size(); source += parts) {
    double* element = &storage.parts[static_cast<size_t>(target) * parts];
    element[0] = in_order[source];
    element[parts - 1] = in_order[source + parts - 1];
    for (size_t axis = shape.size(); axis-- > 0;) {
      target += storage.strides[axis];
      if (++position[axis] < shape[axis]) break;
      target -= std::exchange(position[axis], 0) * storage.strides[axis];
    }
  }
}

}  // namespace

double rounded_to(int digits, double number) {
  const double near = std::strtod(fmt::format("{:.{}g}", number, digits).c_str(), nullptr);
  return std::isfinite(near) ? near : number;
}

Storage build_storage(const Tensor& tensor) {
  Storage storage;
  if (tensor.shape.elements() == 0) return storage;
  if (is_as_given(tensor)) return tensor.given->storage;
  const Shape stored =
      tensor.layout == Layout::kExpanded ? collapse_for_expansion(tensor) : tensor.shape;
  const bool is_tiled = tensor.is_periodic() && stored.elements() > tensor.period;
  storage.parts =
      has_given_elements(tensor)
          ? given_parts(tensor)
          : parts_in_order(tensor, is_tiled ? Shape{tensor.period} : stored, stored.elements());
  if (is_tiled) storage.tiled_length = static_cast<int64_t>(stored.elements());
  if (tensor.layout == Layout::kContiguous || tensor.is_sparse()) return storage;

  storage.strides = strides_of(stored, tensor.layout);
  for (size_t axis = 0; axis < stored.size(); ++axis) {
    if (stored[axis] != tensor.shape[axis]) storage.strides[axis] = 0;
  }
  storage.offset = tensor.layout == Layout::kOffset ? 1 : 0;
  storage.is_view =
      storage.offset != 0 || storage.strides != strides_of(tensor.shape, Layout::kContiguous);
  if (is_tiled) {
    storage.tiled_length = length_of(storage, stored);
  } else if (storage.is_view) {
    scatter(storage, stored, traits(tensor.dtype).parts());
  }
  return storage;
}

}  // namespace tensorhound
