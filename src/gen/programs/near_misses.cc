#include "gen/programs/near_misses.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "gen/programs/inputs.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr int64_t kLargestKeptSize = 32;

// With a signature that has just these arguments.
Call as_written(const WrittenCall& written) {
  Signature signature{written.api};
  std::vector<Value> arguments = written.invoke.positional;
  signature.parameters.resize(arguments.size(),
                              {.name = "operand", .passing = Passing::kPositionalOnly});
  const std::string_view owner =
      last_component(std::string_view(written.api).substr(0, written.api.rfind('.')));
  if (!arguments.empty() && !owner.empty() && std::isupper(owner.front()) != 0)
    signature.parameters.front().name = "self";
  for (const auto& [name, value] : written.invoke.keywords) {
    signature.parameters.push_back(
        {.name = name, .passing = Passing::kKeywordOnly, .is_optional = true});
    arguments.push_back(value);
  }
  Call call(std::make_shared<const Signature>(std::move(signature)));
  call.arguments = std::move(arguments);
  return call;
}

// An input has two: one of its sizes, and its layout. So has a call: its numbers, and its result.
// The dtype is one more.
size_t count_of_places(const Pattern& pattern) {
  return (2 * (pattern.inputs.size() + pattern.calls.size())) + 1;
}

class NearMiss {
 public:
  NearMiss(const Pattern& pattern, size_t turn, Drawer& drawer)
      : drawer_(drawer),
        random_(drawer.random()),
        focus_(turn / 2 % count_of_places(pattern)),
        is_bold_(turn % 2 == 1) {
    if (is_due(1) || !drawer.allows(dtype_)) dtype_ = draw_program_dtype(drawer);
  }

  // Goes on to the next place. Whether it is to be changed.
  bool is_due(double share) { return place_++ == focus_ || (is_bold_ && random_.chance(share)); }

  Tensor changed(Tensor tensor) {
    for (int64_t& size : tensor.shape) size = size_for(size);
    if (is_due(0.15) && tensor.shape.size() > 0) random_.pick(tensor.shape) = 1;
    if (tensor.dtype == DType::kFloat32 && !traits(dtype_).holds_whole_numbers())
      tensor.dtype = dtype_;
    const bool has_layouts = drawer_.limits().has_layouts;
    tensor.layout = is_due(0.1) && has_layouts
                        ? static_cast<Layout>(random_.between(1, kDenseLayoutCount - 1))
                        : Layout::kContiguous;
    tensor.seed = static_cast<uint32_t>(random_.next());
    tensor.fit_to_dtype();
    return tensor;
  }

  void change_numbers(Call& call) {
    std::vector<Value*> numbers;
    for (Value& argument : call.arguments) {
      for_each_leaf(argument, [&](Value& leaf) {
        if (leaf.kind == Kind::kInt && leaf.integer > 3 && sizes_.contains(leaf.integer))
          leaf.integer = sizes_[leaf.integer];
        if (leaf.kind == Kind::kFloat && leaf.real != 0 && is_bold_ && random_.chance(0.6))
          leaf.real = drawer_.real();
        if (leaf.kind == Kind::kInt || leaf.kind == Kind::kFloat) numbers.push_back(&leaf);
      });
    }
    if (!is_due(0.05) || numbers.empty()) return;
    Value& number = *random_.pick(numbers);
    number = number.kind == Kind::kFloat
                 ? Value::of_float(drawer_.real())
                 : Value::of_int(number.integer + (random_.chance(0.5) ? 1 : -1));
  }

 private:
  int64_t size_for(int64_t size) {
    const bool stays = size == 1 || (size <= kLargestKeptSize && random_.chance(0.6));
    return sizes_.try_emplace(size, stays ? size : draw_program_size(random_)).first->second;
  }

  Drawer& drawer_;
  Random& random_;
  size_t focus_;
  bool is_bold_;
  size_t place_ = 0;
  DType dtype_ = DType::kFloat32;
  std::map<int64_t, int64_t> sizes_;
};

}  // namespace

bool add_near_miss(const Pattern& pattern, size_t turn, Draft& draft, Drawer& drawer,
                   const std::function<ValueId(ValueId)>& detour) {
  NearMiss miss(pattern, turn, drawer);
  std::map<ValueId, ValueId> ids;
  for (size_t index = 0; index < pattern.inputs.size(); ++index) {
    const Tensor tensor = miss.changed(pattern.inputs[index]);
    if (tensor.shape.elements() > drawer.limits().max_elements || !drawer.allows(tensor.dtype))
      return false;
    ids[id_of_input(index)] = draft.add_input(tensor);
  }
  for (ValueId index = 0; index < std::ssize(pattern.calls); ++index) {
    Call call = as_written(pattern.calls[index_of(index)]);
    bool is_whole = std::ranges::all_of(call.arguments, &Value::is_given);
    miss.change_numbers(call);
    for_each_reference(call, [&](ValueId& id) {
      is_whole &= ids.contains(id);
      id = ids[id];
    });
    const std::optional<ValueId> result = is_whole ? draft.add(std::move(call)) : std::nullopt;
    if (!result) return false;
    ids[index] = miss.is_due(0.04) ? detour(*result) : *result;
  }
  return true;
}

}  // namespace tensorhound
