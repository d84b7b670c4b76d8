// Shape inference.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <span>

#include "gen/models/graph.h"

namespace tensorhound::models {
namespace {

using Inferred = std::optional<Shape>;

// Of inputs, then of numbers; -1 for any count.
std::pair<int, int> counts_for(Form form) {
  switch (form) {
    case Form::kLeaf: return {0, 0};
    case Form::kZeros: return {0, -1};
    case Form::kUnary:
    case Form::kScalar:
    case Form::kGlobalPool: return {1, 0};
    case Form::kBinary:
    case Form::kChannelwise:
    case Form::kMatMul:
    case Form::kEmbedding: return {2, 0};
    case Form::kReshape:
    case Form::kFit:
    case Form::kPermute:
    case Form::kTile: return {1, -1};
    case Form::kConcat: return {-1, 1};
    case Form::kSlice: return {1, 4};
    case Form::kConv: return {3, 4};
    case Form::kDeconv: return {3, 2};
    case Form::kPool: return {1, 3};
    case Form::kBatchNorm: return {5, 0};
    case Form::kGroupNorm: return {3, 1};
    case Form::kLayerNorm:
    case Form::kLinear: return {3, 0};
    case Form::kOpaque: return {-1, 0};
    default: return {1, 1};
  }
}

Inferred only_if(bool holds, const Shape& shape) { return holds ? Inferred(shape) : std::nullopt; }

Inferred broadcast(Shape left, Shape right) {
  while (left.size() < right.size()) left.insert(0, 1);
  while (right.size() < left.size()) right.insert(0, 1);
  for (size_t axis = 0; axis < left.size(); ++axis) {
    if (left[axis] != right[axis] && left[axis] != 1 && right[axis] != 1) return std::nullopt;
    left[axis] = std::max(left[axis], right[axis]);
  }
  return left;
}

class Inference {
 public:
  Inference(const Graph& graph, const Node& node)
      : graph_(graph), node_(node), numbers_(node.numbers), x_(input(0)) {}

  Inferred result() {
    switch (node_.op->form) {
      case Form::kBinary: return broadcast(x_, input(1));
      case Form::kAlongAxis:
      case Form::kReduce:
      case Form::kConcat:
      case Form::kSlice: return along_axis();
      case Form::kReshape:
        return only_if(shape_of(numbers_).elements() == x_.elements(), shape_of(numbers_));
      case Form::kFit: return shape_of(numbers_);
      case Form::kPermute:
      case Form::kTile: return by_axis();
      case Form::kPad:
        return spatially([&](size_t axis) {
          return x_[axis] > numbers_[0] || node_.is("Pad") ? x_[axis] + (2 * numbers_[0]) : 0;
        });
      case Form::kConv:
      case Form::kDeconv: return convolved();
      case Form::kPool:
        if (2 * numbers_[2] > numbers_[0]) return std::nullopt;
        return spatially(
            [&](size_t axis) { return windows(x_[axis], numbers_[0], numbers_[1], numbers_[2]); });
      case Form::kGlobalPool: return spatially([](size_t) { return 1; });
      case Form::kUpsample: return spatially([&](size_t axis) { return x_[axis] * numbers_[0]; });
      case Form::kToSpace:
      case Form::kToDepth: return shuffled();
      case Form::kGrouped:
      case Form::kGroupNorm:
        return only_if(divides(numbers_[0], x_[1]) && others_have({x_[1]}), x_);
      case Form::kBatchNorm:
      case Form::kChannelwise: return only_if(others_have({x_[1]}), x_);
      case Form::kLayerNorm: return only_if(others_have({last()}), x_);
      case Form::kLinear:
      case Form::kMatMul:
      case Form::kEmbedding: return multiplied();
      default: return x_;
    }
  }

 private:
  const Shape& input(size_t index) const { return graph_[node_.inputs[index]].shape; }
  int64_t& last() { return x_[x_.size() - 1]; }
  static bool divides(int64_t part, int64_t whole) { return part > 0 && whole % part == 0; }

  static int64_t windows(int64_t size, int64_t kernel, int64_t stride, int64_t padding) {
    return stride < 1 || size + (2 * padding) < kernel
               ? 0
               : ((size + (2 * padding) - kernel) / stride) + 1;
  }

  bool others_have(const Shape& shape) const {
    return std::ranges::all_of(std::span(node_.inputs).subspan(1),
                               [&](Id id) { return graph_[id].shape == shape; });
  }

  Shape spatially(const std::function<int64_t(size_t)>& size_at) {
    for (size_t axis = 2; axis < x_.size(); ++axis) x_[axis] = size_at(axis);
    return x_;
  }

  Inferred along_axis() {
    const auto axis = static_cast<size_t>(numbers_[0]);
    if (axis >= x_.size()) return std::nullopt;
    if (node_.op->form == Form::kReduce) x_[axis] = 1;
    if (node_.op->form == Form::kSlice)
      x_[axis] = numbers_[2] > x_[axis] ? 0 : windows(numbers_[2] - numbers_[1], 1, numbers_[3], 0);
    for (size_t index = 1; index < node_.inputs.size(); ++index) {
      Shape other = input(index);
      if (other.size() != x_.size()) return std::nullopt;
      other[axis] = x_[axis] += other[axis];
      if (other != x_) return std::nullopt;
    }
    return x_;
  }

  Inferred by_axis() {
    const bool tiles = node_.op->form == Form::kTile;
    if (numbers_.size() != x_.size() ||
        (!tiles && !std::ranges::is_permutation(
                       numbers_, std::views::iota(int64_t{0}, std::ssize(numbers_)))))
      return std::nullopt;
    for (size_t axis = 0; axis < x_.size(); ++axis)
      x_[axis] = tiles ? x_[axis] * numbers_[axis] : input(0)[static_cast<size_t>(numbers_[axis])];
    return x_;
  }

  Inferred convolved() {
    const Shape& weight = input(1);
    const bool is_transposed = node_.op->form == Form::kDeconv;
    if (weight.size() != x_.size() ||
        x_[1] != (is_transposed ? weight[0] : weight[1] * numbers_[3]))
      return std::nullopt;
    x_[1] = weight[is_transposed ? 1 : 0];
    if (input(2) != Shape{x_[1]} || (!is_transposed && !divides(numbers_[3], x_[1])))
      return std::nullopt;
    return spatially([&](size_t axis) {
      return is_transposed ? ((x_[axis] - 1) * numbers_[0]) - (2 * numbers_[1]) + weight[axis]
                           : windows(x_[axis], (numbers_[2] * (weight[axis] - 1)) + 1, numbers_[0],
                                     numbers_[1]);
    });
  }

  Inferred shuffled() const {
    const int64_t factor = numbers_[0];
    if (node_.op->form == Form::kToSpace) {
      if (!divides(factor * factor, x_[1])) return std::nullopt;
      return Shape{x_[0], x_[1] / factor / factor, x_[2] * factor, x_[3] * factor};
    }
    if (!divides(factor, x_[2]) || !divides(factor, x_[3])) return std::nullopt;
    return Shape{x_[0], x_[1] * factor * factor, x_[2] / factor, x_[3] / factor};
  }

  Inferred multiplied() {
    const Shape& other = input(1);
    if (node_.op->form == Form::kEmbedding) {
      x_.push_back(other[1]);
      return only_if(other.size() == 2, x_);
    }
    if (x_.size() < 2) return std::nullopt;
    if (node_.op->form == Form::kLinear) {
      const bool fits = other == Shape{other[0], last()} && input(2) == Shape{other[0]};
      last() = other[0];
      return only_if(fits, x_);
    }
    const size_t rank = x_.size();
    const bool fits = other.size() == rank && other[rank - 2] == last() &&
                      std::equal(x_.begin(), x_.end() - 2, other.begin());
    last() = other[rank - 1];
    return only_if(fits, x_);
  }

  const Graph& graph_;
  const Node& node_;
  const Numbers& numbers_;
  Shape x_;  // starts as the first input's, and becomes the result
};

}  // namespace

std::optional<Shape> infer_shape(const Graph& graph, const Node& node) {
  const auto [inputs, numbers] = counts_for(node.op->form);
  if ((inputs >= 0 && std::ssize(node.inputs) != inputs) ||
      (numbers >= 0 && std::ssize(node.numbers) != numbers))
    return std::nullopt;
  if (node.is_leaf() || node.op->form == Form::kOpaque) return node.shape;
  if (node.op->form == Form::kZeros) return shape_of(node.numbers);
  if (node.inputs.empty() ||
      std::ranges::any_of(node.numbers, [](int64_t number) { return number < 0; }))
    return std::nullopt;
  const size_t rank = graph[node.inputs.front()].shape.size();
  if (rank == 0 || (node.op->rank != 0 && rank != node.op->rank)) return std::nullopt;
  const Inferred shape = Inference(graph, node).result();
  return shape && shape->size() > 0 && std::ranges::min(*shape) > 0 ? shape : std::nullopt;
}

}  // namespace tensorhound::models
