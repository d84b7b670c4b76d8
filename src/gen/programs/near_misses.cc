#include "gen/programs/near_misses.h"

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

class NearMiss {
 public:
  explicit NearMiss(Drawer& drawer)
      : drawer_(drawer), random_(drawer.random()), dtype_(draw_program_dtype(drawer)) {}

  Tensor changed(Tensor tensor) {
    for (int64_t& size : tensor.shape) size = random_.chance(0.05) ? 1 : size_for(size);
    if (tensor.dtype == DType::kFloat32 && !traits(dtype_).holds_whole_numbers())
      tensor.dtype = dtype_;
    tensor.layout = random_.chance(0.3) ? draw_program_layout(drawer_) : Layout::kContiguous;
    tensor.seed = static_cast<uint32_t>(random_.next());
    tensor.fit_to_dtype();
    return tensor;
  }

  void change(Value& leaf) {
    if (leaf.kind == Kind::kFloat && leaf.real != 0 && random_.chance(0.6))
      leaf.real = drawer_.real();
    if (leaf.kind != Kind::kInt) return;
    if (leaf.integer > 3 && sizes_.contains(leaf.integer)) leaf.integer = sizes_[leaf.integer];
    if (random_.chance(0.04)) leaf.integer += random_.chance(0.5) ? 1 : -1;
  }

 private:
  int64_t size_for(int64_t size) {
    const bool stays = size == 1 || (size <= kLargestKeptSize && random_.chance(0.6));
    return sizes_.try_emplace(size, stays ? size : draw_program_size(random_)).first->second;
  }

  Drawer& drawer_;
  Random& random_;
  DType dtype_;
  std::map<int64_t, int64_t> sizes_;
};

}  // namespace

bool add_near_miss(const Pattern& pattern, Draft& draft, Drawer& drawer,
                   const std::function<ValueId(ValueId)>& detour) {
  NearMiss miss(drawer);
  std::map<ValueId, ValueId> ids;
  for (size_t index = 0; index < pattern.inputs.size(); ++index) {
    const Tensor tensor = miss.changed(pattern.inputs[index]);
    if (tensor.shape.elements() > drawer.limits().max_elements || !drawer.allows(tensor.dtype))
      return false;
    ids[id_of_input(index)] = draft.add_input(tensor);
  }
  for (ValueId index = 0; index < std::ssize(pattern.calls); ++index) {
    Call call = as_written(pattern.calls[index_of(index)]);
    bool is_whole = true;
    for (Value& argument : call.arguments) {
      is_whole &= argument.is_given();
      for_each_leaf(argument, [&](Value& leaf) { miss.change(leaf); });
    }
    for_each_reference(call, [&](ValueId& id) {
      is_whole &= ids.contains(id);
      id = ids[id];
    });
    const std::optional<ValueId> result = is_whole ? draft.add(std::move(call)) : std::nullopt;
    if (!result) return false;
    ids[index] = drawer.random().chance(0.04) ? detour(*result) : *result;
  }
  return true;
}

}  // namespace tensorhound
