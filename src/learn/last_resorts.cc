#include "learn/last_resorts.h"

#include <algorithm>

#include "spec/binding.h"

namespace tensorhound {
namespace {

void make_sizes_one(Value& argument) {
  for_each_leaf(argument, [&](Value& leaf) {
    if (argument.kind == Kind::kList && leaf.kind == Kind::kInt) leaf.integer = 1;
    if (leaf.kind != Kind::kTensor) return;
    std::ranges::fill(leaf.tensor.shape, 1);
    if (traits(leaf.tensor.dtype).category == Category::kInteger)
      leaf.tensor.low = leaf.tensor.high = 0;
  });
}

}  // namespace

Call unit_call(const SignaturePtr& signature, StatedRules& rules, Drawer& drawer) {
  Random& random = drawer.random();
  Call call = drawer.plain_call(signature);
  const size_t rank = random.pick(std::array<size_t, 6>{0, 0, 1, 1, 2, 4});
  const double oddity = random.pick(std::array{0., 0.1, 0.4});
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    Value& argument = call.arguments[index];
    if (random.chance(oddity)) continue;
    if (signature->parameters[index].is_optional) argument = {};
    if (!argument.items.empty() && argument.items[0].kind == Kind::kTensor)
      argument.items.assign(2, Value(argument.items[0]));
    for_each_leaf(argument, [&](Value& leaf) {
      if (leaf.kind != Kind::kTensor) return;
      leaf.tensor = {.shape = {}, .low = 0.125, .high = 0.875, .form = leaf.tensor.form};
      while (leaf.tensor.shape.size() < rank) leaf.tensor.shape.push_back(1);
      leaf.tensor.fit_to_dtype();
    });
  }
  rules.repair_in_part(call, drawer);
  Call ones = call;
  for (Value& argument : ones.arguments) make_sizes_one(argument);
  rules.repair_in_part(ones, drawer);  // a stated size may be another
  return drawer.is_within_limits(ones) ? ones : drawer.plain_call(signature);
}

std::vector<Value> unstated_values(const Library& library) {
  std::vector<Value> values = {Value::of_string(std::string(kAnyString))};
  for (const Form form : {Form::kText, Form::kRagged, Form::kVariable, Form::kDataset}) {
    if (!library.dialect.forms.contains(std::string(name_of(form)))) continue;
    for (const Shape& shape : {Shape{}, Shape{2, 2}}) {
      Tensor tensor{.shape = shape, .low = 1, .high = 1, .form = form};
      tensor.fit_to_dtype();
      values.push_back(Value::of_tensor(tensor));
    }
    values.push_back(Value::of_list({values.back()}));
  }
  if (const auto functions = library.constants.find("callable");
      functions != library.constants.end())
    std::ranges::transform(functions->second, std::back_inserter(values), Value::of_constant);
  return values;
}

}  // namespace tensorhound
