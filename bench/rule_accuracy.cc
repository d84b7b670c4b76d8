// Precision and recall of learned rules against reference rules, as Centaur counts them: a learned
// rule is right if the reference implies it, and a reference rule is found if the learned ones do.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "spec/rules/compiler.h"
#include "spec/rules/declarations.h"
#include "spec/rules/implication.h"
#include "spec/rules/parser.h"
#include "spec/rules/rule_file.h"
#include "support/error.h"
#include "support/files.h"

namespace tensorhound {
namespace {

constexpr size_t kMaxRank = 4;

// The calls that Centaur's grammar can describe, less empty tensors, of which docs say nothing.
constexpr std::string_view kTensorDomain =
    R"(rank({0}) >= 1 and min(shape({0})) >= 1 and max(shape({0})) <= 100 and layout({0}) == "contiguous" and fill({0}) == "random")"
    " and min({0}) >= -100 and max({0}) <= 100 and min({0}) % 1 == 0 and max({0}) % 1 == 0 and "
    "dtype({0}) in "
    "[bool, int8, int16, int32, int64, uint8, float16, float32, float64, complex64, complex128]";

// Over the learned signature, in which the reference's parameters have the reference's types.
std::vector<Expression> domain_of(const Signature& learned, const Signature& reference) {
  std::vector<std::string> limits;
  for (const Parameter& parameter : learned.parameters) {
    const std::string& name = parameter.name;
    const std::optional<size_t> index = reference.index_of(name);
    if (!index) {
      limits.push_back(fmt::format("not given({})", name));
      continue;
    }
    const Type& type = reference.parameters[*index].type;
    limits.push_back(fmt::format("is_{}({})", name_of(type.kinds.members().front()), name));
    if (type.kinds.has(Kind::kTensor)) {
      limits.push_back(fmt::format(kTensorDomain, name));
    } else if (type.item_kinds.has(Kind::kTensor)) {
      limits.push_back(fmt::format("forall k in indices({}): {}", name,
                                   fmt::format(kTensorDomain, name + "[k]")));
    } else {
      limits.push_back(fmt::format("min({0}) >= -100 and max({0}) <= 100", name));
    }
  }
  std::vector<Expression> domain(limits.size());
  std::ranges::transform(limits, domain.begin(),
                         [](const std::string& text) { return parse_expression(text); });
  return domain;
}

struct Count {
  size_t implied = 0;
  size_t all = 0;

  // A rule that no call of the domain can break says nothing there, and is not counted.
  void add(const RuleSet& premises, const RuleSet& conclusions, const SignaturePtr& signature,
           const std::vector<Expression>& domain, std::string_view label) {
    std::vector<Expression> given = required_by(premises);
    given.insert(given.end(), domain.begin(), domain.end());
    for (const Expression& rule : required_by(conclusions)) {
      if (implies(signature, domain, rule, kMaxRank).is_proved) continue;
      const Implication result = implies(signature, given, rule, kMaxRank);
      ++all;
      implied += result.is_proved ? 1 : 0;
      if (result.is_proved) continue;
      fmt::print("{} {}: {}\n    {}\n", label, signature->api, to_text(rule),
                 result.counterexample ? arguments_to_text(*result.counterexample) : "Z3 gave up");
    }
  }
  std::string text() const {
    return fmt::format("{} of {} ({:.1f}%)", implied, all,
                       100.0 * static_cast<double>(implied) / static_cast<double>(all));
  }
};

void compare(const std::vector<RuleSet>& references, const std::vector<RuleSet>& learned) {
  Count precision;
  Count recall;
  for (const RuleSet& reference : references) {
    const auto match = std::ranges::find_if(learned, [&](const RuleSet& set) {
      return set.signature->api == reference.signature->api &&
             std::ranges::all_of(reference.signature->parameters, [&](const Parameter& parameter) {
               const std::optional<size_t> index = set.signature->index_of(parameter.name);
               return index &&
                      set.signature->parameters[*index].type.kinds.overlaps(parameter.type.kinds);
             });
    });
    if (match == learned.end()) {
      fmt::print("no learned overload matches {}\n", to_text(*reference.signature));
      recall.all += reference.rules.size();
      continue;
    }
    const std::vector<Expression> domain = domain_of(*match->signature, *reference.signature);
    precision.add(reference, *match, match->signature, domain, "not in the reference:");
    recall.add(*match, reference, match->signature, domain, "not learned:");
  }
  fmt::print("Precision: {}\nRecall: {}\n", precision.text(), recall.text());
}

}  // namespace
}  // namespace tensorhound

int main(int count, char** arguments) try {
  using namespace tensorhound;
  if (count != 3) throw UserError("usage: rule_accuracy REFERENCE.rules LEARNED.rules");
  const auto read = [](const char* path) {
    return parse_rule_file(read_user_text(path, "rule file"), path);
  };
  compare(read(arguments[1]), read(arguments[2]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
