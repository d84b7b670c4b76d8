#include "gen/edges.h"

#include <algorithm>
#include <limits>

#include "gen/mutator.h"

#include "ir/subscripts.h"

namespace tensorhound {
namespace {

// Either tiny, or so large that an allocation of that size fails at once. Sizes in between would
// spend the run on honest work.
int64_t edge_integer(Random& random) {
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  constexpr int64_t kOne = 1;
  if (random.chance(0.4)) return random.pick(std::array{0, 0, -1, -1, -2, 1, 127, 256});
  return random.pick(std::array{kMax, kMax, kMax - 1, -kMax - 1, -kMax - 1, -kMax, (kOne << 31) - 1,
                                kOne << 31, -(kOne << 31), kOne << 32, (kOne << 32) + 1, kOne << 40,
                                -(kOne << 40), kOne << 55, kOne << 62});
}

double edge_real(Random& random) {
  using Limits = std::numeric_limits<double>;
  return random.pick(std::array{Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), 0.0,
                                -0.0, -1.0, Limits::max(), Limits::lowest(), Limits::denorm_min(),
                                0x1p63, -0x1p63, 1e-30, 1e30});
}

void set_edge_range(Tensor& tensor, Random& random) {
  const DTypeTraits& dtype = traits(tensor.dtype);
  // Far out of any buffer, yet too small to wrap round to its start once scaled to bytes.
  const double far = std::min(dtype.highest, 0x1p40);
  const std::array ends = {dtype.lowest, dtype.lowest, dtype.highest, far, -far, -1., -1., 0., 1.};
  const double first = random.pick(ends);
  const double second = random.chance(0.4) ? first : random.pick(ends);
  tensor.low = std::min(first, second);
  tensor.high = std::max(first, second);
  tensor.fill = random.chance(0.6) ? Fill::kEdges : Fill::kRandom;
}

void add_typo(std::string& text, Random& random) {
  do {
    const size_t place = random.below(text.size() + 1);
    const std::string inserted = random.pick(std::array{"", "a", "b", "z", ",", ".", "...", "->"});
    text.replace(place, random.below(3), inserted);
  } while (random.chance(0.4));
}

void add_tensor_edge(Tensor& tensor, Call& call, Drawer& drawer) {
  Random& random = drawer.random();
  Shape& shape = tensor.shape;
  if ((tensor.is_sparse() || tensor.form == Form::kRagged) && drawer.limits().breaks_structure &&
      random.chance(0.4)) {
    tensor.form = tensor.is_sparse() ? Form::kBrokenSparse : Form::kBrokenRagged;
    tensor.fit_to_dtype();
    return;
  }
  switch (random.weighted(std::array{3., 2., 1., 4., 2., 1.5, 1., 0.3})) {
    case 0:
      if (shape.size() == 0) shape.push_back(0);
      random.pick(shape) = 0;
      break;
    case 1:
      if (shape.size() > 0) replace_size(call, random.pick(shape), random.between(0, 1));
      break;
    case 2: shape = random.pick(std::array{Shape(), Shape{0}, Shape{1}}); break;
    case 3: set_edge_range(tensor, random); break;
    case 4:
      tensor.fill = random.pick(std::array{Fill::kSomeNonFinite, Fill::kNan, Fill::kInfinity});
      break;
    case 5: tensor.layout = static_cast<Layout>(random.between(1, kDenseLayoutCount - 1)); break;
    case 6: tensor.dtype = random.pick(drawer.limits().dtypes); break;
    default:
      if (shape.size() < 2) break;
      random.pick(shape) = int64_t{1} << 32;
      if (shape.elements() > 0) *std::ranges::min_element(shape) = 0;
      break;
  }
  tensor.fit_to_dtype();
}

// Past the small arrays that kernels keep on the stack. Lists of one length grow together.
void lengthen_lists(Call& call, size_t old_length, Random& random) {
  const size_t length = random.pick(std::array<size_t, 6>{9, 9, 10, 12, 17, 33});
  for (Value& argument : call.arguments) {
    std::vector<Value>& items = argument.items;
    if (items.size() != old_length) continue;
    // More sizes of any other value would make a huge result.
    const bool are_whole = items.back().kind == Kind::kInt;
    items.resize(length, are_whole ? Value::of_int(1) : Value(items.back()));
  }
}

}  // namespace

void add_edge(Call& call, Drawer& drawer) {
  if (call.arguments.empty()) return;
  Random& random = drawer.random();
  const size_t index = random.below(call.arguments.size());
  Value& argument = call.arguments[index];
  const Type& type = call.signature->parameters[index].type;
  if (argument.kind <= Kind::kNone) argument = drawer.value(type, call);
  if (argument.kind == Kind::kList && (argument.items.empty() || random.chance(0.1))) {
    argument.items.clear();
    return;
  }
  if (argument.kind == Kind::kList && random.chance(0.1)) {
    lengthen_lists(call, argument.items.size(), random);
    return;
  }
  // Rules of format 1 have these three kinds for what may also be complex.
  if (argument.is_number() && type.kinds.has_all(kNumberKinds) && random.chance(0.15)) {
    argument = drawer.complex_number();
    return;
  }
  Value& leaf = argument.items.empty() ? argument : random.pick(argument.items);
  switch (leaf.kind) {
    case Kind::kBool: leaf.integer = 1 - leaf.integer; break;
    case Kind::kInt: leaf.integer = edge_integer(random); break;
    case Kind::kFloat: leaf.real = edge_real(random); break;
    case Kind::kDType: leaf.dtype = random.pick(drawer.limits().dtypes); break;
    case Kind::kTensor: add_tensor_edge(leaf.tensor, call, drawer); break;
    default: break;
  }
  if (leaf.is_number() && random.chance(0.3)) {
    std::ranges::fill(argument.items, Value(leaf));
  }
}

void add_corners(Call& call, Random& random) {
  const int64_t highest = random.chance(0.75) ? std::numeric_limits<int64_t>::max()
                                              : std::numeric_limits<int32_t>::max();
  const std::array<int64_t, 6> corners = {-highest - 1, highest, (highest / 2) + 1, -1, -1, 0};
  const double share = random.pick(std::array{0.3, 0.6, 1.});
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      if (!random.chance(share)) return;
      if (leaf.kind == Kind::kInt) leaf.integer = random.pick(corners);
      if (leaf.kind == Kind::kBool) leaf.integer = random.between(0, 1);
      Tensor& tensor = leaf.tensor;
      const DTypeTraits& dtype = traits(tensor.dtype);
      if (leaf.kind != Kind::kTensor || dtype.category != Category::kInteger) return;
      tensor.fill = Fill::kRandom;
      tensor.low = tensor.high =
          random.pick(std::array{dtype.lowest, dtype.lowest, dtype.highest, -0x1p40, -1., -1., 0.});
      tensor.fit_to_dtype();
    });
  }
}

void add_foreign_value(Call& call, Random& random) {
  if (call.arguments.empty()) return;
  if (std::optional<Call> spelled = with_subscripts_spelled(call)) {
    call = std::move(*spelled);
    for (Value& argument : call.arguments) {
      if (argument.kind == Kind::kString) add_typo(argument.text, random);
    }
    return;
  }
  Value& argument = random.pick(call.arguments);
  argument = argument.kind == Kind::kString ? Value::of_string(random.chance(0.5) ? "" : "?")
                                            : Value::none();
}

}  // namespace tensorhound
