#include "gen/models/structures.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "gen/models/layers.h"

namespace tensorhound::models {
namespace {

constexpr double kMostElements = 4096;

class Builder : Layers {
 public:
  Builder(Graph& of, Random& random) : Layers(of), random_(random) {}

  Id fixed(size_t structure, Id input) {
    const Id x = shaped(input, 4, 1);
    const int64_t size = channels(x);
    const auto units = [&](Id y, int count, std::string_view activation = "Relu") {
      for (; count > 0; --count) y = unit(y, size, kPointwise, activation);
      return y;
    };
    const auto preactivated = [&](Id y) {
      return conv(activate(batch_norm(y), "Relu"), size, kPointwise);
    };
    switch (structure) {
      case 0:
        return graph.add("Add", {graph.add("Mul", {x, weight({shape(x)[2], shape(x)[3]}, 6)}),
                                 weight({shape(x)[2], shape(x)[3]}, 6)});
      case 1: {
        const Id squeezed = activate(
            conv(graph.add("GlobalAvgPool", {x}), random_.between(1, 4), kPointwise), "Relu");
        return graph.add("Mul", {x, activate(conv(squeezed, size, kPointwise), "HardSigmoid")});
      }
      case 2: return graph.add("Concat", {x, preactivated(preactivated(x))}, {1});
      case 3:
        return graph.add("Concat",
                         {units(x, 1), units(x, 2), units(x, 3),
                          units(graph.add("AvgPool2d", {x}, {1, 1, 0}), 1)},
                         {1});
      case 4:
        return graph.add(
            "Add",
            {x, units(unit(units(x, 1, "Relu6"), size, {.groups = size}, "Relu6"), 1, "Relu6")});
      case 5:
        return activate(graph.add("Add", {units(unit(units(x, 1), size), 1, ""), units(x, 1, "")}),
                        "Relu");
      default: {
        // Its coins are tossed once, so that every run sees the same.
        const Id kept =
            graph.add("Round", {graph.add_leaf("Buffer", {shape(x)[0], 1, 1, 1}, {0, 1})});
        return graph.add("Mul", {graph.add("Scale", {x}, {}, 2), kept});
      }
    }
  }

  Id drawn(const Operator& op, Id input) {
    const bool needs_room = op.form >= Form::kPad && op.form <= Form::kGroupNorm;
    const size_t least_rank = op.form >= Form::kLinear ? 2 : 1;
    const size_t rank =
        op.rank != 0
            ? op.rank
            : std::clamp<size_t>(random_.chance(0.8) ? shape(input).size() : 1 + random_.below(5),
                                 least_rank, 5);
    const Id x = conditioned(shaped(input, rank, needs_room || op.rank != 0 ? 4 : 1), op.domain);
    const Shape own = shape(x);
    const int64_t axis = random_.between(0, static_cast<int64_t>(rank) - 1);
    const int64_t size = own[static_cast<size_t>(axis)];
    const auto add = [&](Numbers numbers) { return graph.add(op.name, {x}, std::move(numbers)); };
    switch (op.form) {
      case Form::kScalar:
        return graph.add(op.name, {x}, {}, random_.pick(std::array{0.1, 0.25, 0.5, 0.75, 1.5, 2.}));
      case Form::kBinary: return graph.add(op.name, {x, partner(x, op.domain)});
      case Form::kAlongAxis:
      case Form::kReduce: return add({axis});
      case Form::kReshape: return add({size, static_cast<int64_t>(own.elements()) / size});
      case Form::kPermute:
      case Form::kTile: return add(by_axis(op.form, rank, axis));
      case Form::kConcat: return graph.add(op.name, {x, graph.add_leaf("Weight", own)}, {axis});
      case Form::kSlice:
        return add({axis, random_.between(0, size / 2), size, random_.between(1, 3)});
      case Form::kPad:
      case Form::kUpsample: return add({random_.between(1, 3)});
      case Form::kConv:
        return conv(x, 2 * random_.between(1, 6),
                    {.kernel = random_.between(1, 3),
                     .stride = random_.between(1, 3),
                     .dilation = random_.between(1, 2),
                     .groups = random_.between(1, 2)});
      case Form::kDeconv:
        return deconv(x, random_.between(1, 8), random_.between(1, 4), random_.between(1, 3),
                      random_.between(0, 1));
      case Form::kPool: {
        const int64_t kernel = random_.between(1, 4);
        return add({kernel, random_.between(1, 3), random_.between(0, kernel / 2)});
      }
      case Form::kToSpace:
      case Form::kToDepth: return add({2});
      case Form::kGrouped: return add({2 * random_.between(1, 2)});
      default: return weighted(op, x);
    }
  }

 private:
  Id weighted(const Operator& op, Id x) {
    Shape other = shape(x);
    switch (op.form) {
      case Form::kBatchNorm: return batch_norm(x);
      case Form::kGroupNorm:
        return graph.add(op.name, {x, gain(channels(x)), bias(channels(x))},
                         {random_.between(1, 2)});
      case Form::kLayerNorm: return layer_norm(x, random_.pick(std::array{0.01, 0.1}));
      case Form::kChannelwise: return graph.add(op.name, {x, gain(channels(x))});
      case Form::kLinear: return linear(x, random_.between(1, 9), op.name);
      case Form::kMatMul:
        other[other.size() - 2] = std::exchange(other[other.size() - 1], random_.between(1, 9));
        return graph.add(op.name, {x, weight(other, static_cast<double>(other[other.size() - 2]))});
      default: return graph.add(op.name, {x});
    }
  }

  Numbers by_axis(Form form, size_t rank, int64_t axis) {
    Numbers numbers(rank, 1);
    numbers[static_cast<size_t>(axis)] = random_.between(2, 3);
    if (form == Form::kTile) return numbers;
    std::iota(numbers.begin(), numbers.end(), 0);
    random_.shuffle(numbers);
    return numbers;
  }

  // All sizes after the first become multiples of `grain`.
  Id shaped(Id x, size_t rank, int64_t grain) {
    const Shape own = shape(x);
    if (own.size() == rank && own.elements() <= kMostElements &&
        std::all_of(own.begin() + 1, own.end(), [&](int64_t size) { return size % grain == 0; }))
      return x;
    Shape wanted = {random_.between(1, 3)};
    while (wanted.size() < rank)
      wanted.push_back(grain *
                       random_.between(1, grain > 1 ? (rank > 4 ? 1 : 2) : (rank > 4 ? 4 : 9)));
    return fit(x, wanted);
  }

  static Range range_of(Domain domain) {
    return domain == Domain::kAny        ? Range()
           : domain == Domain::kUnit     ? Range{-0.9, 0.9}
           : domain == Domain::kPositive ? Range{0.5, 1.5}
                                         : Range{1.5, 2.5};
  }

  Id conditioned(Id x, Domain domain) {
    if (domain == Domain::kAny) return x;
    const bool is_unit = domain == Domain::kUnit;
    const Id bounded = graph.add(is_unit ? "Tanh" : "Sigmoid", {x});
    graph[bounded].range = {is_unit ? -1. : 0., 1};
    const Id within =
        graph.add(is_unit ? "Scale" : "Shift", {bounded}, {}, is_unit ? 0.9 : range_of(domain).low);
    graph[within].range = range_of(domain);
    return within;
  }

  Id partner(Id x, Domain domain) {
    Shape own = shape(x);
    for (int64_t& size : own) size = random_.chance(0.25) ? 1 : size;
    if (own.size() > 1 && random_.chance(0.3)) own.erase(0);
    return graph.add_leaf("Weight", own, range_of(domain));
  }

  Random& random_;
};

std::vector<const Operator*> list_operators(size_t structure) {
  std::vector<const Operator*> found;
  if (structure >= kFixedStructures.size()) {
    for (const Operator& op : all_operators()) {
      if (static_cast<size_t>(op.family) == structure - kFixedStructures.size())
        found.push_back(&op);
    }
    return found;
  }
  Graph graph;
  Random random(0);
  graph.outputs = {Builder(graph, random).fixed(structure, graph.add_leaf("Input", {1, 1, 1, 1}))};
  for (const Id id : graph.operations()) {
    if (std::ranges::count(found, graph[id].op) == 0) found.push_back(graph[id].op);
  }
  return found;
}

}  // namespace

Id add_operator(Graph& graph, const Operator& op, Id input, Random& random) {
  return Builder(graph, random).drawn(op, input);
}

Id add_structure(Graph& graph, size_t structure, Id input, const Banned& banned, Random& random) {
  if (structure < kFixedStructures.size()) return Builder(graph, random).fixed(structure, input);
  for (int64_t left = random.between(3, 5); left > 0; --left) {
    const Operator* op = random.pick(operators_of(structure));
    if (!banned.contains(op)) input = add_operator(graph, *op, input, random);
  }
  return input;
}

const std::vector<const Operator*>& operators_of(size_t structure) {
  static const auto lists = [] {
    std::array<std::vector<const Operator*>, kStructureCount> all;
    for (size_t each = 0; each < all.size(); ++each) all[each] = list_operators(each);
    return all;
  }();
  return lists[structure];
}

}  // namespace tensorhound::models
