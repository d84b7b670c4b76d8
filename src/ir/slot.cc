#include "ir/slot.h"

#include "support/text.h"

namespace tensorhound {
namespace {

void add_leaf_slots(const Value& leaf, Slot place, std::vector<Slot>& slots) {
  const auto add = [&](Field field, size_t axis = 0) {
    slots.push_back({place.parameter, place.item, field, static_cast<uint8_t>(axis)});
  };
  if (leaf.is_number()) add(Field::kNumber);
  if (kTextKinds.has(leaf.kind)) add(Field::kText);
  if (leaf.kind == Kind::kDType) add(Field::kDType);
  if (leaf.kind != Kind::kTensor) return;
  for (const Field field :
       {Field::kDType, Field::kRank, Field::kLow, Field::kHigh, Field::kLayout, Field::kFill}) {
    add(field);
  }
  for (size_t axis = 0; axis < leaf.tensor.shape.size(); ++axis) add(Field::kSize, axis);
}

}  // namespace

void add_slots(const Call& call, size_t parameter, std::vector<Slot>& slots) {
  const Value& argument = call.arguments[parameter];
  Slot place{.parameter = static_cast<uint8_t>(parameter)};
  slots.push_back(place);
  if (argument.kind == Kind::kList) slots.push_back({place.parameter, 0, Field::kLength});
  for_each_leaf(argument, [&](const Value& leaf) {
    add_leaf_slots(leaf, place, slots);
    ++place.item;
  });
}

std::vector<Slot> slots_of(const Call& call) {
  std::vector<Slot> slots;
  for (size_t index = 0; index < call.arguments.size(); ++index) add_slots(call, index, slots);
  return slots;
}

double read_slot(const Call& call, Slot slot) {
  const Value& argument = call.effective(slot.parameter);
  const Value& leaf = leaf_at(argument, slot);
  switch (slot.field) {
    case Field::kKind: return static_cast<double>(call.arguments[slot.parameter].kind);
    case Field::kLength: return static_cast<double>(argument.items.size());
    case Field::kNumber: return leaf.number();
    case Field::kText: return text_code(leaf.text);
    case Field::kDType:
      return static_cast<double>(leaf.kind == Kind::kDType ? leaf.dtype : leaf.tensor.dtype);
    case Field::kRank: return static_cast<double>(leaf.tensor.shape.size());
    case Field::kSize: return static_cast<double>(leaf.tensor.shape[slot.axis]);
    case Field::kLow: return leaf.tensor.low;
    case Field::kHigh: return leaf.tensor.high;
    case Field::kLayout: return static_cast<double>(leaf.tensor.layout);
    case Field::kFill: return static_cast<double>(leaf.tensor.fill);
  }
  return 0;
}

double text_code(std::string_view text) { return static_cast<double>(stable_hash(text) >> 12); }

}  // namespace tensorhound
