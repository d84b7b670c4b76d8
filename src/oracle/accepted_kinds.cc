#include "oracle/accepted_kinds.h"

#include <algorithm>

#include "spec/binding.h"

namespace tensorhound {
namespace {

constexpr size_t kMostKinds = 256;
constexpr size_t kMostNumbersOfAParameter = 64;
constexpr size_t kMostTiedAxes = 64;

std::string kind_of_tensors(const Call& call) {
  std::string kind;
  std::optional<DType> first_real;
  for (const Value& argument : call.arguments) {
    for_each_leaf(argument, [&](const Value& leaf) {
      if (leaf.kind != Kind::kTensor) return;
      const DType dtype = leaf.tensor.dtype;
      if (traits(dtype).category == Category::kFloating) first_real = first_real.value_or(dtype);
      kind += dtype == first_real ? "real" : traits(dtype).name;
      kind.append(leaf.tensor.shape.size(), ':');
    });
    kind += ',';
  }
  return kind;
}

std::vector<int64_t> all_sizes_of(const Call& call) {
  std::vector<int64_t> sizes;
  for_each_tensor(call, [&](const Tensor& tensor) {
    sizes.insert(sizes.end(), tensor.shape.begin(), tensor.shape.end());
  });
  sizes.resize(std::min(sizes.size(), kMostTiedAxes));
  return sizes;
}

std::vector<size_t> ranks_in(const Call& call) {
  std::vector<size_t> ranks;
  for_each_tensor(call, [&](const Tensor& tensor) { ranks.push_back(tensor.shape.size()); });
  return ranks;
}

uint64_t axes_of_size(const std::vector<int64_t>& sizes, int64_t size) {
  uint64_t axes = 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis) axes |= uint64_t{sizes[axis] == size} << axis;
  return axes;
}

}  // namespace

void AcceptedKinds::add(const Call& call) {
  const std::vector<int64_t> sizes = all_sizes_of(call);
  const std::string kind = kind_of_tensors(call);
  // A kernel may return early where there is nothing to compute.
  if (std::ranges::count(sizes, 0) > 0 || (ties_.size() == kMostKinds && !ties_.contains(kind)))
    return;
  std::vector<uint64_t>& ties = ties_.try_emplace(kind, sizes.size(), ~uint64_t{0}).first->second;
  for (size_t axis = 0; axis < sizes.size(); ++axis) ties[axis] &= axes_of_size(sizes, sizes[axis]);
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    for_each_leaf(call.arguments[index], [&](const Value& leaf) {
      if (leaf.is_number() && std::isfinite(leaf.number()) &&
          numbers_[index].size() < kMostNumbersOfAParameter)
        numbers_[index].insert(leaf.number());
    });
  }
}

void AcceptedKinds::add_example(const Call& call) {
  add(call);
  ranks_of_examples_.insert(ranks_in(call));
}

bool AcceptedKinds::has_one_like(const Call& call) const {
  const auto found = ties_.find(kind_of_tensors(call));
  if (found == ties_.end() ||
      (!ranks_of_examples_.empty() && !ranks_of_examples_.contains(ranks_in(call))))
    return false;
  const std::vector<int64_t> sizes = all_sizes_of(call);
  const uint64_t single = axes_of_size(sizes, 1);
  bool is_alike = std::ranges::count(sizes, 0) == 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    is_alike &= sizes[axis] != 1 || (found->second[axis] & ~single) == 0;

  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Value& argument = call.arguments[index];
    const Parameter& parameter = call.signature->parameters[index];
    const bool is_a_flag =
        argument.kind == Kind::kBool && (parameter.default_value.kind == Kind::kBool ||
                                         parameter.type.kinds == KindSet{Kind::kBool});
    // What a layer is built with are mostly the sizes of its inputs.
    const bool is_a_size = argument.kind == Kind::kInt &&
                           index < call.signature->constructor_arity.value_or(0) &&
                           std::ranges::count(sizes, argument.integer) > 0;
    if (is_a_flag || is_a_size || !argument.is_given() || argument == parameter.default_value)
      continue;
    const auto numbers = numbers_.find(index);
    // A small tensor often passes for a number, and a complex one for a real one.
    const auto is_meant_as_a_tensor = [&](const Value& leaf) {
      return leaf.kind == Kind::kTensor && (index == 0 || numbers == numbers_.end()) &&
             traits(leaf.tensor.dtype).parts() == 1;
    };
    for_each_leaf(argument, [&](const Value& leaf) {
      is_alike &=
          is_meant_as_a_tensor(leaf) || (leaf.kind == Kind::kString && leaf.text != kAnyString) ||
          (leaf.is_number() && numbers != numbers_.end() &&
           numbers->second.contains(leaf.number()) && parameter.type.kinds.has(argument.kind));
    });
  }
  return is_alike;
}

}  // namespace tensorhound
