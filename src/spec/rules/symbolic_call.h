// A call whose slots are Z3 variables.
#pragma once

#include <z3++.h>

#include <vector>

#include "ir/slot.h"

namespace tensorhound {

// The variables of one value that is no list. Those of other kinds than its own mean nothing.
struct SymbolicLeaf {
  z3::expr integer, real, is_finite, text, dtype;
  z3::expr rank, low, high, layout, fill;
  std::vector<z3::expr> sizes;
};

// These describe the effective value: where the argument is not given, they equal its default.
struct SymbolicArgument {
  z3::expr is_given, kind;
  // A value that is no list is leaf 0, with `leaf_kind` its kind and `length` 1.
  z3::expr leaf_kind, length;
  std::vector<SymbolicLeaf> leaves;
};

class SymbolicCall {
 public:
  // Tensors get `max_rank` axes and lists of tensors that many items, at most kMaxLength.
  SymbolicCall(z3::context& context, SignaturePtr signature, size_t max_rank);

  z3::context& context() const { return context_; }
  const Signature& signature() const { return *signature_; }
  const SymbolicArgument& operator[](size_t parameter) const { return arguments_[parameter]; }

  // That the variables describe a call which conforms to the signature.
  z3::expr is_well_typed() const;

  // Whether the slot of a concrete call has a variable here.
  bool covers(Slot slot) const;
  // The variable for a slot of this concrete call; not for Field::kKind.
  z3::expr variable(const Call& call, Slot slot) const;
  // That the slot has the value which it has in the call.
  z3::expr matches(const Call& call, Slot slot) const;

  Call decode(const z3::model& model) const;

 private:
  z3::expr is_well_typed(const SymbolicArgument& argument, const Parameter& parameter) const;
  z3::expr has_value(const SymbolicArgument& argument, const Value& value) const;

  z3::context& context_;
  SignaturePtr signature_;
  std::vector<SymbolicArgument> arguments_;
};

// The number exactly: an integer where it is whole, and a rational otherwise.
z3::expr numeral(z3::context& context, double number);

template <typename Enum>
z3::expr is(const z3::expr& variable, Enum value) {
  return variable == static_cast<int>(value);
}

// Converts an integer operand where the other one is real.
void unify(z3::expr& left, z3::expr& right);
z3::expr equal(z3::expr left, z3::expr right);

}  // namespace tensorhound
