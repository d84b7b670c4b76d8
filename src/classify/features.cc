#include "classify/features.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "learn/condition.h"
#include "learn/templates.h"
#include "spec/rules/evaluator.h"
#include "spec/rules/parser.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kLargestValue = 1e6;
constexpr float kMissingNumber = -100;
constexpr int kAxes = 6;

// The search for relations sees a sample.
constexpr size_t kSampledValid = 1500;
constexpr size_t kSampledInvalid = 3000;
constexpr size_t kMostConditions = 64;
constexpr size_t kMostConditionsPerCheck = 6;
// What matching a valid call costs a condition, in invalid ones. Trees can carve out exceptions.
constexpr double kPenalty = 10;

class FeatureList {
 public:
  explicit FeatureList(const Signature& signature) : signature_(signature) {}

  void add(const std::string& text, Sort sort) try {
    if (std::ranges::count(features_, text, &Feature::text) == 0)
      features_.push_back(make_feature(text, sort, signature_));
  } catch (const RuleError&) {
    return;  // the parameter has the name of a word of the language
  }

  void add_tensor(const std::string& tensor) {
    add(fmt::format("dtype({})", tensor), Sort::kDType);
    add(fmt::format("rank({})", tensor), Sort::kNumber);
    for (int axis = 0; axis < kAxes; ++axis)
      add(fmt::format("shape({}, {})", tensor, axis), Sort::kNumber);
  }

  void add_parameter(const Parameter& parameter) {
    const auto& [name, type] = std::tie(parameter.name, parameter.type);
    if (parameter.is_optional) add(fmt::format("given({})", name), Sort::kTruth);
    for (const Kind kind : type.kinds.size() > 1 ? type.kinds.members() : std::vector<Kind>())
      add(fmt::format("is_{}({})", name_of(kind), name), Sort::kTruth);
    for (const std::string& text : type.strings) {
      if (type.kinds.has(Kind::kString))
        add(fmt::format("{} == {}", name, quote(text)), Sort::kTruth);
    }
    for (const std::string& text : type.constants)
      add(fmt::format("{} == {}", name, text), Sort::kTruth);
    if (type.kinds.has(Kind::kDType)) add(name, Sort::kDType);
    if (type.kinds.has(Kind::kTensor)) add_tensor(name);
    if (type.kinds.has(Kind::kList)) add(fmt::format("len({})", name), Sort::kNumber);
    if (type.item_kinds.has(Kind::kTensor)) {
      for (const char* item : {"[0]", "[1]"}) add_tensor(name + item);
    } else if (type.item_kinds == KindSet{Kind::kDType}) {
      add(name + "[0]", Sort::kDType);
    } else if (type.kinds.has(Kind::kList) && type.item_kinds != KindSet{Kind::kString}) {
      for (int item = 0; item < kAxes; ++item)
        add(fmt::format("{}[{}]", name, item), Sort::kNumber);
    } else if (type.kinds.overlaps(kNumberKinds)) {
      add(name, type.kinds.overlaps({Kind::kInt, Kind::kFloat}) ? Sort::kNumber : Sort::kTruth);
    }
  }

  std::vector<Feature> take() { return std::move(features_); }

 private:
  const Signature& signature_;
  std::vector<Feature> features_;
};

struct Sample {
  std::vector<Call> calls;
  Rows valid;
  std::vector<std::vector<size_t>> by_check;  // the commonest first
};

// Takes from each check in turn, so that rare ones are there too.
Sample sample_of(std::span<const Example> examples, Random& random) {
  std::map<uint64_t, std::vector<const Example*>> groups;
  for (const Example& example : examples)
    groups[example.is_valid ? 0 : example.check | 1].push_back(&example);
  const size_t fair_share = kSampledInvalid / std::max<size_t>(1, groups.size());
  Sample sample;
  for (auto& [check, group] : groups) {
    random.shuffle(group);
    const size_t own_share = kSampledInvalid * group.size() / examples.size();
    group.resize(
        std::min(group.size(), check == 0 ? kSampledValid : 2 + std::max(fair_share, own_share)));
    std::vector<size_t> rows;
    for (const Example* example : group) {
      rows.push_back(sample.calls.size());
      sample.calls.push_back(example->call);
    }
    if (check == 0) {
      sample.valid = Rows(rows);
    } else {
      sample.by_check.push_back(std::move(rows));
    }
  }
  std::ranges::stable_sort(sample.by_check, std::greater(), &std::vector<size_t>::size);
  return sample;
}

}  // namespace

float Feature::value_for(const Call& call) const {
  const double value = evaluate(program, call);
  if (std::isnan(value)) return sort == Sort::kTruth ? 0.5F : kMissingNumber;
  return static_cast<float>(std::clamp(value, -kLargestValue, kLargestValue));
}

Feature make_feature(const std::string& text, Sort sort, const Signature& signature) {
  return {text, sort, compile(parse_expression(text), signature, sort)};
}

std::vector<Feature> plain_features(const Signature& signature) {
  FeatureList list(signature);
  for (const Parameter& parameter : signature.parameters) list.add_parameter(parameter);
  return list.take();
}

std::vector<Feature> relational_features(const Signature& signature,
                                         std::span<const Example> examples, Random& random) {
  Sample sample = sample_of(examples, random);
  TruthTable table(
      std::make_shared<const Vocabulary>(build_vocabulary(usage_of(signature, sample.calls))));
  table.extend_to(sample.calls);
  const Vocabulary& vocabulary = table.vocabulary();

  FeatureList list(signature);
  size_t conditions = 0;
  for (size_t round = 0; round < kMostConditionsPerCheck; ++round) {
    for (std::vector<size_t>& rows : sample.by_check) {
      if (rows.size() < 2 || conditions == kMostConditions) continue;
      const std::optional<Condition> found =
          find_condition(table, Rows(rows), sample.valid, {.penalty = kPenalty});
      if (!found) {
        rows.clear();
        continue;
      }
      ++conditions;
      found->targets.remove_from(rows);
      list.add(to_text(*found, vocabulary), Sort::kTruth);
      for (const Choice& part : found->parts)
        list.add(to_text(Condition{{part}, {}, {}}, vocabulary), Sort::kTruth);
    }
  }
  return list.take();
}

}  // namespace tensorhound
