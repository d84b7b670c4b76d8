#include "gen/programs/call_fitter.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "gen/programs/inputs.h"
#include "ir/subscripts.h"

namespace tensorhound {
namespace {

constexpr int kRepairSteps = 40;
constexpr int kJoinSteps = 10;
constexpr int kJoinTries = 4;
// Learned rules can be too strict, so some calls are not repaired, and some are tried although the
// repair has failed.
constexpr double kShareTriedAsDrawn = 0.3;
constexpr double kShareTriedAnyway = 0.25;

Value& leaf_in(Call& call, Slot slot) { return leaf_at(call.arguments[slot.parameter], slot); }

bool takes_numbers(const Type& type) { return type.kinds.has(Kind::kFloat); }

// Such as a device or a memory format, which seldom matter and make a script longer.
bool is_clutter(const Value& argument, const Parameter& parameter) {
  return argument == parameter.default_value || argument.kind == Kind::kNone ||
         argument.kind == Kind::kConstant ||
         (argument.kind == Kind::kString && parameter.type.strings.size() == 1);
}

// A layer is built before the program runs, so it cannot take the program's values.
bool is_fit_for_a_program(const Call& call) {
  bool is_fit = true;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    is_fit &= call.arguments[index].is_given() || parameter.is_optional;
    for_each_leaf(call.arguments[index], [&](const Value& leaf) {
      is_fit &= leaf.kind != Kind::kTensor ||
                (index >= call.signature->constructor_arity.value_or(0) &&
                 !leaf.tensor.is_sparse() && leaf.tensor.form == Form::kPlain &&
                 leaf.tensor.is_finite() && leaf.tensor.shape.elements() > 0);
    });
  }
  return is_fit;
}

// Sizes that were alike stay alike. Shapes line up at their ends, as they do to broadcast.
void map_sizes(Call& call, const Shape& from, const Shape& to) {
  const auto mapped = [&](int64_t size) {
    for (size_t back = 1; back <= std::min(from.size(), to.size()); ++back) {
      if (size > 1 && from[from.size() - back] == size) return to[to.size() - back];
    }
    return size;
  };
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      if (leaf.kind == Kind::kInt && leaf.integer > 3) leaf.integer = mapped(leaf.integer);
      if (leaf.kind != Kind::kTensor) return;
      if (leaf.tensor.shape == from) {
        leaf.tensor.shape = to;
      } else {
        std::ranges::transform(leaf.tensor.shape, leaf.tensor.shape.begin(), mapped);
      }
    });
  }
}

// Some calls take only an axis of length 1.
int64_t some_axis_of(const Shape& shape, Random& random) {
  std::vector<double> weights;
  for (const int64_t size : shape) weights.push_back(size == 1 ? 4 : 1);
  return random.chance(0.4) ? -1 : static_cast<int64_t>(random.weighted(weights));
}

}  // namespace

Call CallFitter::starting_call(const Operation& operation, const RuleSet& rules) {
  std::vector<const Call*> known;
  for (const Call& call : operation.accepted()) {
    if (call.signature == rules.signature) known.push_back(&call);
  }
  for (const Call& call : rules.examples) known.push_back(&call);
  Call call = !known.empty() && random_.chance(0.55) ? *random_.pick(known)
              : random_.chance(rules.rules.empty() ? 0.7 : 0.2)
                  ? drawer_.plain_call(rules.signature)
                  : drawer_.call(rules.signature);
  call.signature = rules.signature;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = rules.signature->parameters[index];
    Value& argument = call.arguments[index];
    if (random_.chance(0.2)) argument = drawer_.argument(parameter, call);
    // A size or a position in a tensor is not known while compiling, so few compilers take it.
    if (argument.kind == Kind::kTensor && parameter.type.kinds.has(Kind::kInt) &&
        !takes_numbers(parameter.type) && random_.chance(0.9))
      argument = Value::of_int(random_.between(0, 3));
    const bool is_a_layers_own =
        index < rules.signature->constructor_arity.value_or(0) && parameter.type.has_tensors();
    if (parameter.is_optional && (parameter.name == "out" || is_a_layers_own ||
                                  (is_clutter(argument, parameter) && random_.chance(0.9))))
      argument = {};
  }
  return call;
}

void CallFitter::adapt(Call& call, Slot slot, const Tensor& tensor) {
  const Tensor old = leaf_in(call, slot).tensor;
  map_sizes(call, old.shape, tensor.shape);
  for_each_tensor(call, [&](Tensor& other) {
    if (other.dtype == old.dtype) other.dtype = tensor.dtype;
    other.fit_to_dtype();
  });
}

// Lists of whole numbers are mostly shapes or axes, and these are the usual ones.
std::vector<int64_t> CallFitter::list_from(const Shape& shape) {
  std::vector<int64_t> list(shape.begin(), shape.end());
  const auto some = [&] { return list.begin() + random_.between(0, std::ssize(list) - 1); };
  switch (list.empty() ? 0 : random_.weighted(std::array{1., 1., 1., 2.5, 1., 1., 1., 1.})) {
    case 0: list.insert(list.begin(), random_.between(1, 3)); break;
    case 1: random_.shuffle(list); break;
    case 2:
      std::iota(list.begin(), list.end(), 0);
      random_.shuffle(list);
      break;
    case 3: list = {some_axis_of(shape, random_)}; break;
    case 4: list.erase(list.begin(), some()); break;
    case 5:
      list.erase(some() + 1, list.end());
      list.back() = -1;
      break;
    case 6: list.insert(some(), 1); break;
    default: std::ranges::replace(list, 1, random_.between(1, 3)); break;
  }
  list.resize(std::min(list.size(), kMaxLength));
  return list;
}

// Neutral constants invite rewrites, and large ones show arithmetic in too few bits.
Value CallFitter::scalar_beside(const Tensor& model) {
  if (model.dtype == DType::kInt64 && random_.chance(0.4))
    return Value::of_int(random_.pick(std::array{-1, 1, 1}) *
                         random_.between(int64_t{1} << 29, int64_t{9} << 28));
  if (traits(model.dtype).holds_whole_numbers() ? random_.chance(0.85) : random_.chance(0.3))
    return Value::of_int(random_.pick(std::array{0, 1, 1, -1, 2, 2, 3, 5, 100}));
  return Value::of_float(random_.chance(0.6) ? drawer_.real()
                                             : random_.pick(std::array{1., 2., 2., 0.5, 1e-3}));
}

void CallFitter::vary_argument(Value& argument, const Type& type, const Tensor& model) {
  const Value before = argument;
  if (takes_numbers(type) && (argument.is_number() || argument.kind == Kind::kTensor)) {
    if (!random_.chance(argument.kind == Kind::kBool ? 0.95 : 0.45)) return;
    // Where a call takes no tensor, its numbers mostly decide how large its result is.
    argument = bindings_.empty() && random_.chance(0.6) ? Value::of_int(draw_program_size(random_))
                                                        : scalar_beside(model);
    if (!type.admits(argument)) argument = Value::of_float(argument.number());
  } else if (argument.kind == Kind::kInt && model.shape.size() > 0) {
    const int64_t size = random_.pick(model.shape);
    if (random_.chance(0.3))
      argument.integer = random_.pick(std::array<int64_t, 8>{0, 0, 1, -1, 2, size, size, size - 1});
  } else if (argument.kind == Kind::kList && !argument.items.empty() &&
             argument.items.front().kind == Kind::kInt) {
    if (!random_.chance(0.5)) return;
    argument.items.clear();
    for (const int64_t item : list_from(model.shape)) argument.items.push_back(Value::of_int(item));
  } else if (type.kinds.has(Kind::kDType) && !type.has_tensors() && random_.chance(0.3)) {
    argument = Value::of_dtype(random_.chance(0.5) ? drawer_.dtype() : draw_program_dtype(drawer_));
  }
  if (!type.admits(argument)) argument = before;
}

void CallFitter::vary_options(Call& call, const Tensor* model) {
  const Tensor some = model != nullptr ? *model : draw_program_input(drawer_);
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    if (std::ranges::none_of(bindings_,
                             [&](const Binding& each) { return each.slot.parameter == index; }))
      vary_argument(call.arguments[index], call.signature->parameters[index].type, some);
  }
}

// Shortens one axis. Options that say where a part lies are mostly that axis, zero or its length.
void CallFitter::make_a_part(Shape& shape, Call& call) {
  const auto axis = static_cast<int64_t>(random_.below(shape.size()));
  int64_t& size = shape[static_cast<size_t>(axis)];
  size = random_.between(1, std::max<int64_t>(1, size - 1));
  std::vector<Value*> options;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    if (!parameter.type.kinds.has(Kind::kInt) || takes_numbers(parameter.type)) continue;
    options.push_back(&call.arguments[index]);
    *options.back() = parameter.is_optional ? Value() : Value::of_int(0);
  }
  if (options.empty()) return;
  *random_.pick(options) = Value::of_int(random_.chance(0.7) ? size : -size);
  *options.front() = Value::of_int(axis);
}

// A part, or a shape that broadcasts in either direction.
void CallFitter::make_unlike(Shape& shape, Call& call) {
  if (shape.size() > 0 && random_.chance(0.4)) return make_a_part(shape, call);
  for (int64_t& size : shape) {
    if (random_.chance(size == 1 ? 0.6 : 0.25)) size = size == 1 ? draw_program_size(random_) : 1;
  }
  while (shape.size() > 0 && random_.chance(0.4)) shape.erase(0);
}

// Most are like the first operand, and few are constant.
void CallFitter::vary_free_tensors(Call& call, bool wants_unlike) {
  for (const Slot slot : free_tensors(call)) {
    Tensor& tensor = leaf_in(call, slot).tensor;
    const Tensor drawn = draw_program_input(drawer_);
    tensor.layout = drawn.layout;
    if (!traits(tensor.dtype).holds_whole_numbers() && tensor.uses_range() && random_.chance(0.6))
      tensor = {tensor.dtype,
                tensor.layout,
                Fill::kRandom,
                0,
                tensor.shape,
                tensor.low > 0 ? 0.125 : -2,
                2};
    if (bindings_.empty()) continue;
    // Indices and masks must keep their dtypes, which the repair sees to where there are rules.
    if (random_.chance(traits(tensor.dtype).holds_whole_numbers() ? 0.4 : 0.8)) {
      tensor.dtype = bindings_.front().operand.tensor.dtype;
      tensor.fit_to_dtype();
    }
    if (!wants_unlike && random_.chance(0.5)) continue;
    tensor.shape = bindings_.front().operand.tensor.shape;
    if (wants_unlike || random_.chance(0.55)) make_unlike(tensor.shape, call);
  }
}

std::vector<Slot> CallFitter::free_tensors(const Call& call) const {
  std::vector<Slot> slots = slots_of(call);
  std::erase_if(slots, [&](Slot slot) {
    return slot.field != Field::kRank || std::ranges::count(bindings_, slot, &Binding::slot) > 0;
  });
  return slots;
}

void CallFitter::bind(Call& call, Slot slot, const Operand& operand) {
  leaf_in(call, slot).tensor = operand.tensor;
  bindings_.push_back({slot, operand});
}

bool CallFitter::repair(Call& call, const RuleSet& rules, int steps) {
  std::vector<Slot> pinned;
  pinned.reserve(bindings_.size());
  for (const Binding& binding : bindings_) pinned.push_back(binding.slot);
  Repairer repairer(rules, drawer_);
  repairer.pin(pinned);
  Call repaired = call;
  const bool is_mended =
      repairer.repair(repaired, steps) && std::ranges::all_of(bindings_, [&](const Binding& each) {
        return leaf_in(repaired, each.slot) == Value::of_tensor(each.operand.tensor);
      });
  if (is_mended) call = std::move(repaired);
  return is_mended;
}

void CallFitter::join(Call& call, const RuleSet& rules, Slot slot,
                      std::span<const Operand> offered) {
  const Tensor free = leaf_in(call, slot).tensor;
  std::vector<double> weights;
  for (const Operand& operand : offered) {
    const bool is_taken = std::ranges::any_of(
        bindings_, [&](const Binding& each) { return each.operand.id == operand.id; });
    weights.push_back((operand.tensor.shape == free.shape ? 3 : 1) *
                      (operand.tensor.dtype == free.dtype ? 4 : 1) * (is_taken ? 0.15 : 1));
  }
  for (int attempt = 0; attempt < kJoinTries; ++attempt) {
    Call joined = call;
    bind(joined, slot, offered[random_.weighted(weights)]);
    if (repair(joined, rules, kJoinSteps)) {
      call = std::move(joined);
      return;
    }
    bindings_.pop_back();
  }
}

std::optional<FittedCall> CallFitter::fit(Operation& operation, std::span<const Operand> wanted,
                                          std::span<const Operand> offered, bool wants_unlike) {
  if (operation.overloads().empty()) return std::nullopt;
  // An overload with more parameters has more to get wrong.
  std::vector<double> weights(operation.overloads().size());
  std::ranges::transform(operation.overloads(), weights.begin(), [](const RuleSet& each) {
    return static_cast<double>(1 + each.signature->parameters.size());
  });
  const RuleSet& rules = operation.overloads()[random_.weighted(weights)];
  Call call = starting_call(operation, rules);
  bindings_.clear();
  // Several items of a list multiply the ways to be wrong, and seldom add anything.
  for (Value& argument : call.arguments) {
    if (!argument.items.empty() && argument.items.front().kind == Kind::kTensor && !wanted.empty())
      argument.items.resize(
          operation.is_known_to_write ? 1 : std::min<size_t>(argument.items.size(), 3));
  }
  for (const Operand& operand : wanted) {
    const std::vector<Slot> slots = free_tensors(call);
    if (slots.empty()) break;
    const Slot slot =
        operation.is_known_to_write || random_.chance(0.7) ? slots.front() : random_.pick(slots);
    if (bindings_.empty()) adapt(call, slot, operand.tensor);
    bind(call, slot, operand);
  }
  vary_options(call, wanted.empty() ? nullptr : &wanted.front().tensor);
  vary_free_tensors(call, wants_unlike);
  if (!random_.chance((wants_unlike ? 2 : 1) * kShareTriedAsDrawn) &&
      !repair(call, rules, kRepairSteps) && !random_.chance(kShareTriedAnyway))
    return std::nullopt;
  for (const Slot slot : free_tensors(call)) {
    if (!offered.empty() && random_.chance(0.5) && std::ranges::count(free_tensors(call), slot) > 0)
      join(call, rules, slot, offered);
  }
  if (!is_fit_for_a_program(call) || !drawer_.is_within_limits(call)) return std::nullopt;
  Mutator(drawer_).finish(call);
  FittedCall fitted{with_subscripts_spelled(call).value_or(call), call};
  for (const auto& [slot, operand] : bindings_) {
    if (operand.id) leaf_in(fitted.call, slot) = Value::of_reference(*operand.id);
  }
  return fitted;
}

}  // namespace tensorhound
