#include "store/needs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kAtLeast = ">=";
constexpr double kLeastTellingSize = 8;
constexpr double kLargeValue = 16;

void add_needs_of(const Tensor& tensor, std::set<std::string>& needs) {
  const DTypeTraits& type = traits(tensor.dtype);
  if (type.parts() == 2) needs.emplace("complex");
  if (type.holds_whole_numbers()) needs.emplace("integer");
  if (type.category == Category::kFloating && type.bytes != 4)
    needs.emplace(type.bytes < 4 ? "narrow" : "float64");
  if (tensor.layout != Layout::kContiguous) needs.emplace(tensor.is_sparse() ? "sparse" : "view");
  if (tensor.shape.elements() == 0) {
    needs.emplace("empty");
  } else if (tensor.is_finite()) {
    if (tensor.low < 0) needs.emplace("negative");
    if (tensor.low <= 0 && tensor.high >= 0) needs.emplace("zero");
    if (std::max(-tensor.low, tensor.high) > kLargeValue) needs.emplace("large");
  }
}

void add_needs_of(const Value& scalar, const std::string& name, std::set<std::string>& needs) {
  if (scalar.kind == Kind::kBool) needs.insert(fmt::format("{}={}", name, scalar.integer != 0));
  if (scalar.kind == Kind::kString || scalar.kind == Kind::kConstant)
    needs.insert(fmt::format("{}={}", name, fmt::join(words_of(scalar.text), "_")));
  if (scalar.kind != Kind::kInt && scalar.kind != Kind::kFloat) return;
  if (scalar.number() <= 0) needs.insert(name + (scalar.number() < 0 ? "<0" : "=0"));
  if (scalar.number() > 1) needs.insert(name + ">1");
}

// The number in a need such as "rank>=3", and what precedes it. 0 for any other need.
std::pair<std::string, double> bound_in(const std::string& need) {
  const size_t sign = need.find(kAtLeast);
  if (sign == std::string::npos) return {need, 0};
  return {need.substr(0, sign), std::strtod(need.c_str() + sign + kAtLeast.size(), nullptr)};
}

// Shrinking need not find the very least size, so half of it is still alike.
bool meets(const std::string& given, const std::string& need) {
  const auto [name, least] = bound_in(need);
  const auto [given_name, amount] = bound_in(given);
  return given_name == name && (name == "size" ? 2 * amount > least : amount >= least);
}

// Ranks and sizes are left out, since a conversion is too slow to shrink them all the way.
Needs needs_of_conversion(const Finding& finding) {
  const Program& program = finding.test->program;
  const Sign sign = finding.diagnosis.sign;
  std::set<std::string> needs = {sign == Sign::kShape   ? "shape"
                                 : sign == Sign::kDType ? "dtype"
                                                        : "values"};
  for (const Input& input : program.inputs) add_needs_of(input.tensor, needs);
  for (const Statement& statement : program.statements) {
    const Call& call = statement.call;
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      for_each_leaf(call.arguments[index], [&](const Value& leaf) {
        const std::string& name = call.signature->parameters[index].name;
        add_needs_of(leaf, name, needs);
        if (leaf.kind == Kind::kInt && leaf.integer == 1) needs.insert(name + "=1");
      });
    }
  }
  // Only of a program has triage tried to do without the option.
  const std::string& option = finding.test->tested.conversion()->arguments.back().text;
  if (program.is_for_compilers && !option.empty()) needs.insert(replaced(option, " ", "_"));
  return {needs.begin(), needs.end()};
}

}  // namespace

bool is_a_wrong_conversion(const Finding& finding) {
  return finding.test && finding.kind == "wrong-result" && !finding.is_of_a_model() &&
         finding.test->tested.conversion() != nullptr;
}

bool is_told_by_its_input(const Finding& finding) {
  if (is_a_wrong_conversion(finding)) return true;
  if (!finding.is_of_one_call() || finding.is_of_a_compiled_program()) return false;
  if (!finding.got.empty()) return finding.severity != "imprecise";
  return finding.kind == "crash" && !is_heap_corruption(finding) && finding.diagnosis.place.empty();
}

Needs needs_of(const Finding& finding) {
  if (!is_told_by_its_input(finding)) return {};
  if (is_a_wrong_conversion(finding)) return needs_of_conversion(finding);
  const Call call = finding.test->program.call_at(0);
  std::set<std::string> needs;
  size_t rank = 0;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    if (parameter.is_optional && call.arguments[index].is_given())
      needs.insert(parameter.name + "=...");
    for_each_leaf(call.arguments[index], [&](const Value& leaf) {
      if (leaf.kind != Kind::kTensor) return add_needs_of(leaf, parameter.name, needs);
      add_needs_of(leaf.tensor, needs);
      rank = std::max(rank, leaf.tensor.shape.size());
    });
  }
  if (rarity_of(call) > 0) needs.emplace("rare");
  if (rank > 1) needs.insert(fmt::format("rank{}{}", kAtLeast, rank));
  if (call.largest_tensor() >= kLeastTellingSize)
    needs.insert(fmt::format("size{}{:.0f}", kAtLeast, call.largest_tensor()));
  return {needs.begin(), needs.end()};
}

std::string first_unmet(const Needs& needs, const Needs& given) {
  const auto unmet = std::ranges::find_if(needs, [&](const std::string& need) {
    return std::ranges::none_of(given, [&](const std::string& each) { return meets(each, need); });
  });
  return unmet == needs.end() ? "" : *unmet;
}

Needs common_needs(const Needs& one, const Needs& other) {
  Needs common;
  for (const std::string& need : one) {
    for (const std::string& each : other) {
      if (bound_in(each).first == bound_in(need).first)
        common.push_back(meets(each, need) ? need : each);
    }
  }
  return common;
}

}  // namespace tensorhound
