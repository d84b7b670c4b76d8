#include "gen/drawer.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tensorhound {
namespace {

constexpr double kLargestOrdinaryNumber = 1024;
constexpr double kSparseShare = 0.03;

bool is_common(DType dtype) {
  return dtype <= DType::kUInt8 || dtype == DType::kString ||
         (dtype >= DType::kFloat16 && dtype <= DType::kComplex128 && dtype != DType::kComplex32);
}

double usual_weight(DType dtype) {
  switch (dtype) {
    case DType::kFloat32: return 12;
    case DType::kFloat64:
    case DType::kInt64: return 6;
    case DType::kInt32:
    case DType::kFloat16:
    case DType::kBFloat16:
    case DType::kComplex64:
    case DType::kBool: return 2;
    default: return traits(dtype).category == Category::kQuantized ? 0.4 : 1;
  }
}

}  // namespace

Drawer::Drawer(uint64_t seed, const ValueLimits& limits) : random_(seed), limits_(limits) {
  for (const DType dtype : limits.dtypes) {
    dtype_weights_[static_cast<size_t>(dtype)] = usual_weight(dtype);
  }
}

bool Drawer::is_within_limits(const Call& call) const {
  bool fits = true;
  for_each_tensor(call, [&](const Tensor& tensor) {
    fits = fits && tensor.shape.elements() <= limits_.max_elements && allows(tensor.dtype);
  });
  return fits;
}

const Tensor* Drawer::some_tensor(const Call& call) {
  const Tensor* chosen = nullptr;
  size_t seen = 0;
  for_each_tensor(call, [&](const Tensor& tensor) {
    if (random_.below(++seen) == 0) chosen = &tensor;
  });
  return chosen;
}

// 0 where the draw met nothing that could be a size.
int64_t Drawer::size_in(const Call& call) {
  if (call.arguments.empty()) return 0;
  const Value& argument = random_.pick(call.arguments);
  const Value& leaf = argument.items.empty() ? argument : random_.pick(argument.items);
  const Tensor* tensor = leaf.kind == Kind::kInt ? nullptr : some_tensor(call);
  const int64_t size =
      tensor != nullptr && tensor->shape.size() > 0 ? random_.pick(tensor->shape) : leaf.integer;
  return size > 0 && static_cast<double>(size) <= kLargestOrdinaryNumber ? size : 0;
}

int64_t Drawer::size(const Call& context) {
  if (const int64_t shared = random_.chance(0.35) ? size_in(context) : 0) return shared;
  if (random_.chance(0.92))
    return 1 +
           static_cast<int64_t>(random_.weighted(std::array{2., 3., 3., 2.5, 1.5, 1.2, .6, 1.}));
  // Around the widths of vector registers, where kernels switch to their tail loops.
  return random_.pick(std::array{9, 10, 12, 12, 15, 16, 16, 17, 24, 32, 33, 64});
}

int64_t Drawer::integer(const Call& context) {
  switch (random_.weighted(std::array{5.5, 3.5, 1.})) {
    case 0: return random_.pick(std::array{-1, 0, 0, 1, 1, 1, 2, 2});
    case 1: return size(context);
    default: return random_.between(-5, -1);
  }
}

double Drawer::real() {
  if (random_.chance(0.3)) return std::round(((random_.unit() * 6) - 2) * 64) / 64;
  return random_.pick(std::array{0., 0.5, 0.5, 1., 1., 0.1, 0.25, 2., -1., 1e-5, 0.9, 3., 10.});
}

Value Drawer::complex_number() {
  const double real_part = real();
  return Value::of_complex(real_part, real());
}

size_t Drawer::rank() { return random_.weighted(std::array{0.6, 2.5, 3., 2.5, 2., 0.8, 0.15}); }

DType Drawer::dtype() { return static_cast<DType>(random_.weighted(dtype_weights_)); }

Layout Drawer::layout(const Type& type) {
  if (type.may_be_sparse && !limits_.is_plain && random_.chance(kSparseShare)) {
    return random_.chance(0.7) ? Layout::kSparseCoo : Layout::kSparseCsr;
  }
  return static_cast<Layout>(
      random_.weighted(std::array{10., 1., 1., limits_.is_plain ? 0. : 1., 1., 0.5}));
}

Form Drawer::form(const Type& type) {
  return type.forms.size() == 1 ? type.forms.front() : random_.pick(type.forms);
}

void Drawer::range(Tensor& tensor, const Call& context) {
  using Range = std::pair<double, double>;
  const auto bound = static_cast<double>(size(context));
  const bool is_whole = traits(tensor.dtype).holds_whole_numbers();
  std::tie(tensor.low, tensor.high) = is_whole
                                          ? random_.pick(std::array<Range, 8>{{{0, bound - 1},
                                                                               {0, bound - 1},
                                                                               {0, 1},
                                                                               {0, 0},
                                                                               {1, bound},
                                                                               {bound, bound},
                                                                               {-bound, bound},
                                                                               {-100, 100}}})
                                          : random_.pick(std::array<Range, 8>{{{-2, 2},
                                                                               {-2, 2},
                                                                               {-1, 1},
                                                                               {0, 1},
                                                                               {0.125, 0.875},
                                                                               {1, 10},
                                                                               {-100, 100},
                                                                               {bound, bound}}});
  tensor.fill = static_cast<Fill>(random_.weighted(std::array{10., 1.5, 0.7, 0.7, 0., 0.7}));
  tensor.fit_to_dtype();
}

Tensor Drawer::tensor(const Type& type, const Call& context) {
  Tensor drawn;
  const Tensor* model = some_tensor(context);
  drawn.dtype = model != nullptr && random_.chance(0.65) ? model->dtype : dtype();
  if (model != nullptr && random_.chance(0.3)) {
    drawn.shape = model->shape;
  } else {
    for (size_t axes = rank(); axes > 0; --axes) drawn.shape.push_back(size(context));
  }
  while (drawn.shape.elements() > limits_.max_elements) {
    int64_t& largest = *std::ranges::max_element(drawn.shape);
    largest = (largest + 1) / 2;
  }
  drawn.layout = layout(type);
  drawn.form = form(type);
  drawn.fit_to_dtype();
  range(drawn, context);
  return drawn;
}

Kind Drawer::kind(KindSet kinds) {
  std::array<double, kKindNames.size()> weights = {0, 1, 1, 3, 2, 2, 3, 2, 6, 3, 0.5};
  for (size_t index = 0; index < weights.size(); ++index) {
    if (!kinds.has(static_cast<Kind>(index))) weights[index] = 0;
  }
  return static_cast<Kind>(random_.weighted(weights));
}

Value Drawer::leaf(Kind kind, const Type& type, const Call& context) {
  switch (kind) {
    case Kind::kBool: return Value::of_bool(random_.chance(0.5));
    case Kind::kInt: return Value::of_int(integer(context));
    case Kind::kFloat: return Value::of_float(real());
    case Kind::kComplex: return complex_number();
    case Kind::kString: return Value::of_string(random_.pick(type.strings));
    case Kind::kConstant: return Value::of_constant(random_.pick(type.constants));
    case Kind::kDType: {
      const Tensor* model = some_tensor(context);
      return Value::of_dtype(model != nullptr && random_.chance(0.4) ? model->dtype : dtype());
    }
    case Kind::kTensor: return Value::of_tensor(tensor(type, context));
    default: return Value::none();
  }
}

Value Drawer::value(const Type& type, const Call& context) {
  const Kind chosen = kind(type.kinds);
  if (chosen != Kind::kList) return leaf(chosen, type, context);
  const Kind item_kind = kind(type.item_kinds);
  std::vector<Value> items;
  const Tensor* model =
      item_kind == Kind::kInt && random_.chance(0.2) ? some_tensor(context) : nullptr;
  if (model != nullptr) {
    for (const int64_t size : model->shape) items.push_back(Value::of_int(size));
    return Value::of_list(std::move(items));
  }
  const bool repeats = random_.chance(item_kind == Kind::kTensor ? 0.7 : 0.3);
  for (size_t left = 1 + random_.weighted(std::array{3., 4., 2.5, 1.5, .3, .5}); left > 0; --left) {
    items.push_back(repeats && !items.empty() ? items.front() : leaf(item_kind, type, context));
  }
  return Value::of_list(std::move(items));
}

Value Drawer::argument(const Parameter& parameter, const Call& context) {
  // Keyword-only arguments, such as out and dtype, are the ones that callers seldom pass.
  const double absence = parameter.passing == Passing::kKeywordOnly ? 0.7 : 0.35;
  if (parameter.is_optional && random_.chance(absence)) return {};
  return value(parameter.type, context);
}

Call Drawer::call(const SignaturePtr& signature) {
  Call drawn(signature);
  for (size_t index = 0; index < drawn.arguments.size(); ++index) {
    drawn.arguments[index] = argument(signature->parameters[index], drawn);
  }
  return drawn;
}

Call Drawer::plain_call(const SignaturePtr& signature) {
  Call plain = call(signature);
  const int64_t usual = random_.between(1, 4);
  const size_t usual_rank = rank();
  bool is_first = true;
  const auto simplify = [&](Value& leaf) {
    if (leaf.kind == Kind::kInt)
      leaf.integer = random_.pick(std::array<int64_t, 5>{0, 1, 1, usual, usual});
    if (leaf.kind != Kind::kTensor) return;
    Tensor tensor{.layout = leaf.tensor.is_sparse() ? Layout::kSparseCoo : Layout::kContiguous,
                  .shape = {},
                  .low = 0.125,
                  .high = 0.875};
    for (size_t axes = random_.chance(0.5) ? usual_rank : rank(); axes > 0; --axes) {
      tensor.shape.push_back(usual);
    }
    if (random_.chance(std::exchange(is_first, false) ? 0.1 : 0.25)) {
      tensor = {.dtype = DType::kInt64,
                .shape = tensor.shape,
                .low = 0,
                .high = static_cast<double>(usual - 1)};
    }
    tensor.form = leaf.tensor.form;
    // One string is the usual case, where it is a file, a pattern or a separator.
    if (is_text(tensor.form) && random_.chance(0.5)) tensor.shape = {};
    tensor.fit_to_dtype();
    if (allows(tensor.dtype) && tensor.shape.elements() <= limits_.max_elements)
      leaf.tensor = tensor;
  };
  for (size_t index = 0; index < plain.arguments.size(); ++index) {
    if (signature->parameters[index].is_optional && random_.chance(0.7))
      plain.arguments[index] = {};
    for_each_leaf(plain.arguments[index], simplify);
  }
  return plain;
}

ValueLimits plain_part(ValueLimits limits) {
  std::erase_if(limits.dtypes, std::not_fn(is_common));
  limits.is_plain = true;
  return limits;
}

bool has_common_types(const Call& call) {
  bool common = std::ranges::all_of(call.arguments,
                                    [](const Value& value) { return is_common(value.dtype); });
  for_each_tensor(call, [&](const Tensor& tensor) {
    common = common && is_common(tensor.dtype) && !tensor.is_sparse();
  });
  return common;
}

bool is_plain(const Call& call) {
  bool is_expanded = false;
  for_each_tensor(call, [&](const Tensor& tensor) {
    is_expanded = is_expanded || tensor.layout == Layout::kExpanded;
  });
  return !is_expanded && is_ordinary(call) && has_common_types(call);
}

bool is_ordinary(const Call& call) {
  bool ordinary = true;
  for (const Value& argument : call.arguments) {
    ordinary = ordinary && argument.items.size() <= kMaxLength;
    for_each_leaf(argument, [&](const Value& leaf) {
      const Tensor& tensor = leaf.tensor;
      ordinary = ordinary && std::abs(leaf.number()) <= kLargestOrdinaryNumber &&
                 tensor.is_finite() && tensor.shape.elements() > 0 &&
                 std::max(-tensor.low, tensor.high) <= kLargestOrdinaryNumber;
    });
  }
  return ordinary;
}

}  // namespace tensorhound
