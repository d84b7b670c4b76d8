#include "ir/call.h"

#include <algorithm>
#include <stdexcept>

namespace tensorhound {
namespace {

void expect(bool holds, const Parameter& parameter, const char* problem) {
  if (!holds) throw std::logic_error("argument " + parameter.name + " " + problem);
}

void validate_leaf(const Value& leaf, const Parameter& parameter) {
  expect(leaf.items.empty(), parameter, "nests lists");
  if (leaf.kind != Kind::kTensor) return;
  Tensor fitted = leaf.tensor;
  fitted.fit_to_dtype();
  expect(fitted == leaf.tensor, parameter, "has elements that its dtype cannot hold");
  expect(std::ranges::all_of(fitted.shape, [](int64_t size) { return size >= 0; }), parameter,
         "has a negative size");
}

}  // namespace

bool Call::conforms_to(const Signature& types) const {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = types.parameters[index];
    const Value& argument = arguments[index];
    if (argument.is_given() ? !parameter.type.admits(argument) : !parameter.is_optional) {
      return false;
    }
  }
  return true;
}

double Call::largest_tensor() const {
  double largest = 0;
  for_each_tensor(
      *this, [&](const Tensor& tensor) { largest = std::max(largest, tensor.shape.elements()); });
  return largest;
}

std::vector<PassedArgument> passed_arguments(const Call& call, Stage stage) {
  static const Value none = Value::none();
  const std::vector<Parameter>& parameters = call.signature->parameters;
  const size_t boundary = call.signature->constructor_arity.value_or(0);
  const size_t first = stage == Stage::kConstruct ? 0 : boundary;
  const size_t end = stage == Stage::kConstruct ? boundary : parameters.size();

  size_t positional_end = first;
  for (size_t index = first; index < end; ++index) {
    const Parameter& parameter = parameters[index];
    const bool keyword_is_clearer = parameter.passing == Passing::kEither && parameter.is_optional;
    if (call.arguments[index].is_given() && parameter.passing != Passing::kKeywordOnly &&
        !keyword_is_clearer) {
      positional_end = index + 1;
    }
  }

  std::vector<PassedArgument> passed;
  passed.reserve(end - first);
  for (size_t index = first; index < end; ++index) {
    const Parameter& parameter = parameters[index];
    const Value& value = call.effective(index);
    if (index >= positional_end) {
      if (call.arguments[index].is_given()) passed.push_back({&value, &parameter, true});
    } else if (parameter.passing == Passing::kVariadic) {
      for_each_leaf(value,
                    [&](const Value& item) { passed.push_back({&item, &parameter, false}); });
    } else {
      passed.push_back({value.is_given() ? &value : &none, &parameter, false});
    }
  }
  return passed;
}

void validate(const Call& call) {
  if (!call.signature || call.arguments.size() != call.signature->parameters.size()) {
    throw std::logic_error("a call does not have one argument for each parameter");
  }
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    const Value& argument = call.arguments[index];
    expect(argument.is_given() || parameter.is_optional, parameter, "is missing");
    expect(argument.items.size() <= kMostItems, parameter, "is too long");
    for (const Value& item : argument.items) {
      const auto kind_of = [](const Value& value) {
        return value.kind == Kind::kReference ? Kind::kTensor : value.kind;
      };
      expect(kind_of(item) == kind_of(argument.items.front()), parameter, "mixes kinds");
    }
    for_each_leaf(argument, [&](const Value& leaf) { validate_leaf(leaf, parameter); });
  }
}

}  // namespace tensorhound
