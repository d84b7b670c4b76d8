#include "gen/mutator.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

// A rule may have read the default of an absent argument; changing that means passing it.
Value& materialise(Call& call, size_t parameter) {
  Value& argument = call.arguments[parameter];
  if (!argument.is_given()) argument = call.signature->parameters[parameter].default_value;
  return argument;
}

template <typename Texts>
std::optional<size_t> index_of_code(const Texts& texts, double code) {
  for (size_t index = 0; index < texts.size(); ++index) {
    if (text_code(texts[index]) == code) return index;
  }
  return std::nullopt;
}

bool is_count(double number, double most) {
  return number >= 0 && number <= most && number == std::floor(number);
}

}  // namespace

void move_last_offset(Tensor& tensor, int64_t old_size, int64_t new_size) {
  if (traits(tensor.dtype).category != Category::kInteger || !tensor.is_in_order() ||
      tensor.low != 0 || tensor.high != static_cast<double>(old_size))
    return;
  tensor.high = static_cast<double>(new_size);
  tensor.fit_to_dtype();
}

void replace_size(Call& call, int64_t old_size, int64_t new_size) {
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      // A 1 among the options is more often a stride or an axis than a size.
      if (leaf.kind == Kind::kInt && leaf.integer == old_size && old_size > 1)
        leaf.integer = new_size;
      if (leaf.kind != Kind::kTensor) return;
      Tensor& tensor = leaf.tensor;
      std::ranges::replace(tensor.shape, old_size, new_size);
      if (traits(tensor.dtype).category == Category::kInteger && tensor.low == 0 &&
          tensor.high == static_cast<double>(old_size - 1)) {
        tensor.high = static_cast<double>(new_size - 1);
        tensor.fit_to_dtype();
      } else {
        move_last_offset(tensor, old_size, new_size);
      }
    });
  }
}

void Mutator::step(Call& call) {
  if (call.arguments.empty()) return;
  switch (random_.weighted(std::array{10., 2., 1., 1.})) {
    case 0: step_in(call, random_.below(call.arguments.size())); break;
    case 1: replace_size_everywhere(call); break;
    case 2: replace_dtype_everywhere(call, drawer_.dtype()); break;
    default: change_rank_everywhere(call); break;
  }
}

void Mutator::step_in(Call& call, size_t parameter) {
  slots_.clear();
  add_slots(call, parameter, slots_);
  redraw(call, random_.pick(slots_));
}

void Mutator::replace_size_everywhere(Call& call) {
  const Tensor* tensor = drawer_.some_tensor(call);
  if (tensor == nullptr || tensor->shape.size() == 0) return;
  const int64_t old_size = random_.pick(tensor->shape);
  replace_size(call, old_size, drawer_.size(call));
}

void Mutator::stretch(Call& call) {
  const Tensor* tensor = drawer_.some_tensor(call);
  if (tensor == nullptr || tensor->shape.size() == 0) return;
  const int64_t old_size = random_.pick(tensor->shape);
  const double room = drawer_.limits().max_elements / std::max(1.0, call.largest_tensor());
  replace_size(
      call, old_size,
      static_cast<int64_t>(static_cast<double>(old_size) * std::pow(room, random_.unit())));
}

void Mutator::replace_dtype_everywhere(Call& call, DType new_dtype) {
  const Tensor* tensor = drawer_.some_tensor(call);
  if (tensor == nullptr) return;
  const DType old_dtype = tensor->dtype;
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      if (leaf.kind == Kind::kDType && leaf.dtype == old_dtype) leaf.dtype = new_dtype;
      if (leaf.kind != Kind::kTensor || leaf.tensor.dtype != old_dtype) return;
      leaf.tensor.dtype = new_dtype;
      leaf.tensor.fit_to_dtype();
    });
  }
}

// Adds or removes the same axis in all tensors of one rank, as a batch axis comes and goes.
void Mutator::change_rank_everywhere(Call& call) {
  const Tensor* model = drawer_.some_tensor(call);
  if (model == nullptr) return;
  const size_t rank = model->shape.size();
  const size_t wanted = drawer_.rank();
  if (wanted == rank) return;
  const size_t axis = random_.chance(0.5) ? 0 : random_.below(wanted > rank ? rank + 1 : rank);
  const int64_t size = drawer_.size(call);
  for_each_tensor(call, [&](Tensor& tensor) {
    if (tensor.shape.size() != rank) return;
    if (wanted > rank) {
      tensor.shape.insert(axis, size);
    } else {
      tensor.shape.erase(axis);
    }
  });
}

void Mutator::set_rank(Tensor& tensor, size_t rank, const Call& context) {
  Shape& shape = tensor.shape;
  while (shape.size() > rank) shape.erase(random_.chance(0.5) ? 0 : random_.below(shape.size()));
  while (shape.size() < rank) {
    const size_t axis = random_.chance(0.5) ? 0 : random_.below(shape.size() + 1);
    shape.insert(axis, random_.chance(0.3) ? 1 : drawer_.size(context));
  }
}

void Mutator::set_length(Call& call, size_t parameter, size_t length) {
  const Type& type = call.signature->parameters[parameter].type;
  Value& list = call.arguments[parameter];
  if (!type.kinds.has(Kind::kList)) return;
  if (list.kind != Kind::kList) {
    list =
        Value::of_list(type.item_kinds.has(list.kind) ? std::vector{list} : std::vector<Value>());
  }
  std::vector<Value>& items = list.items;
  while (items.size() > length)
    items.erase(items.begin() + random_.between(0, std::ssize(items) - 1));
  while (items.size() < length) {
    const Kind kind = items.empty() ? random_.pick(type.item_kinds.members()) : items.front().kind;
    const bool copies = !items.empty() && random_.chance(kind == Kind::kTensor ? 0.9 : 0.4);
    Value item = copies ? random_.pick(items) : drawer_.leaf(kind, type, call);
    items.insert(items.begin() + random_.between(0, std::ssize(items)), std::move(item));
  }
}

void Mutator::redraw(Call& call, Slot slot) {
  const Parameter& parameter = call.signature->parameters[slot.parameter];
  if (slot.field == Field::kKind || !parameter.type.admits(call.effective(slot.parameter))) {
    call.arguments[slot.parameter] = drawer_.argument(parameter, call);
    return;
  }
  Value& leaf = leaf_at(materialise(call, slot.parameter), slot);
  Tensor& tensor = leaf.tensor;
  switch (slot.field) {
    case Field::kLength:
      set_length(call, slot.parameter, std::max<size_t>(1, drawer_.rank()));
      return;
    case Field::kDType:
      (leaf.kind == Kind::kDType ? leaf.dtype : tensor.dtype) = drawer_.dtype();
      if (leaf.kind == Kind::kTensor) tensor.form = drawer_.form(parameter.type);
      if (leaf.kind == Kind::kTensor && random_.chance(0.5)) drawer_.range(tensor, call);
      break;
    case Field::kRank: set_rank(tensor, drawer_.rank(), call); break;
    case Field::kSize: tensor.shape[slot.axis] = drawer_.size(call); break;
    case Field::kLow:
    case Field::kHigh:
    case Field::kFill: drawer_.range(tensor, call); break;
    case Field::kLayout:
      tensor.layout = drawer_.layout(parameter.type);
      tensor.form = drawer_.form(parameter.type);
      break;
    default: leaf = drawer_.leaf(leaf.kind, parameter.type, call); return;
  }
  tensor.fit_to_dtype();
}

bool Mutator::assign(Call& call, Slot slot, double target) {
  if (slot.field == Field::kKind || !std::isfinite(target)) return false;
  const Type& type = call.signature->parameters[slot.parameter].type;
  if (!type.admits(call.effective(slot.parameter))) return false;
  Value& leaf = leaf_at(materialise(call, slot.parameter), slot);
  if (slot.field == Field::kLength) {
    if (!is_count(target, kMostItems)) return false;
    set_length(call, slot.parameter, static_cast<size_t>(target));
    return true;
  }
  switch (leaf.kind) {
    case Kind::kBool: leaf.integer = 1 - leaf.integer; return true;
    case Kind::kInt: leaf.integer = saturate_to_int64(std::round(target)); return true;
    case Kind::kFloat: leaf.real = target; return true;
    case Kind::kString:
    case Kind::kConstant: {
      const auto& options = leaf.kind == Kind::kString ? type.strings : type.constants;
      const std::optional<size_t> index = index_of_code(options, target);
      if (index) leaf.text = options[*index];
      return index.has_value();
    }
    default: break;
  }
  if (slot.field == Field::kDType) {
    if (!is_count(target, kDTypeCount - 1) || !drawer_.allows(static_cast<DType>(target)))
      return false;
    const auto dtype = static_cast<DType>(target);
    if (is_text(leaf.tensor.form) != (dtype == DType::kString)) {
      const std::optional<Form> form = type.form_for(dtype);
      if (!form || leaf.kind != Kind::kTensor) return false;
      leaf.tensor.form = *form;
    }
    (leaf.kind == Kind::kDType ? leaf.dtype : leaf.tensor.dtype) = dtype;
  } else if (!assign_in_tensor(call, slot, target)) {
    return false;
  }
  leaf.tensor.fit_to_dtype();
  return true;
}

bool Mutator::assign_in_tensor(Call& call, Slot slot, double target) {
  Tensor& tensor = leaf_at(call.arguments[slot.parameter], slot).tensor;
  switch (slot.field) {
    case Field::kRank:
      if (!is_count(target, kMaxLength)) return false;
      set_rank(tensor, static_cast<size_t>(target), call);
      return true;
    case Field::kSize:
      if (!is_count(target, drawer_.limits().max_elements)) return false;
      tensor.shape[slot.axis] = static_cast<int64_t>(target);
      return true;
    case Field::kLow: tensor.low = target; return true;
    case Field::kHigh:
      tensor.high = target;
      tensor.low = std::min(tensor.low, target);
      return true;
    case Field::kLayout: {
      const std::optional<size_t> index = index_of_code(kLayoutNames, target);
      if (index) tensor.layout = static_cast<Layout>(*index);
      return index.has_value();
    }
    default: {
      const std::optional<size_t> index = index_of_code(kFillNames, target);
      if (index) tensor.fill = static_cast<Fill>(*index);
      return index.has_value();
    }
  }
}

void Mutator::finish(Call& call) {
  for_each_tensor(call, [&](Tensor& tensor) {
    tensor.seed = static_cast<uint32_t>(random_.next());
    if (drawer_.limits().has_scales && traits(tensor.dtype).category == Category::kQuantized &&
        random_.chance(0.7)) {
      tensor.quantization = {random_.pick(std::array{0.5, 0.1, 0.25, 3., 1e-5, 1e4}),
                             random_.pick(std::array{0, 0, 1, 10, 127})};
      tensor.fit_to_dtype();
    }
    if (!drawer_.limits().has_layouts && !tensor.is_sparse()) tensor.layout = Layout::kContiguous;
  });
}

}  // namespace tensorhound
