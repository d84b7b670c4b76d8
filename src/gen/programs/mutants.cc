#include "gen/programs/mutants.h"

#include <algorithm>
#include <array>

#include "gen/programs/inputs.h"

namespace tensorhound {
namespace {

enum class Mutation : uint8_t { kInput, kOperand, kArguments, kOneCallMore };

void mutate_inputs(std::vector<Input>& inputs, Drawer& drawer) {
  Random& random = drawer.random();
  Tensor& chosen = random.pick(inputs).tensor;
  const Tensor old = chosen;
  if (old.shape.size() == 0 || random.chance(0.2)) {
    const DType dtype = draw_program_dtype(drawer);
    for (Input& input : inputs) {
      if (input.tensor.dtype == old.dtype) input.tensor.dtype = dtype;
      input.tensor.fit_to_dtype();
    }
    return;
  }
  if (random.chance(0.2)) return chosen.shape.erase(0);
  // The others change with it, or else they must broadcast.
  int64_t& size = chosen.shape[random.below(old.shape.size())];
  const int64_t before = size;
  size = before > 1 && random.chance(0.5) ? 1 : draw_program_size(random);
  if (size == 1 || before == 1) return;
  const int64_t after = size;
  for (Input& input : inputs) std::ranges::replace(input.tensor.shape, before, after);
}

void mutate_operand(Call& call, const Draft& draft, Random& random) {
  std::vector<Value*> operands;
  for (Value& argument : call.arguments) {
    if (argument.kind == Kind::kReference || argument.kind == Kind::kFloat)
      operands.push_back(&argument);
  }
  const std::vector<Operand> others = draft.tensors();
  if (operands.empty() || others.empty()) return;
  Value& changed = *random.pick(operands);
  // Inputs are what chains most often come back to.
  const size_t count = random.chance(0.5) ? draft.program().inputs.size() : others.size();
  if (random.chance(0.8))
    changed =
        Value::of_reference(*others[random.below(std::clamp<size_t>(count, 1, others.size()))].id);
  if (random.chance(0.45)) std::swap(*operands.front(), *operands.back());
}

}  // namespace

bool add_mutant(Program parent, Draft& draft, Drawer& drawer, const Regrowth& regrowth) {
  Random& random = drawer.random();
  const auto mutation = static_cast<Mutation>(random.weighted(
      std::array{parent.inputs.empty() ? 0. : 2., 2., 3.5, regrowth.any_call ? 2.5 : 0.}));
  if (mutation == Mutation::kInput) mutate_inputs(parent.inputs, drawer);
  for (const Input& input : parent.inputs) {
    if (input.tensor.shape.elements() > drawer.limits().max_elements) return false;
    draft.add_input(input.tensor);
  }
  if (mutation == Mutation::kInput) return draft.add_all(parent.statements);

  const std::span statements(parent.statements);
  const size_t place = random.below(statements.size());
  const size_t kept = mutation == Mutation::kOneCallMore ? place + 1 : place;
  Statement& chosen = statements[place];
  const std::vector<ValueId> read = operands_of(chosen);
  if (chosen.is_outside || is_of_python(chosen) || read.empty() ||
      !draft.add_all(statements.first(kept)))
    return false;
  if (mutation == Mutation::kOperand) {
    mutate_operand(chosen.call, draft, random);
    return draft.add_all(statements.subspan(place));
  }
  const ValueId from = kept > place ? static_cast<ValueId>(place) : random.pick(read);
  if (!is_input(from) && !draft.value(from).is_tensor()) return false;
  const Operand operand{
      from, is_input(from) ? parent.inputs[index_of(from)].tensor : *draft.value(from).tensor};
  const std::optional<ValueId> result = kept > place
                                            ? regrowth.any_call(operand)
                                            : regrowth.call_of(chosen.call.signature->api, operand);
  if (!result) return false;
  // The new result takes the place of the old, and all that follows moves along with it.
  const auto old = static_cast<ValueId>(place);
  for (Statement& statement : statements.subspan(place + 1))
    for_each_reference(statement.call, [&](ValueId& id) { id += id >= old ? *result - old : 0; });
  return draft.add_all(statements.subspan(place + 1));
}

}  // namespace tensorhound
