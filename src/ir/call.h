// One call of an API. By itself it holds its tensors; in a Program it refers to them.
#pragma once

#include <string_view>
#include <vector>

#include "ir/signature.h"

namespace tensorhound {

struct Call {
  SignaturePtr signature;
  std::vector<Value> arguments;  // one for each parameter

  Call() = default;
  // With every argument absent.
  explicit Call(SignaturePtr of) : signature(std::move(of)) {
    arguments.resize(signature->parameters.size());
  }

  // The argument, or its default where it is absent.
  const Value& effective(size_t parameter) const {
    const Value& argument = arguments[parameter];
    return argument.is_given() ? argument : signature->parameters[parameter].default_value;
  }

  // Whether the arguments have the types of this signature, which has the same parameters as the
  // call's own but may be narrower.
  bool conforms_to(const Signature& types) const;
  double largest_tensor() const;
};

template <typename CallType, typename Visitor>
void for_each_tensor(CallType& call, const Visitor& visit) {
  for (auto& argument : call.arguments) {
    for_each_leaf(argument, [&](auto& leaf) {
      if (leaf.kind == Kind::kTensor) visit(leaf.tensor);
    });
  }
}

// An argument as Python receives it.
struct PassedArgument {
  const Value* value;
  const Parameter* parameter;
  bool by_keyword;
};

enum class Stage : uint8_t { kConstruct, kInvoke };

// Positional arguments, then keyword arguments. They point into the call.
std::vector<PassedArgument> passed_arguments(const Call& call, Stage stage);

// As Python passes them. An absent value stands for an object that no Value can express.
struct Arguments {
  std::vector<Value> positional;
  std::vector<std::pair<std::string, Value>> keywords;
};

// As someone else wrote it, before it is matched with a signature.
struct WrittenCall {
  std::string api;
  std::optional<Arguments> construct{};
  Arguments invoke{};
};

// Throws std::logic_error where the call's structure is broken.
void validate(const Call& call);

}  // namespace tensorhound
