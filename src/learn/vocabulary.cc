#include "learn/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorhound {
namespace {

// Keeps the declared order of strings, so that the result does not depend on the order of calls.
Type narrowed(const Type& declared, const Type& seen) {
  if (seen.kinds.empty()) return declared;
  Type type = declared;
  type.kinds = seen.kinds;
  type.may_be_sparse = seen.may_be_sparse;
  if (seen.has_tensors()) type.forms = seen.forms;
  if (!seen.kinds.has(Kind::kList) || !seen.item_kinds.empty()) type.item_kinds = seen.item_kinds;
  type.is_tuple = declared.is_tuple && seen.kinds.has(Kind::kList);
  std::erase_if(type.strings,
                [&](auto& text) { return std::ranges::count(seen.strings, text) == 0; });
  // Only empty lists were seen.
  if (type.item_kinds.has(Kind::kString) && type.strings.empty()) type.strings = declared.strings;
  std::erase_if(type.constants, [&](auto& name) { return !seen.admits(Value::of_constant(name)); });
  return type;
}

}  // namespace

Usage usage_of(const Signature& declared, const std::vector<Call>& calls) {
  const size_t count = declared.parameters.size();
  Usage usage{declared, std::vector(count, kMaxLength), std::vector<size_t>(count)};
  for (size_t index = 0; index < count; ++index) {
    Type& type = usage.signature.parameters[index].type;
    Type seen;
    for (const Call& call : calls) {
      if (type.admits(call.effective(index))) seen.widen_to_admit(call.effective(index));
      for_each_leaf(call.arguments[index], [&](const Value& leaf) {
        if (leaf.kind != Kind::kTensor) return;
        // Templates reach three axes from each end, so higher ranks add nothing to them.
        const size_t rank = std::min<size_t>(leaf.tensor.shape.size(), 5);
        usage.lowest_rank[index] = std::min(usage.lowest_rank[index], rank);
        usage.highest_rank[index] = std::max(usage.highest_rank[index], rank);
      });
    }
    type = narrowed(type, seen);
  }
  return usage;
}

uint64_t Vocabulary::parameters_of(Literal literal) const {
  const Atom& atom = atom_of(literal);
  return terms[atom.left].program.parameters | terms[atom.right].program.parameters;
}

std::string Vocabulary::text_of(Literal literal) const {
  const Atom& atom = atom_of(literal);
  const std::string& left = terms[atom.left].text;
  const std::string& right = terms[atom.right].text;
  const bool is_plain = literal % 2 == 0;
  switch (atom.relation) {
    case Relation::kHolds: return is_plain ? left : fmt::format("not ({})", left);
    case Relation::kEqual: return fmt::format("{} {} {}", left, is_plain ? "==" : "!=", right);
    case Relation::kLess: return fmt::format("{} {} {}", left, is_plain ? "<" : ">=", right);
    case Relation::kAtMost: return fmt::format("{} {} {}", left, is_plain ? "<=" : ">", right);
    case Relation::kMultiple: break;
  }
  return fmt::format("({}) % ({}) {} 0", left, right, is_plain ? "==" : "!=");
}

}  // namespace tensorhound
