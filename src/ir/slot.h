// A slot addresses one scalar inside a call: a size, a dtype, the length of a list. The evaluator
// reports the slots that a rule read, the mutator changes slots, and the solver pins them.
#pragma once

#include <vector>

#include "ir/call.h"

namespace tensorhound {

enum class Field : uint8_t {
  kKind,    // of the whole argument, absence included
  kLength,  // of a list
  kNumber,
  kText,
  kDType,  // of a tensor, or a dtype argument
  kRank,
  kSize,
  kLow,
  kHigh,
  kLayout,
  kFill,
};

struct Slot {
  uint8_t parameter = 0;
  uint8_t item = 0;  // in a list; otherwise 0
  Field field = Field::kKind;
  uint8_t axis = 0;

  bool operator==(const Slot&) const = default;
};

// The item that the slot lies in, or the argument itself where that is no list.
template <typename ValueType>
ValueType& leaf_at(ValueType& argument, Slot slot) {
  return slot.item < argument.items.size() ? argument.items[slot.item] : argument;
}

// Appends the slots of one argument.
void add_slots(const Call& call, size_t parameter, std::vector<Slot>& slots);
std::vector<Slot> slots_of(const Call& call);

// Enumerations read as their index, and text as its text_code().
double read_slot(const Call& call, Slot slot);

// A number that stands for the text; exact in a double.
double text_code(std::string_view text);

}  // namespace tensorhound
