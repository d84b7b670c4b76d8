#include "gen/examples.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "gen/mutator.h"
#include "gen/sizes.h"
#include "gen/values.h"

namespace tensorhound {
namespace {

constexpr std::array<int64_t, 2> kLengthsPastABlock = {37, 261};
constexpr double kMostElementsOfALongerExample = 1 << 15;
constexpr int64_t kLargestSeedSize = 16;
constexpr double kShareOfFullSizes = 0.03;
constexpr int64_t kLongestOtherLength = 1100;

int64_t largest_size(const Call& call) {
  int64_t largest = 0;
  for_each_tensor(call, [&](const Tensor& tensor) {
    for (const int64_t size : tensor.shape) largest = std::max(largest, size);
  });
  return largest;
}

// Indices that fitted the old size then fit the new one.
void resize(Call& call, int64_t old_size, int64_t new_size) {
  replace_size(call, old_size, new_size);
  for_each_tensor(call, [&](Tensor& tensor) {
    if (traits(tensor.dtype).category != Category::kInteger ||
        tensor.high >= static_cast<double>(old_size))
      return;
    tensor.high = std::min(tensor.high, static_cast<double>(new_size - 1));
    tensor.low = std::min(tensor.low, tensor.high);
  });
}

bool holds_reals(const Value& argument) {
  const Value& leaf = argument.items.empty() ? argument : argument.items.front();
  return leaf.kind == Kind::kTensor && !traits(leaf.tensor.dtype).holds_whole_numbers();
}

bool may_hold_offsets(const Value& argument) {
  const Tensor& tensor = argument.tensor;
  return argument.kind == Kind::kTensor && traits(tensor.dtype).category == Category::kInteger &&
         tensor.shape.size() == 1 && tensor.is_in_order() && tensor.low == 0;
}

// Such as "shape(q, 0)". Empty unless each example's last offset is that size.
std::string size_that_ends(std::span<const Call> examples, size_t offsets) {
  const Call& first = examples.front();
  for (size_t other = 0; other < first.arguments.size(); ++other) {
    for (size_t axis = 0; other != offsets && axis < first.arguments[other].tensor.shape.size();
         ++axis) {
      if (std::ranges::all_of(examples, [&](const Call& call) {
            return static_cast<double>(call.arguments[other].tensor.shape[axis]) ==
                   call.arguments[offsets].tensor.high;
          }))
        return fmt::format("shape({}, {})", first.signature->parameters[other].name, axis);
    }
  }
  return "";
}

// Here and below, `index` is that of a tensor.
void add_rules_of_offsets(std::span<const Call> examples, size_t index,
                          std::vector<std::string>& rules) {
  const auto all = [&](const auto& holds) {
    return std::ranges::all_of(examples,
                               [&](const Call& call) { return holds(call.arguments[index]); });
  };
  // Positions count 0, 1, 2 and so on.
  const auto counts = [](const Value& each) {
    return each.tensor.high + 1 == each.tensor.shape.elements();
  };
  const std::string end =
      all(may_hold_offsets) && !all(counts) ? size_that_ends(examples, index) : "";
  if (end.empty()) return;
  const bool has_no_ties = all([](const Value& each) {
    return each.tensor.fill == Fill::kRising || each.tensor.shape.elements() == 2;
  });
  for (const char* rule : {"rank({0}) == 1", "numel({0}) >= 2", "min({0}) == 0", "max({0}) == {1}",
                           has_no_ties ? R"(fill({0}) == "rising" and max({0}) + 1 >= numel({0}))"
                                       : R"(fill({0}) == "sorted" or fill({0}) == "rising")"})
    rules.push_back(
        fmt::format(fmt::runtime(rule), examples.front().signature->parameters[index].name, end));
}

// The first tensor may gain or lose axes of a batch, and another may then do so too.
std::string rule_of_rank(std::span<const Call> examples, size_t index, bool keeps_ranks) {
  const std::vector<Value>& first = examples.front().arguments;
  const auto main =
      static_cast<size_t>(std::ranges::find(first, Kind::kTensor, &Value::kind) - first.begin());
  if (main == index && !keeps_ranks) return "";
  const std::vector<Parameter>& parameters = examples.front().signature->parameters;
  std::set<std::string> choices;
  for (const Call& call : examples) {
    const size_t rank = call.arguments[index].tensor.shape.size();
    choices.insert(fmt::format("rank({}) == {}", parameters[index].name, rank));
    if (keeps_ranks) continue;
    choices.insert(fmt::format("rank({}) + {} == rank({}) + {}", parameters[index].name,
                               call.arguments[main].tensor.shape.size(), parameters[main].name,
                               rank));
  }
  return fmt::to_string(fmt::join(choices, " or "));
}

bool is_usual_real(DType dtype) {
  return traits(dtype).category == Category::kFloating && !traits(dtype).is_float8();
}

// Real tensors that share a dtype go on sharing one.
std::string rule_of_dtype(std::span<const Call> examples, size_t index) {
  const std::vector<Parameter>& parameters = examples.front().signature->parameters;
  std::set<std::string> choices;
  for (const Call& call : examples) {
    const DType dtype = call.arguments[index].tensor.dtype;
    const auto first = std::ranges::find_if(call.arguments, [&](const Value& each) {
      return each.kind == Kind::kTensor && each.tensor.dtype == dtype;
    });
    const std::string& lead = parameters[static_cast<size_t>(first - call.arguments.begin())].name;
    const std::string& name = parameters[index].name;
    if (is_usual_real(dtype) && lead != name) {
      choices.insert(fmt::format("dtype({}) == dtype({})", name, lead));
    } else {
      const bool is_an_index = dtype == DType::kInt32 || dtype == DType::kInt64;
      choices.insert(fmt::format("dtype({}) in [{}]", name,
                                 is_usual_real(dtype) ? "float16, bfloat16, float32, float64"
                                 : is_an_index        ? "int32, int64"
                                                      : traits(dtype).name));
    }
  }
  return fmt::to_string(fmt::join(choices, " or "));
}

}  // namespace

std::vector<Call> with_other_elements(const Call& example, Random& random) {
  std::vector<Call> calls = {example};
  for_each_tensor(calls.front(),
                  [&](Tensor& tensor) { tensor.seed = static_cast<uint32_t>(random.next()); });
  const auto main = static_cast<size_t>(std::ranges::find_if(example.arguments, holds_reals) -
                                        example.arguments.begin());
  if (main == example.arguments.size()) return calls;
  for (const ValueClass values : {ValueClass::kEveryday, ValueClass::kWhole, ValueClass::kFarApart,
                                  ValueClass::kTies, ValueClass::kZeros}) {
    Call& call = calls.emplace_back(example);
    Value& argument = call.arguments[main];
    give_values(values, call, (argument.items.empty() ? argument : argument.items.front()).tensor,
                /*is_alone=*/false, random);
  }
  for (Call& call : calls) {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      if (!holds_reals(call.arguments[index])) call.arguments[index] = example.arguments[index];
    }
  }
  return calls;
}

std::vector<Call> with_other_layouts(const Call& example) {
  std::vector<Call> calls;
  for (const Layout layout : {Layout::kTransposed, Layout::kStrided}) {
    for_each_tensor(calls.emplace_back(example), [&](Tensor& tensor) {
      if (is_usual_real(tensor.dtype) && !tensor.is_sparse() && tensor.form == Form::kPlain)
        tensor.layout = layout;
    });
  }
  return calls;
}

std::vector<Call> calls_near(const Call& example) {
  std::set<int64_t> sizes;
  for_each_tensor(example, [&](const Tensor& tensor) {
    sizes.insert(tensor.shape.begin(), tensor.shape.end());
  });
  std::vector<Call> calls;
  for (const int64_t size : sizes) {
    for (const int64_t other : std::set<int64_t>{1, size / 2, size - 1, size + 1}) {
      if (size > 1 && other > 0) replace_size(calls.emplace_back(example), size, other);
    }
    for (const int64_t longer : kLengthsPastABlock) {
      Call call = example;
      replace_size(call, size, longer);
      if (size < longer && call.largest_tensor() <= kMostElementsOfALongerExample)
        calls.push_back(std::move(call));
    }
  }
  std::ranges::stable_sort(calls, {}, &Call::largest_tensor);
  return calls;
}

Call scaled_down(Call call, bool by_halving, Drawer& drawer) {
  for (int64_t size = largest_size(call);
       size > 2 && (size > kLargestSeedSize || !drawer.is_within_limits(call));
       size = largest_size(call)) {
    resize(call, size,
           by_halving ? size / 2 : drawer.random().between(2, std::min<int64_t>(size - 1, 6)));
  }
  return call;
}

Call on_other_data(Call recorded, Drawer& drawer) {
  Random& random = drawer.random();
  Call call = std::move(recorded);
  const double most = std::max(call.largest_tensor(), kMostElementsOfALongerExample);
  if (call.largest_tensor() > drawer.limits().max_elements && !random.chance(kShareOfFullSizes))
    call = scaled_down(std::move(call), /*by_halving=*/true, drawer);
  for (int left = static_cast<int>(random.below(3)); left > 0; --left) {
    const Tensor* tensor = drawer.some_tensor(call);
    if (tensor == nullptr || tensor->shape.size() == 0) break;
    const int64_t size = tensor->shape[random.below(tensor->shape.size())];
    const int64_t other = random.chance(0.3)
                              ? telling_length(1, kLongestOtherLength, random)
                              : random.pick(std::array{size / 2, size - 1, size + 1, 2 * size});
    Call resized = call;
    if (other > 0) resize(resized, size, other);
    if (resized.largest_tensor() <= most) call = std::move(resized);
  }
  const std::vector<Call> with_elements = with_other_elements(call, random);
  call = random.chance(0.7) ? with_elements.front() : random.pick(with_elements);
  if (!drawer.limits().has_layouts || !random.chance(0.15)) return call;
  const std::vector<Call> with_layouts = with_other_layouts(call);
  return random.pick(with_layouts);
}

std::vector<std::string> rules_from_examples(std::span<const Call> examples,
                                             std::span<const DType> chosen, bool keeps_ranks) {
  std::vector<std::string> rules;
  if (examples.empty() || std::ranges::count(examples, examples.front().signature,
                                             &Call::signature) < std::ssize(examples))
    return rules;
  const std::vector<Parameter>& parameters = examples.front().signature->parameters;
  std::set<DType> given;
  for (const Call& call : examples)
    for_each_tensor(call, [&](const Tensor& tensor) { given.insert(tensor.dtype); });
  const bool keeps_dtypes = std::ranges::all_of(
      chosen, [&](DType dtype) { return is_usual_real(dtype) || given.contains(dtype); });
  for (size_t index = 0; index < parameters.size(); ++index) {
    const auto has = [&](Kind kind) {
      return std::ranges::all_of(
          examples, [&](const Call& call) { return call.arguments[index].kind == kind; });
    };
    const std::string& name = parameters[index].name;
    for (const Kind kind : {Kind::kBool, Kind::kInt, Kind::kFloat, Kind::kTensor}) {
      // An example may give 1 for what is a real number.
      const bool may_be_real =
          kind == Kind::kInt && parameters[index].default_value.kind == Kind::kFloat;
      if (has(kind) && !may_be_real)
        rules.push_back(
            fmt::format(fmt::runtime(parameters[index].is_optional
                                         ? "is_{0}({1}) or not given({1}) or is_none({1})"
                                         : "is_{0}({1})"),
                        name_of(kind), name));
    }
    if (!has(Kind::kTensor)) continue;
    rules.push_back(rule_of_rank(examples, index, keeps_ranks));
    if (keeps_dtypes) rules.push_back(rule_of_dtype(examples, index));
    add_rules_of_offsets(examples, index, rules);
  }
  std::erase(rules, "");
  return rules;
}

}  // namespace tensorhound
