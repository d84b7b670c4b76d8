#include "gen/programs/numbers.h"

#include <array>

namespace tensorhound {
namespace {

Call python_call(std::string_view name, std::vector<Value> arguments) {
  Signature signature{std::string(kPythonPrefix).append(name)};
  signature.parameters.resize(arguments.size(),
                              {.name = "number", .passing = Passing::kPositionalOnly});
  Call call(std::make_shared<const Signature>(std::move(signature)));
  call.arguments = std::move(arguments);
  return call;
}

// An input without axes holds it, so whatever changes inputs changes it too.
std::optional<ValueId> new_number(const Value& like, Draft& draft) {
  const bool is_whole = like.kind == Kind::kInt;
  const Tensor holder{.dtype = is_whole ? DType::kInt64 : DType::kFloat64,
                      .shape = {},
                      .low = like.number(),
                      .high = like.number()};
  return draft.add(python_call(is_whole ? "int" : "float", {Value::of_tensor(holder)}), true);
}

std::optional<ValueId> number_like(const Value& like, Draft& draft, Random& random) {
  const bool is_whole = like.kind == Kind::kInt;
  std::vector<ValueId> known = draft.numbers();
  std::erase_if(known, [&](ValueId id) {
    return is_whole && draft.value(id).tensor->dtype != DType::kInt64;
  });
  const bool is_shared = !known.empty() && random.chance(0.75);
  const std::optional<ValueId> id = is_shared ? random.pick(known) : new_number(like, draft);
  if (!id || !random.chance(is_shared ? 0.6 : 0.2)) return id;
  const Value other = is_whole ? Value::of_int(random.between(1, 2))
                               : Value::of_float(random.pick(std::array{0.5, 2., 0.25}));
  return draft.add(
      python_call(random.chance(0.6) ? "add" : "mul", {Value::of_reference(*id), other}));
}

}  // namespace

void pass_scalars_as_arguments(Call& call, Draft& draft, Random& random) {
  for (size_t index = call.signature->constructor_arity.value_or(0); index < call.arguments.size();
       ++index) {
    const Type& type = call.signature->parameters[index].type;
    Value like = call.effective(index);
    const bool is_real = type.kinds.has(Kind::kFloat);
    if (is_real && (like.kind == Kind::kTensor || like.is_number()) && random.chance(0.7))
      like = Value::of_float(random.pick(std::array{0.25, 0.5, 1.5, 3.}));
    // Other whole numbers are mostly axes, which cannot change.
    const double share = !is_real ? 0.12 : call.arguments[index].is_given() ? 0.8 : 0.5;
    if ((like.kind != Kind::kFloat && like.kind != Kind::kInt) || !random.chance(share)) continue;
    if (const std::optional<ValueId> id = number_like(like, draft, random))
      call.arguments[index] = Value::of_reference(*id);
  }
}

}  // namespace tensorhound
