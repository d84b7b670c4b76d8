#include "spec/rules/encoding.h"

#include <functional>
#include <map>

namespace tensorhound {
namespace {

// `value` means nothing unless `exists`.
struct Term {
  z3::expr exists;
  z3::expr value;
};

struct List {
  Term length;
  std::vector<Term> items;  // as many as it could have
};

z3::expr as_bool(const z3::expr& value) {
  return value.is_bool() ? value : (value != 0).simplify();
}

z3::expr as_number(const z3::expr& value) {
  return value.is_bool() ? z3::ite(value, value.ctx().int_val(1), value.ctx().int_val(0)) : value;
}

z3::expr choose(const z3::expr& condition, z3::expr chosen, z3::expr otherwise) {
  if (chosen.is_bool() || otherwise.is_bool()) {
    return z3::ite(condition, as_bool(chosen), as_bool(otherwise));
  }
  unify(chosen, otherwise);
  return z3::ite(condition, chosen, otherwise);
}

Term choose(const z3::expr& condition, const Term& chosen, const Term& otherwise) {
  return {z3::ite(condition, chosen.exists, otherwise.exists),
          choose(condition, chosen.value, otherwise.value)};
}

z3::expr floor_of(const z3::expr& value) {
  return value.is_int() ? value : z3::expr(value.ctx(), Z3_mk_real2int(value.ctx(), value));
}

Term as_whole(const Term& term) {
  if (term.value.is_int()) return term;
  return {term.exists && z3::is_int(term.value), floor_of(term.value)};
}

z3::expr floor_quotient(const z3::expr& left, const z3::expr& right) {
  if (left.is_real()) return z3::to_real(floor_of(left / right));
  // Z3 rounds integer quotients so that the remainder is never negative.
  return z3::ite(right > 0, left / right, (-left) / (-right));
}

Term either(const Term& left, const Term& right) {
  const z3::expr holds =
      (left.exists && as_bool(left.value)) || (right.exists && as_bool(right.value));
  return {holds || (left.exists && right.exists), holds};
}

Term negation(const Term& term) { return {term.exists, !as_bool(term.value)}; }

class Encoder {
 public:
  Encoder(const CompiledRule& program, const SymbolicCall& call)
      : program_(program), call_(call), context_(call.context()) {}

  Term scalar(int index) {
    const Node& node = program_[index];
    switch (node.op) {
      case Op::kConstant: return known(numeral(context_, node.constant));
      case Op::kVariable: return variables_.at(node.variable);
      case Op::kNumber:
      case Op::kText:
      case Op::kDTypeValue:
      case Op::kHasKind:
      case Op::kGiven:
      case Op::kFinite: return plain_argument(node);
      case Op::kDTypeOfTensor:
      case Op::kRank:
      case Op::kLayout:
      case Op::kFill:
      case Op::kLow:
      case Op::kHigh:
        return of_tensor(node, [&](const SymbolicLeaf& leaf) { return property(node.op, leaf); });
      case Op::kNegate: {
        const Term operand = scalar(node.first);
        return {operand.exists, -operand.value};
      }
      case Op::kNot: return negation(scalar(node.first));
      case Op::kMember: return member(node);
      case Op::kOr: return either(scalar(node.first), scalar(node.second));
      case Op::kAnd:
        return negation(either(negation(scalar(node.first)), negation(scalar(node.second))));
      case Op::kIf: {
        const Term condition = scalar(node.first);
        const Term result =
            choose(as_bool(condition.value), scalar(node.second), scalar(node.third));
        return {condition.exists && result.exists, result.value};
      }
      case Op::kLength: return list(node.first).length;
      case Op::kItem: return item_at(list(node.first), scalar(node.second));
      case Op::kSum:
      case Op::kProduct:
      case Op::kMin:
      case Op::kMax: return fold(node.op, list(node.first));
      case Op::kForall:
      case Op::kExists: return quantify(node);
      default: return binary(node);
    }
  }

 private:
  Term known(const z3::expr& value) { return {context_.bool_val(true), value}; }
  Term no_value() { return {context_.bool_val(false), context_.int_val(0)}; }

  Term binary(const Node& node) {
    const Term first = scalar(node.first);
    const Term second = scalar(node.second);
    const z3::expr both = first.exists && second.exists;
    z3::expr left = as_number(first.value);
    z3::expr right = as_number(second.value);
    if (node.op == Op::kDivide && left.is_int()) left = z3::to_real(left);
    unify(left, right);
    switch (node.op) {
      case Op::kAdd: return {both, left + right};
      case Op::kSubtract: return {both, left - right};
      case Op::kMultiply: return {both, left * right};
      case Op::kDivide: return {both && right != 0, left / right};
      case Op::kFloorDivide: return {both && right != 0, floor_quotient(left, right)};
      case Op::kModulo: return {both && right != 0, left - (right * floor_quotient(left, right))};
      case Op::kEqual: return {both, left == right};
      case Op::kLess: return {both, left < right};
      default: return {both, left <= right};
    }
  }

  Term member(const Node& node) {
    const Term sought = scalar(node.first);
    z3::expr any = context_.bool_val(false);
    for (const int item : node.items)
      any = any || equal(as_number(sought.value), scalar(item).value);
    return {sought.exists, any};
  }

  Term number_in(size_t parameter, const SymbolicLeaf& leaf) {
    const z3::expr& kind = call_[parameter].leaf_kind;
    const Parameter& declared = call_.signature().parameters[parameter];
    Type type = declared.type;
    type.widen_to_admit(declared.default_value);
    Term whole = {is(kind, Kind::kInt) || is(kind, Kind::kBool), leaf.integer};
    // Keeping to integers where no float can occur makes products far easier to solve.
    if (!type.kinds.has(Kind::kFloat) && !type.item_kinds.has(Kind::kFloat)) return whole;
    return choose(is(kind, Kind::kFloat), {leaf.is_finite, leaf.real}, whole);
  }

  Term length_of(const SymbolicArgument& argument) {
    z3::expr is_sequence = context_.bool_val(false);
    for (const Kind kind : {Kind::kBool, Kind::kInt, Kind::kFloat, Kind::kTensor, Kind::kList}) {
      is_sequence = is_sequence || is(argument.kind, kind);
    }
    return {is_sequence, argument.length};
  }

  Term plain_argument(const Node& node) {
    const SymbolicArgument& argument = call_[node.parameter];
    const SymbolicLeaf& first = argument.leaves.front();
    switch (node.op) {
      case Op::kNumber: {
        const Term number = number_in(node.parameter, first);
        return {number.exists && !is(argument.kind, Kind::kList), number.value};
      }
      case Op::kText:
        return {is(argument.kind, Kind::kString) || is(argument.kind, Kind::kConstant), first.text};
      case Op::kDTypeValue: return {is(argument.kind, Kind::kDType), first.dtype};
      case Op::kHasKind: return known(is(argument.kind, node.constant));
      case Op::kGiven: return known(argument.is_given);
      default: break;
    }
    z3::expr all = context_.bool_val(true);
    int position = 0;
    for (const SymbolicLeaf& leaf : argument.leaves) {
      all = all && (argument.length <= position++ ||
                    z3::ite(is(argument.leaf_kind, Kind::kTensor),
                            leaf.fill < static_cast<int>(Fill::kSomeNonFinite),
                            !is(argument.leaf_kind, Kind::kFloat) || leaf.is_finite));
    }
    return {length_of(argument).exists, all};
  }

  template <typename Names>
  z3::expr code_of(const z3::expr& index, const Names& names) {
    z3::expr code = context_.int_val(0);
    for (size_t option = 0; option < names.size(); ++option) {
      code = z3::ite(is(index, option), numeral(context_, text_code(names[option])), code);
    }
    return code;
  }

  Term property(Op op, const SymbolicLeaf& leaf) {
    if (op == Op::kDTypeOfTensor) return known(leaf.dtype);
    if (op == Op::kRank) return known(leaf.rank);
    if (op == Op::kLayout) return known(code_of(leaf.layout, kLayoutNames));
    if (op == Op::kFill) return known(code_of(leaf.fill, kFillNames));
    z3::expr has_range = leaf.fill < static_cast<int>(Fill::kDefinite);
    z3::expr is_single = context_.bool_val(true);
    int axis = 0;
    for (const z3::expr& size : leaf.sizes) {
      const z3::expr is_unused = leaf.rank <= axis++;
      has_range = has_range && (is_unused || size != 0);
      is_single = is_single && (is_unused || size == 1);
    }
    return {has_range, op == Op::kLow ? leaf.low : z3::ite(is_single, leaf.low, leaf.high)};
  }

  // Reads the tensor that the node names, which is an argument or an item of one.
  Term of_tensor(const Node& node, const std::function<Term(const SymbolicLeaf&)>& read) {
    const SymbolicArgument& argument = call_[node.parameter];
    if (node.first == kNoNode) {
      const Term result = read(argument.leaves.front());
      return {is(argument.kind, Kind::kTensor) && result.exists, result.value};
    }
    List results{{is(argument.leaf_kind, Kind::kTensor), argument.length}, {}};
    for (const SymbolicLeaf& leaf : argument.leaves) results.items.push_back(read(leaf));
    return item_at(results, scalar(node.first));
  }

  Term item_at(const List& list, const Term& index) {
    const Term whole = as_whole(index);
    const z3::expr position =
        z3::ite(whole.value < 0, whole.value + list.length.value, whole.value).simplify();
    Term found = no_value();
    int candidate = 0;
    for (const Term& item : list.items) {
      const z3::expr is_it = (position == candidate++).simplify();
      if (!is_it.is_false()) found = is_it.is_true() ? item : choose(is_it, item, found);
    }
    return {list.length.exists && whole.exists && position < list.length.value && found.exists,
            found.value};
  }

  List shape(const Node& node) {
    List sizes{of_tensor(node, [&](const SymbolicLeaf& leaf) { return known(leaf.rank); }), {}};
    for (size_t axis = 0; axis < call_[node.parameter].leaves.front().sizes.size(); ++axis) {
      sizes.items.push_back(
          of_tensor(node, [&](const SymbolicLeaf& leaf) { return known(leaf.sizes[axis]); }));
    }
    return sizes;
  }

  List range(const Node& node) {
    constexpr int kLongest = kMaxLength;
    const Term start = as_whole(scalar(node.first));
    const Term end = as_whole(scalar(node.second));
    const z3::expr span = end.value - start.value + 1;
    List numbers{{start.exists && end.exists && span <= kLongest,
                  z3::max(span, context_.int_val(0)).simplify()},
                 {}};
    int count = kLongest;
    if (numbers.length.value.is_numeral_i(count)) count = std::min(count, kLongest);
    for (int step = 0; step < count; ++step) {
      numbers.items.push_back(known((start.value + step).simplify()));
    }
    return numbers;
  }

  // The body of a loop, once for each item.
  List mapped(const Node& node) {
    List results = list(node.first);
    for (Term& item : results.items) {
      variables_.insert_or_assign(node.variable, item);
      item = scalar(node.second);
    }
    return results;
  }

  List list(int index) {
    const Node& node = program_[index];
    if (node.op == Op::kShape) return shape(node);
    if (node.op == Op::kRange) return range(node);
    if (node.op == Op::kMap) return mapped(node);
    if (node.op == Op::kLiteralList) {
      List literal{known(context_.int_val(static_cast<int>(node.items.size()))), {}};
      for (const int item : node.items) literal.items.push_back(scalar(item));
      return literal;
    }
    List numbers{length_of(call_[node.parameter]), {}};
    for (const SymbolicLeaf& leaf : call_[node.parameter].leaves) {
      numbers.items.push_back(number_in(node.parameter, leaf));
    }
    return numbers;
  }

  Term fold(Op op, const List& list) {
    const bool needs_an_item = op == Op::kMin || op == Op::kMax;
    Term result{list.length.exists && list.length.value >= (needs_an_item ? 1 : 0),
                context_.int_val(op == Op::kSum ? 0 : 1)};
    int position = 0;
    for (const Term& item : list.items) {
      z3::expr before = result.value;
      z3::expr after = item.value;
      unify(before, after);
      if (position > 0) {
        if (op == Op::kSum) after = before + after;
        if (op == Op::kProduct) after = before * after;
        if (op == Op::kMin) after = z3::min(before, after);
        if (op == Op::kMax) after = z3::max(before, after);
      }
      const z3::expr is_present = list.length.value > position++;
      result = {result.exists && (!is_present || item.exists), z3::ite(is_present, after, before)};
    }
    return result;
  }

  Term quantify(const Node& node) {
    const bool is_forall = node.op == Op::kForall;
    const List bodies = mapped(node);
    const Term nothing = known(context_.bool_val(false));
    Term any = nothing;
    int position = 0;
    for (const Term& body : bodies.items) {
      any = either(any, choose(bodies.length.value > position++, is_forall ? negation(body) : body,
                               nothing));
    }
    any.exists = any.exists && bodies.length.exists;
    return is_forall ? negation(any) : any;
  }

  const CompiledRule& program_;
  const SymbolicCall& call_;
  z3::context& context_;
  std::map<uint8_t, Term> variables_;
};

}  // namespace

z3::expr encode_broken(const CompiledRule& rule, const SymbolicCall& call) {
  const Term term = Encoder(rule, call).scalar(rule.root);
  return (term.exists && !as_bool(term.value)).simplify();
}

}  // namespace tensorhound
