// Name resolution and type inference, for the compiler.
#pragma once

#include <optional>
#include <string>

#include "ir/signature.h"
#include "spec/rules/expression.h"
#include "spec/rules/prelude.h"

namespace tensorhound {

// What an expression can be used as. An argument with a union type has several.
enum class Sort : uint8_t { kTruth, kNumber, kText, kDType, kTensor, kList };
using Sorts = unsigned;
constexpr Sorts just(Sort sort) { return 1U << static_cast<unsigned>(sort); }

std::string describe_sorts(Sorts sorts);

struct Scope;

// An expression, with the scope that gives its names their meaning.
struct Bound {
  const Expression* expression;
  const Scope* scope;

  const Expression* operator->() const { return expression; }
  Bound operand(size_t index) const { return {&expression->operands[index], scope}; }
  [[noreturn]] void fail(const std::string& message) const;
};

// One link of a chain. It binds a quantified variable, or the parameters of a prelude function to
// the arguments of a call; the outermost link binds nothing.
struct Scope {
  const Signature* signature = nullptr;
  const Scope* outer = nullptr;
  std::string_view variable_name{};
  uint8_t variable = 0;
  const Definition* definition = nullptr;
  Bound call{};
};

// Replaces a prelude function's parameter by its argument.
Bound resolve(Bound bound);

// For a resolved name.
std::optional<uint8_t> variable_named(Bound name);
std::optional<size_t> parameter_named(Bound name);

// The scope of the body, where this calls a prelude function.
std::optional<Scope> expansion_of(Bound call);

Sorts sorts_of(Bound bound);
void expect_operands(Bound call, size_t least, size_t most);

// The Kind that is_int(), is_none() and the like test for.
std::optional<Kind> kind_tested_by(std::string_view function);

}  // namespace tensorhound
