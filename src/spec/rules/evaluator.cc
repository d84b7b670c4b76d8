#include "spec/rules/evaluator.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tensorhound {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
constexpr int kNoLength = -1;

double as_truth(bool holds) { return holds ? 1 : 0; }
double finite_or_none(double number) { return std::isfinite(number) ? number : kNoValue; }

// Counts from the end where the index is negative; kNoLength where it is out of range.
int position_in(int length, double index) {
  if (std::isnan(index) || index < -length || index >= length) return kNoLength;
  const int whole = static_cast<int>(index);
  if (whole != index) return kNoLength;
  return whole < 0 ? whole + length : whole;
}

int length_as_list(const Value& value) {
  if (value.kind == Kind::kList) return static_cast<int>(value.items.size());
  return value.is_number() || value.kind == Kind::kTensor ? 1 : kNoLength;
}

// Tracing is a template parameter so that the plain evaluation pays nothing for it.
template <bool kTracing>
class Evaluator {
 public:
  Evaluator(const CompiledRule& program, const Call& call, Trace* trace)
      : program_(program), call_(call), trace_(trace) {}

  double scalar(int index) {
    const Node& node = program_[index];
    switch (node.op) {
      case Op::kConstant: return node.constant;
      case Op::kVariable: return variables_[node.variable];
      case Op::kNumber:
      case Op::kText:
      case Op::kDTypeValue: return plain_argument(node);
      case Op::kDTypeOfTensor:
      case Op::kRank:
      case Op::kLayout:
      case Op::kFill:
      case Op::kLow:
      case Op::kHigh: return tensor_property(node);
      case Op::kHasKind:
        note({node.parameter});
        return as_truth(static_cast<double>(call_.effective(node.parameter).kind) == node.constant);
      case Op::kGiven:
        note({node.parameter});
        return as_truth(call_.arguments[node.parameter].is_given());
      case Op::kFinite: return finite(node);
      case Op::kNegate: return -scalar(node.first);
      case Op::kNot: return 1 - scalar(node.first);
      case Op::kMember: return member(node);
      case Op::kAnd:
      case Op::kOr:
        return first_decisive(2, as_truth(node.op == Op::kOr), [&](int operand) {
          return scalar(operand == 0 ? node.first : node.second);
        });
      case Op::kIf: {
        const double condition = scalar(node.first);
        return std::isnan(condition) ? kNoValue : scalar(condition != 0 ? node.second : node.third);
      }
      case Op::kLength:
      case Op::kItem:
      case Op::kSum:
      case Op::kProduct:
      case Op::kMin:
      case Op::kMax:
      case Op::kForall:
      case Op::kExists: return consume_list(node);
      default: return binary(node);
    }
  }

 private:
  void note([[maybe_unused]] Slot slot) {
    if constexpr (kTracing) trace_->reads.push_back(slot);
  }
  void note_comparison([[maybe_unused]] double left, [[maybe_unused]] double right) {
    if constexpr (kTracing) trace_->comparisons.push_back({left, right});
  }

  double binary(const Node& node) {
    const double left = scalar(node.first);
    const double right = scalar(node.second);
    if (std::isnan(left) || std::isnan(right)) return kNoValue;
    switch (node.op) {
      case Op::kAdd: return left + right;
      case Op::kSubtract: return left - right;
      case Op::kMultiply: return left * right;
      case Op::kDivide: return right == 0 ? kNoValue : left / right;
      case Op::kFloorDivide: return right == 0 ? kNoValue : std::floor(left / right);
      case Op::kModulo:
        if (right == 0) return kNoValue;
        note_comparison(left, right * std::ceil(left / right));
        return left - (right * std::floor(left / right));
      default: break;
    }
    note_comparison(left, right);
    if (node.op == Op::kEqual) return as_truth(left == right);
    return as_truth(node.op == Op::kLess ? left < right : left <= right);
  }

  double member(const Node& node) {
    const double sought = scalar(node.first);
    if (std::isnan(sought)) return kNoValue;
    if (std::ranges::any_of(node.items,
                            [&](int item) { return program_[item].constant == sought; })) {
      return 1;
    }
    for (const int item : node.items) note_comparison(sought, program_[item].constant);
    return 0;
  }

  // Kleene's "and" (decisive 0) or "or" (decisive 1). The trace keeps only the operand that
  // decided.
  template <typename Operand>
  double first_decisive(int count, double decisive, const Operand& operand) {
    double result = 1 - decisive;
    [[maybe_unused]] const Mark start = mark();
    for (int index = 0; index < count; ++index) {
      [[maybe_unused]] const Mark before = mark();
      const double value = operand(index);
      if (value == decisive) {
        if constexpr (kTracing) {
          forget(start, before);
          trace_->progress += index;
        }
        return decisive;
      }
      if (std::isnan(value)) result = kNoValue;
    }
    if constexpr (kTracing) trace_->progress += decisive == 0 ? count : 0;
    return result;
  }

  struct Mark {
    ptrdiff_t reads = 0;
    ptrdiff_t comparisons = 0;
  };
  Mark mark() const {
    if constexpr (kTracing) return {std::ssize(trace_->reads), std::ssize(trace_->comparisons)};
    return {};
  }
  void forget(Mark from, Mark to) {
    auto& [reads, comparisons, progress] = *trace_;
    reads.erase(reads.begin() + from.reads, reads.begin() + to.reads);
    comparisons.erase(comparisons.begin() + from.comparisons, comparisons.begin() + to.comparisons);
  }

  // The argument that the node reads, or its item. Sets `place` to where that lies.
  const Value* locate(const Node& node, Slot& place) {
    const Value& argument = call_.effective(node.parameter);
    place = {node.parameter};
    if (node.first == kNoNode) return &argument;
    const int position = position_in(length_as_list(argument), scalar(node.first));
    if (position == kNoLength) return nullptr;
    place.item = static_cast<uint8_t>(position);
    return &leaf_at(argument, place);
  }

  const Tensor* locate_tensor(const Node& node, Slot& place) {
    const Value* value = locate(node, place);
    if (value != nullptr && value->kind == Kind::kTensor) return &value->tensor;
    note({node.parameter});
    return nullptr;
  }

  double reading(Slot place, Field field, double value) {
    place.field = field;
    note(place);
    return value;
  }

  double number_in(const Value& value, Slot place) {
    if (!value.is_number()) return reading({place.parameter}, Field::kKind, kNoValue);
    return reading(place, Field::kNumber, finite_or_none(value.number()));
  }

  double plain_argument(const Node& node) {
    const Value& value = call_.effective(node.parameter);
    const Slot place{node.parameter};
    if (node.op == Op::kNumber) return number_in(value, place);
    if (node.op == Op::kText && kTextKinds.has(value.kind)) {
      return reading(place, Field::kText, text_code(value.text));
    }
    if (node.op == Op::kDTypeValue && value.kind == Kind::kDType) {
      return reading(place, Field::kDType, static_cast<double>(value.dtype));
    }
    return reading(place, Field::kKind, kNoValue);
  }

  double tensor_property(const Node& node) {
    Slot place;
    const Tensor* tensor = locate_tensor(node, place);
    if (tensor == nullptr) return kNoValue;
    switch (node.op) {
      case Op::kDTypeOfTensor:
        return reading(place, Field::kDType, static_cast<double>(tensor->dtype));
      case Op::kRank:
        return reading(place, Field::kRank, static_cast<double>(tensor->shape.size()));
      case Op::kLayout: return reading(place, Field::kLayout, text_code(name_of(tensor->layout)));
      case Op::kFill: return reading(place, Field::kFill, text_code(name_of(tensor->fill)));
      default: break;
    }
    const double elements = tensor->shape.elements();
    if (elements == 0 || !tensor->uses_range()) return reading(place, Field::kFill, kNoValue);
    if (node.op == Op::kLow || elements == 1) return reading(place, Field::kLow, tensor->low);
    return reading(place, Field::kHigh, tensor->high);
  }

  double finite(const Node& node) {
    const Value& argument = call_.effective(node.parameter);
    if (length_as_list(argument) == kNoLength) return kNoValue;
    Slot place{node.parameter};
    bool is_finite = true;
    for_each_leaf(argument, [&](const Value& leaf) {
      const bool is_tensor = leaf.kind == Kind::kTensor;
      is_finite = is_finite && (is_tensor ? leaf.tensor.is_finite() : std::isfinite(leaf.real));
      reading(place, is_tensor ? Field::kFill : Field::kNumber, 0);
      ++place.item;
    });
    return as_truth(is_finite);
  }

  // A list whose length is known and whose items are not yet computed.
  struct List {
    const Node* node = nullptr;
    int length = kNoLength;
    const Tensor* tensor = nullptr;
    Slot place{};
    double start = 0;
  };

  double longest_list() const {
    size_t longest = 0;
    for (const Value& argument : call_.arguments)
      longest = std::max(longest, argument.items.size());
    return static_cast<double>(longest);
  }

  List open(int index) {
    const Node& node = program_[index];
    List list{.node = &node};
    switch (node.op) {
      case Op::kArgumentList:
        list.place = {node.parameter, 0, Field::kLength};
        list.length = length_as_list(call_.effective(node.parameter));
        break;
      case Op::kShape:
        list.tensor = locate_tensor(node, list.place);
        list.place.field = Field::kRank;
        if (list.tensor != nullptr) list.length = static_cast<int>(list.tensor->shape.size());
        break;
      case Op::kRange: {
        list.start = scalar(node.first);
        const double end = scalar(node.second);
        if (list.start == std::floor(list.start) && end == std::floor(end) &&
            (end - list.start < kMaxLength || end - list.start < longest_list())) {
          list.length = static_cast<int>(std::max(0.0, end - list.start + 1));
        }
        break;
      }
      case Op::kLiteralList: list.length = static_cast<int>(node.items.size()); break;
      default: list.length = open(node.first).length; break;
    }
    return list;
  }

  double item(const List& list, int position) {
    const Node& node = *list.node;
    Slot place = list.place;
    switch (node.op) {
      case Op::kArgumentList:
        place.item = static_cast<uint8_t>(position);
        return number_in(leaf_at(call_.effective(node.parameter), place), place);
      case Op::kShape:
        place.axis = static_cast<uint8_t>(position);
        return reading(place, Field::kSize, static_cast<double>(list.tensor->shape[place.axis]));
      case Op::kRange: return list.start + position;
      case Op::kLiteralList: return scalar(node.items[static_cast<size_t>(position)]);
      default:
        variables_[node.variable] = item(open(node.first), position);
        return scalar(node.second);
    }
  }

  double fold(Op op, const List& list) {
    double result = op == Op::kSum ? 0 : 1;
    if (list.length == 0 && (op == Op::kMin || op == Op::kMax)) return kNoValue;
    for (int position = 0; position < list.length; ++position) {
      const double value = item(list, position);
      if (std::isnan(value)) return kNoValue;
      if (op == Op::kSum) {
        result += value;
      } else if (op == Op::kProduct) {
        result *= value;
      } else if (position == 0 || (op == Op::kMin ? value < result : value > result)) {
        result = value;
      }
    }
    return result;
  }

  double consume_list(const Node& node) {
    const List list = open(node.first);
    const bool length_is_a_slot = list.node->op == Op::kArgumentList || list.tensor != nullptr;
    if (node.op == Op::kItem) {
      const int position = position_in(list.length, scalar(node.second));
      if (position != kNoLength) return item(list, position);
    }
    if (length_is_a_slot) note(list.place);
    if (node.op == Op::kItem || list.length == kNoLength) return kNoValue;
    if (node.op == Op::kLength) return list.length;
    if (node.op != Op::kForall && node.op != Op::kExists) return fold(node.op, list);
    return first_decisive(list.length, as_truth(node.op == Op::kExists), [&](int position) {
      variables_[node.variable] = item(list, position);
      return scalar(node.second);
    });
  }

  const CompiledRule& program_;
  const Call& call_;
  Trace* trace_;
  std::array<double, kMaxVariables> variables_;  // each is bound before it is read
};

}  // namespace

double evaluate(const CompiledRule& program, const Call& call) {
  return Evaluator<false>(program, call, nullptr).scalar(program.root);
}

double evaluate(const CompiledRule& program, const Call& call, Trace& trace) {
  trace.reads.clear();
  trace.comparisons.clear();
  trace.progress = 0;
  return Evaluator<true>(program, call, &trace).scalar(program.root);
}

}  // namespace tensorhound
