#include "spec/rules/symbolic_call.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace tensorhound {
namespace {

SymbolicLeaf make_leaf(z3::context& context, const std::string& name, size_t max_rank) {
  const auto whole = [&](std::string_view field) {
    return context.int_const(fmt::format("{}.{}", name, field).c_str());
  };
  const auto real = [&](std::string_view field) {
    return context.real_const(fmt::format("{}.{}", name, field).c_str());
  };
  SymbolicLeaf leaf{whole("integer"),
                    real("real"),
                    context.bool_const((name + ".finite").c_str()),
                    whole("text"),
                    whole("dtype"),
                    whole("rank"),
                    real("low"),
                    real("high"),
                    whole("layout"),
                    whole("fill"),
                    {}};
  for (size_t axis = 0; axis < max_rank; ++axis) leaf.sizes.push_back(whole(std::to_string(axis)));
  return leaf;
}

z3::expr below(const z3::expr& variable, size_t end) {
  return variable >= 0 && variable < static_cast<int>(end);
}

z3::expr is_among(const z3::expr& variable, KindSet kinds) {
  z3::expr any = variable.ctx().bool_val(false);
  for (const Kind kind : kinds.members()) any = any || is(variable, kind);
  return any;
}

z3::expr is_among(const z3::expr& variable, const std::vector<std::string>& texts) {
  z3::expr any = variable.ctx().bool_val(false);
  for (const std::string& text : texts) {
    any = any || variable == numeral(variable.ctx(), text_code(text));
  }
  return any;
}

z3::expr is_a_tensor(const SymbolicLeaf& leaf, const Type& type) {
  z3::expr all = below(leaf.rank, leaf.sizes.size() + 1) && leaf.low <= leaf.high &&
                 below(leaf.layout, type.may_be_sparse ? kLayoutNames.size() : kDenseLayoutCount) &&
                 below(leaf.fill, kFillNames.size());
  if (is_text(type.forms.front())) all = all && is(leaf.dtype, DType::kString);
  for (const z3::expr& size : leaf.sizes) all = all && size >= 0;
  return all;
}

class Decoder {
 public:
  explicit Decoder(const z3::model& model) : model_(model) {}

  bool truth(const z3::expr& variable) const { return model_.eval(variable, true).is_true(); }

  double number(const z3::expr& variable) const {
    // Z3 ends an inexact decimal with '?', where strtod stops.
    return std::strtod(model_.eval(variable, true).get_decimal_string(17).c_str(), nullptr);
  }

  template <typename Whole>
  Whole whole(const z3::expr& variable) const {
    return static_cast<Whole>(saturate_to_int64(number(variable)));
  }

  Value leaf(Kind kind, const SymbolicLeaf& leaf, const Type& type) const {
    switch (kind) {
      case Kind::kBool: return Value::of_bool(number(leaf.integer) != 0);
      case Kind::kInt: return Value::of_int(whole<int64_t>(leaf.integer));
      case Kind::kFloat:
        return Value::of_float(truth(leaf.is_finite) ? number(leaf.real)
                                                     : std::numeric_limits<double>::quiet_NaN());
      case Kind::kComplex: return Value::of_complex(1, 1);
      case Kind::kString: return Value::of_string(text(leaf.text, type.strings));
      case Kind::kConstant: return Value::of_constant(text(leaf.text, type.constants));
      case Kind::kDType: return Value::of_dtype(whole<DType>(leaf.dtype));
      case Kind::kTensor: return Value::of_tensor(tensor(leaf, type));
      default: return Value::none();
    }
  }

 private:
  std::string text(const z3::expr& variable, const std::vector<std::string>& options) const {
    for (const std::string& option : options) {
      if (text_code(option) == number(variable)) return option;
    }
    return options.front();
  }

  Tensor tensor(const SymbolicLeaf& leaf, const Type& type) const {
    Tensor tensor;
    tensor.dtype = whole<DType>(leaf.dtype);
    tensor.form = type.form_for(tensor.dtype).value_or(type.forms.front());
    tensor.layout = whole<Layout>(leaf.layout);
    tensor.fill = whole<Fill>(leaf.fill);
    tensor.low = number(leaf.low);
    tensor.high = number(leaf.high);
    for (size_t axis = 0; axis < whole<size_t>(leaf.rank); ++axis) {
      tensor.shape.push_back(whole<int64_t>(leaf.sizes[axis]));
    }
    tensor.fit_to_dtype();
    return tensor;
  }

  const z3::model& model_;
};

}  // namespace

z3::expr numeral(z3::context& context, double number) {
  if (number == std::floor(number)) {
    return context.int_val(fmt::format("{:.0f}", number + 0.0).c_str());
  }
  constexpr int kDigitsOfSmallestDouble = 1074;
  std::string digits = fmt::format("{:.{}f}", number, kDigitsOfSmallestDouble);
  digits.erase(digits.find_last_not_of('0') + 1);
  return context.real_val(digits.c_str());
}

void unify(z3::expr& left, z3::expr& right) {
  if (left.is_int() && right.is_real()) left = z3::to_real(left);
  if (left.is_real() && right.is_int()) right = z3::to_real(right);
}

z3::expr equal(z3::expr left, z3::expr right) {
  unify(left, right);
  return left == right;
}

SymbolicCall::SymbolicCall(z3::context& context, SignaturePtr signature, size_t max_rank)
    : context_(context), signature_(std::move(signature)) {
  for (const Parameter& parameter : signature_->parameters) {
    const std::string& name = parameter.name;
    SymbolicArgument argument{context.bool_const((name + ".given").c_str()),
                              context.int_const((name + ".kind").c_str()),
                              context.int_const((name + ".leaf_kind").c_str()),
                              context.int_const((name + ".length").c_str()),
                              {}};
    const Type& type = parameter.type;
    const bool lists_tensors = type.item_kinds.has(Kind::kTensor);
    size_t leaves = std::max<size_t>(1, parameter.default_value.items.size());
    if (type.kinds.has(Kind::kList))
      leaves = std::max(leaves, lists_tensors ? max_rank : kMaxLength);
    const size_t axes = lists_tensors || type.kinds.has(Kind::kTensor) ? max_rank : 0;
    for (size_t item = 0; item < leaves; ++item) {
      argument.leaves.push_back(make_leaf(context, fmt::format("{}[{}]", name, item), axes));
    }
    arguments_.push_back(std::move(argument));
  }
}

z3::expr SymbolicCall::is_well_typed() const {
  z3::expr all = context_.bool_val(true);
  for (size_t index = 0; index < arguments_.size(); ++index) {
    all = all && is_well_typed(arguments_[index], signature_->parameters[index]);
  }
  return all;
}

z3::expr SymbolicCall::is_well_typed(const SymbolicArgument& argument,
                                     const Parameter& parameter) const {
  const Type& type = parameter.type;
  const SymbolicLeaf& first = argument.leaves.front();
  const z3::expr is_list = is(argument.kind, Kind::kList);
  z3::expr given =
      is_among(argument.kind, type.kinds) &&
      z3::implies(is_list, is_among(argument.leaf_kind, type.item_kinds) &&
                               below(argument.length, argument.leaves.size() + 1)) &&
      z3::implies(is(argument.kind, Kind::kString), is_among(first.text, type.strings)) &&
      z3::implies(is(argument.kind, Kind::kConstant), is_among(first.text, type.constants));
  KindSet leaf_kinds = type.kinds;
  leaf_kinds.add(type.item_kinds);
  for (const SymbolicLeaf& leaf : argument.leaves) {
    if (leaf_kinds.has(Kind::kTensor)) given = given && is_a_tensor(leaf, type);
    if (leaf_kinds.overlaps({Kind::kTensor, Kind::kDType})) {
      given = given && below(leaf.dtype, kDTypeCount - (type.has_text() ? 0 : 1));
    }
    if (leaf_kinds.has(Kind::kBool)) {
      given = given && z3::implies(is(argument.leaf_kind, Kind::kBool), below(leaf.integer, 2));
    }
  }
  const z3::expr absent = parameter.is_optional ? has_value(argument, parameter.default_value)
                                                : context_.bool_val(false);
  return z3::ite(argument.is_given, given, absent) &&
         (is_list || (argument.leaf_kind == argument.kind && argument.length == 1));
}

z3::expr SymbolicCall::has_value(const SymbolicArgument& argument, const Value& value) const {
  z3::expr all = is(argument.kind, value.kind);
  if (value.kind == Kind::kList)
    all = all && argument.length == static_cast<int>(value.items.size());
  size_t item = 0;
  for_each_leaf(value, [&](const Value& known) {
    const SymbolicLeaf& leaf = argument.leaves[item++];
    all = all && is(argument.leaf_kind, known.kind);
    if (known.kind == Kind::kFloat) {
      all = all && (std::isfinite(known.real)
                        ? leaf.is_finite && equal(leaf.real, numeral(context_, known.real))
                        : !leaf.is_finite);
    } else if (known.is_number()) {
      all = all && leaf.integer == context_.int_val(known.integer);
    } else if (kTextKinds.has(known.kind)) {
      all = all && leaf.text == numeral(context_, text_code(known.text));
    } else if (known.kind == Kind::kDType) {
      all = all && is(leaf.dtype, known.dtype);
    }
  });
  return all;
}

bool SymbolicCall::covers(Slot slot) const {
  const std::vector<SymbolicLeaf>& leaves = arguments_[slot.parameter].leaves;
  return slot.item < leaves.size() &&
         (slot.field != Field::kSize || slot.axis < leaves[slot.item].sizes.size());
}

z3::expr SymbolicCall::variable(const Call& call, Slot slot) const {
  const SymbolicArgument& argument = arguments_[slot.parameter];
  const SymbolicLeaf& leaf = argument.leaves[slot.item];
  switch (slot.field) {
    case Field::kKind: return argument.kind;
    case Field::kLength: return argument.length;
    case Field::kNumber:
      return leaf_at(call.effective(slot.parameter), slot).kind == Kind::kFloat ? leaf.real
                                                                                : leaf.integer;
    case Field::kText: return leaf.text;
    case Field::kDType: return leaf.dtype;
    case Field::kRank: return leaf.rank;
    case Field::kSize: return leaf.sizes[slot.axis];
    case Field::kLow: return leaf.low;
    case Field::kHigh: return leaf.high;
    case Field::kLayout: return leaf.layout;
    case Field::kFill: break;
  }
  return leaf.fill;
}

z3::expr SymbolicCall::matches(const Call& call, Slot slot) const {
  const SymbolicArgument& argument = arguments_[slot.parameter];
  const Value& value = call.arguments[slot.parameter];
  if (slot.field == Field::kKind) {
    if (!value.is_given()) return !argument.is_given;
    const z3::expr same_kind = argument.is_given && is(argument.kind, value.kind);
    return value.items.empty() ? same_kind
                               : same_kind && is(argument.leaf_kind, value.items.front().kind);
  }
  const double number = read_slot(call, slot);
  const z3::expr& is_finite = argument.leaves[slot.item].is_finite;
  if (!std::isfinite(number)) return !is_finite;
  const z3::expr same = equal(variable(call, slot), numeral(context_, number));
  return slot.field == Field::kNumber ? same && is_finite : same;
}

Call SymbolicCall::decode(const z3::model& model) const {
  const Decoder decoder(model);
  Call call(signature_);
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const SymbolicArgument& argument = arguments_[index];
    if (!decoder.truth(argument.is_given)) continue;
    std::vector<Value> leaves(decoder.whole<size_t>(argument.length));
    for (size_t item = 0; item < leaves.size(); ++item) {
      leaves[item] = decoder.leaf(decoder.whole<Kind>(argument.leaf_kind), argument.leaves[item],
                                  signature_->parameters[index].type);
    }
    const bool is_list = decoder.whole<Kind>(argument.kind) == Kind::kList;
    call.arguments[index] = is_list ? Value::of_list(std::move(leaves)) : leaves.front();
  }
  return call;
}

}  // namespace tensorhound
