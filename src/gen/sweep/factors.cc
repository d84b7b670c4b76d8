#include "gen/sweep/factors.h"

#include <algorithm>
#include <map>
#include <set>

#include "gen/generator.h"
#include "gen/sizes.h"
#include "gen/sweep/classes.h"
#include "gen/values.h"
#include "ir/tier.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kStartsPerOverload = 48;
constexpr size_t kExamplesPerLevel = 4;
constexpr int kStartsToTryPerLevel = 12;
constexpr int kDrawsPerOption = 24;
constexpr int kAttemptsPerChange = 4;
constexpr int kStepsOfMending = 12;
// Beside a long axis the others only cost time, unless the rules tie them to it.
constexpr double kRowsBesideALongAxis = 4;
constexpr double kElementsThatCostLittle = 2048;

template <typename ValueType>
auto* first_tensor_in(ValueType& argument) {
  auto& leaf = argument.items.empty() ? argument : argument.items.front();
  return leaf.kind == Kind::kTensor ? &leaf.tensor : nullptr;
}

// An index or a mask has few dtypes, so it is the first that has about as many as any other.
size_t main_parameter_of(std::span<const Call> calls) {
  std::vector<std::set<DType>> seen(calls.front().arguments.size());
  size_t most = 0;
  for (const Call& call : calls) {
    for (size_t index = 0; index < seen.size(); ++index) {
      if (const Tensor* tensor = first_tensor_in(call.arguments[index]))
        seen[index].insert(tensor->dtype);
      most = std::max(most, seen[index].size());
    }
  }
  const auto found =
      std::ranges::find_if(seen, [&](const auto& dtypes) { return 2 * dtypes.size() > most; });
  return found == seen.end() ? 0 : static_cast<size_t>(found - seen.begin());
}

// Checks bring their own `out`.
bool is_an_option(const Parameter& parameter) {
  return parameter.is_optional ? parameter.name != "out"
                               : parameter.type.kinds != KindSet{Kind::kTensor};
}

std::vector<Value> values_to_try(const Parameter& parameter, const Call& context, Drawer& drawer) {
  const Type& type = parameter.type;
  std::vector<Value> values = {Value::none(), Value::of_bool(false), Value::of_bool(true)};
  for (const std::string& text : type.strings) values.push_back(Value::of_string(text));
  for (const std::string& name : type.constants) values.push_back(Value::of_constant(name));
  for (const DType dtype : drawer.limits().dtypes) values.push_back(Value::of_dtype(dtype));
  for (int draw = 0; draw < kDrawsPerOption; ++draw) values.push_back(drawer.value(type, context));
  std::erase_if(values, [&](const Value& value) { return !type.admits(value); });
  if (parameter.is_optional) values.emplace_back();
  return values;
}

}  // namespace

Factors::Factors(std::span<const RuleSet> rules, const ValueLimits& limits, double most_elements,
                 uint64_t seed)
    : drawer_(seed, limits), random_(seed + 1), most_elements_(most_elements) {
  for (const RuleSet& set : rules) add_overload(set);
  if (starts_.empty()) return;
  const auto add = [&](const Level& level) {
    add_level(level, [&](Call& call) { return give(call, level, most_elements_); });
  };
  for (const DType dtype : limits.dtypes)
    add({kDType, static_cast<uint64_t>(dtype), std::string(traits(dtype).name),
         rarity_of_dtype(dtype)});
  for (size_t code = 0; const auto& [name, least, rarity] : kLengthClasses)
    add({kLength, code++, std::string(name), rarity, static_cast<double>(least)});
  for (size_t code = 0; code < kValueClassNames.size(); ++code)
    add({kValues, code, std::string(kValueClassNames[code]),
         static_cast<ValueClass>(code) < ValueClass::kNanFirst ? 0 : kEdgeRarity});
  for (size_t code = 0; code < (limits.has_layouts ? kDenseLayoutCount : 0); ++code)
    add({kLayout, code, std::string(kLayoutNames[code]),
         static_cast<Layout>(code) == Layout::kExpanded ? kEdgeRarity : 0});
  for (size_t factor = kFirstOption; factor < names_.size(); ++factor) add_option(factor);
}

void Factors::add_overload(const RuleSet& rules) {
  ValueLimits limits = drawer_.limits();
  limits.is_plain = true;
  Generator generator(rules, limits, random_.next());
  if (!generator.can_generate()) return;
  const size_t first = starts_.size();
  while (starts_.size() < first + kStartsPerOverload)
    drop_out(starts_.emplace_back(generator.valid()));
  Overload& overload = overloads_.emplace_back(
      Overload{&rules, main_parameter_of(std::span(starts_).subspan(first))});
  for (size_t index = 0; index < rules.signature->parameters.size(); ++index) {
    const Parameter& parameter = rules.signature->parameters[index];
    if (!is_an_option(parameter)) continue;
    const auto factor = static_cast<size_t>(
        std::find(names_.begin() + kFirstOption, names_.end(), parameter.name) - names_.begin());
    if (factor == names_.size()) names_.push_back(parameter.name);
    overload.options.resize(names_.size());
    overload.options[factor] = index;
  }
  by_factor_.resize(names_.size());
  for (Overload& each : overloads_) each.options.resize(names_.size());
}

void Factors::add_level(Level level, const std::function<bool(Call&)>& give_it) {
  for (int left = kStartsToTryPerLevel; left > 0 && level.examples.size() < kExamplesPerLevel;
       --left) {
    if (Call call = some_call(); give_it(call)) level.examples.push_back(std::move(call));
  }
  if (level.examples.empty()) return;
  by_factor_[level.factor].push_back(levels_.size());
  levels_.push_back(std::move(level));
}

void Factors::add_option(size_t factor) {
  std::map<std::string, std::vector<Value>> by_class;
  std::vector<Value> defaults;
  for (const Overload& overload : overloads_) {
    if (!overload.options[factor]) by_class[std::string(class_of_option({}))].emplace_back();
    if (!overload.options[factor]) continue;
    const Parameter& parameter = overload.rules->signature->parameters[*overload.options[factor]];
    defaults.push_back(parameter.default_value);
    for (const Value& value : values_to_try(parameter, some_call(), drawer_))
      by_class[std::string(class_of_option(value))].push_back(value);
  }
  for (const auto& [name, values] : by_class) {
    Level level{factor, stable_hash(name), name, values.front().kind == Kind::kDType ? 2 : 0};
    level.repeats_the_default = std::ranges::all_of(values, [&](const Value& value) {
      return !value.is_given() || std::ranges::count(defaults, value) > 0;
    });
    add_level(level, [&, &drawn = values](Call& call) {
      return code_of(call, factor) == level.code ||
             (set_option(call, factor, random_.pick(drawn)) && code_of(call, factor) == level.code);
    });
  }
}

const Factors::Overload* Factors::overload_of(const Call& call) const {
  const auto found = std::ranges::find_if(overloads_, [&](const Overload& each) {
    return each.rules->signature == call.signature ||
           each.rules->signature->is_same_overload(*call.signature);
  });
  return found == overloads_.end() ? nullptr : &*found;
}

template <typename CallType>
auto* Factors::main_of(CallType& call, const Overload& overload) const {
  auto* main = call.arguments.empty() ? nullptr : first_tensor_in(call.arguments[overload.main]);
  for (auto& argument : call.arguments) main = main != nullptr ? main : first_tensor_in(argument);
  return main;
}

std::optional<uint64_t> Factors::code_of(const Call& call, size_t factor) const {
  const Overload* overload = overload_of(call);
  if (overload == nullptr) return std::nullopt;
  if (factor >= kFirstOption) {
    const std::optional<size_t> parameter = overload->options[factor];
    return stable_hash(parameter ? class_of_option(call.arguments[*parameter])
                                 : class_of_option({}));
  }
  const Tensor* main = main_of(call, *overload);
  if (main == nullptr) return std::nullopt;
  if (factor == kDType) return static_cast<uint64_t>(main->dtype);
  if (factor == kLength) return length_class_of(call, *main);
  if (factor == kLayout) return static_cast<uint64_t>(layout_in_effect(*main));
  const std::optional<ValueClass> values = value_class_of(call, *main);
  return values ? std::optional(static_cast<uint64_t>(*values)) : std::nullopt;
}

Row Factors::row_of(const Call& call) const {
  Row row;
  row.reserve(names_.size());
  for (size_t factor = 0; factor < names_.size(); ++factor) {
    const std::optional<uint64_t> code = code_of(call, factor);
    const auto found = std::ranges::find_if(by_factor_[factor],
                                            [&](LevelId id) { return levels_[id].code == code; });
    if (found != by_factor_[factor].end()) row.push_back(*found);
  }
  return row;
}

bool Factors::has_a_call_that(const std::function<bool(Call&)>& fits) {
  for (int left = starts_.empty() ? 0 : kStartsToTryPerLevel; left > 0; --left) {
    if (Call call = some_call(); fits(call)) return true;
  }
  return false;
}

void Factors::offer(const Call& call) {
  const Overload* overload = overload_of(call);
  if (overload == nullptr || !is_plain(call) || rarity_of(call) > 0) return;
  Call& start = random_.pick(starts_);
  // Each overload keeps its share.
  if (start.signature != overload->rules->signature) return;
  start.arguments = call.arguments;
  drop_out(start);
}

bool Factors::mend(Call& call, size_t pinned_parameter) {
  const RuleSet& rules = *overload_of(call)->rules;
  if (rules.prefers(call)) return true;
  Repairer repairer(rules, drawer_);
  repairer.pin({{static_cast<uint8_t>(pinned_parameter)}});
  return repairer.repair(call, kStepsOfMending) && is_ordinary(call);
}

bool Factors::set_option(Call& call, size_t factor, const Value& value) {
  const std::optional<size_t> parameter = overload_of(call)->options[factor];
  if (!parameter) return false;
  call.arguments[*parameter] = value;
  return mend(call, *parameter);
}

// The tensors that had the same dtype change too, but for a try in which they may be indices.
bool Factors::set_dtype(Call& call, DType dtype, int attempt) {
  const Overload& overload = *overload_of(call);
  Tensor& main = *main_of(call, overload);
  const DType old = main.dtype;
  if (is_text(main.form)) return false;
  for_each_tensor(call, [&](Tensor& tensor) {
    if (&tensor != &main && (tensor.dtype != old || attempt == 1)) return;
    tensor.dtype = dtype;
    tensor.fit_to_dtype();
  });
  return attempt < 2 ? overload.rules->prefers(call) : mend(call, overload.main);
}

bool Factors::set_length(Call& call, const Level& level, int attempt, double most_elements) {
  const Overload& overload = *overload_of(call);
  if (level.least_elements > most_elements) return false;
  const int64_t length =
      std::min(draw_length(level.code, random_), static_cast<int64_t>(most_elements));
  const double modest =
      std::max(kElementsThatCostLittle, kRowsBesideALongAxis * static_cast<double>(length));
  const double most = attempt < 2 ? std::min(modest, most_elements) : most_elements;
  shorten_axes(call,
               std::max(2.0, std::min(modest, most_elements) / static_cast<double>(length)) *
                   random_.pick(std::array{1, 2}),
               *overload.rules, random_);
  // Vector code runs along the last axis.
  const Shape& shape = main_of(call, overload)->shape;
  const bool takes_the_last = length > 1 && shape.size() > 0 && attempt == 0 && random_.chance(0.6);
  std::optional<Call> changed = level.code == kShortLength
                                    ? with_distinct_sizes(call, *overload.rules, random_)
                                    : with_long_axis(call, length, most, overload.rules, random_,
                                                     takes_the_last ? shape.end() - 1 : nullptr);
  // Several axes of one element have paths of their own too.
  while (length == 1 && changed && random_.chance(0.5))
    changed = with_long_axis(*changed, 1, most, overload.rules, random_).value_or(*changed);
  if (changed) call = std::move(*changed);
  return changed.has_value();
}

bool Factors::change(Call& call, const Level& level, int attempt, double most_elements) {
  const Overload& overload = *overload_of(call);
  if (level.factor >= kFirstOption) {
    const Call& example = random_.pick(level.examples);
    const std::optional<size_t> theirs = overload_of(example)->options[level.factor];
    return set_option(call, level.factor, theirs ? example.arguments[*theirs] : Value());
  }
  Tensor* main = main_of(call, overload);
  if (main == nullptr) return false;
  if (level.factor == kDType) return set_dtype(call, static_cast<DType>(level.code), attempt);
  if (level.factor == kLength) return set_length(call, level, attempt, most_elements);
  if (level.factor == kValues) {
    give_values(static_cast<ValueClass>(level.code), call, *main, attempt >= 2, random_);
    return overload.rules->prefers(call);
  }
  const auto layout = static_cast<Layout>(level.code);
  for_each_tensor(call, [&](Tensor& tensor) {
    const bool joins =
        &tensor == main || layout == Layout::kContiguous || (attempt == 0 && random_.chance(0.5));
    if (joins && tensor.form == Form::kPlain && !tensor.is_sparse()) tensor.layout = layout;
  });
  return overload.rules->prefers(call);
}

bool Factors::give(Call& call, const Level& level, double most_elements) {
  if (overload_of(call) == nullptr) return false;
  // Values are drawn anew, since a class has many.
  if (level.factor != kValues && code_of(call, level.factor) == level.code) return true;
  for (int attempt = 0; attempt < kAttemptsPerChange; ++attempt) {
    Call changed = call;
    if (!change(changed, level, attempt, most_elements) ||
        code_of(changed, level.factor) != level.code)
      continue;
    call = std::move(changed);
    return true;
  }
  return code_of(call, level.factor) == level.code;
}

bool Factors::set(Call& call, LevelId id, double most_elements) {
  return give(call, levels_[id], std::min(most_elements, most_elements_));
}

}  // namespace tensorhound
