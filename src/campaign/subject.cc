#include "campaign/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/screening.h"
#include "exec/introspection.h"
#include "ir/forms.h"
#include "spec/rules/contracts.h"
#include "spec/rules/declarations.h"
#include "spec/signatures.h"
#include "store/shipped_rules.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// What is absent from a bound call is optional, or a list that the rules cannot judge.
bool has_types_of(const Call& call, const Signature& signature) {
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Value& argument = call.arguments[index];
    if (argument.is_given() && !signature.parameters[index].type.admits(argument)) return false;
  }
  return true;
}

bool passes(const Call& call, const RuleSet& set) {
  return has_types_of(call, *set.signature) &&
         std::ranges::none_of(set.rules, [&](const Rule& rule) { return rule.rejects(call); });
}

}  // namespace

std::map<std::string, std::string> versions_of(const ApiDescription& api) {
  std::map<std::string, std::string> versions = {
      {api.library.name, split(api.library.version, '+').front()}};
  if (!api.is_of_the_library) versions[api.name.substr(0, api.name.rfind('.'))] = api.version;
  return versions;
}

std::vector<WrittenCall> Subject::real_calls() const {
  std::vector<WrittenCall> calls = recorded;
  std::ranges::move(shipped_calls(description.library, description.name),
                    std::back_inserter(calls));
  return calls;
}

std::optional<Call> Subject::bound(const WrittenCall& written) const {
  const auto is_there = [](const Value& argument, const Parameter& parameter) {
    return argument.is_given() || parameter.is_optional;
  };
  std::optional<Call> first;
  for (const SignaturePtr& signature : declared) {
    std::optional<Call> call = bind_call(written, signature, description);
    if (!call || !std::ranges::equal(call->arguments, signature->parameters, is_there)) continue;
    if (has_types_of(*call, *signature)) return call;
    if (!first) first = std::move(call);
  }
  return first;
}

bool Subject::accepts(const WrittenCall& written) const {
  return std::ranges::any_of(rules, [&](const RuleSet& set) {
    const std::optional<Call> call = bind_call(written, set.signature, description);
    return call && (passes(*call, set) || (description.library.converts_to_tensors &&
                                           passes(with_numbers_as_tensors(*call), set)));
  });
}

double Subject::probability_of(const WrittenCall& written) const {
  double highest = 0;
  for (const Classifier& classifier : classifiers) {
    const std::optional<Call> call = bind_call(written, classifier.signature, description);
    if (call && has_types_of(*call, *classifier.signature))
      highest = std::max(highest, classifier.probability(*call));
  }
  return highest;
}

std::string Subject::setting() const {
  const Library& library = description.library;
  std::string details = fmt::format("{} {}", description.version, limits.max_elements);
  for (const DType dtype : limits.dtypes) details += traits(dtype).name;
  for (const SignaturePtr& signature : declared) details += to_text(*signature);
  return fmt::format("{} {} {:016x}", library.name, library.version, stable_hash(details));
}

Subject make_subject(ApiDescription description, const SubjectOptions& options,
                     Confinement confinement) {
  Subject subject{std::move(description)};
  const ApiDescription& api = subject.description;
  for (const auto& [name, version] : versions_of(api)) {
    const auto expected = options.expected_code.find(name);
    if (expected == options.expected_code.end() || expected->second == version) continue;
    throw UserError(fmt::format(
        "a node has another version of {} ({}) than the machine that started the run ({}). "
        "Install the same one on each node.",
        name, printable(version, 24), printable(expected->second, 24)));
  }
  std::vector<Signature> signatures = signatures_of(api);
  if (const auto effect = options.allow_side_effects
                              ? std::nullopt
                              : apparent_side_effect(api, signatures, confinement)) {
    throw Untestable(fmt::format("it seems that it {}; --allow-side-effects includes it", *effect));
  }
  for (Signature& signature : signatures)
    subject.declared.push_back(std::make_shared<const Signature>(std::move(signature)));
  std::ranges::copy_if(options.user_rules, std::back_inserter(subject.rules),
                       [&](const RuleSet& set) { return set.signature->api == api.name; });
  if (subject.declared.empty() && subject.rules.empty()) {
    throw Untestable(fmt::format("{}; a file given with --rules can declare one",
                                 api.overloads.empty()
                                     ? "it has no signature that introspection can find"
                                     : "it has no signature whose arguments can be generated"));
  }

  refuse_mistyped_clauses(api, options.user_contracts);
  Contracts& contracts = subject.description.contracts = contracts_of(api, options.user_contracts);
  if (contracts.empty()) contracts = contracts_of(api, shipped_contracts(api.library));

  subject.limits = {api.library.dtypes, options.max_elements, api.library.dialect.has_layouts()};
  subject.limits.breaks_structure =
      !api.library.dialect.forms.empty() && !(api.is_of_the_library && api.library.trusts_indices);
  subject.limits.has_scales = api.library.dialect.forms.contains(std::string(kScaledPattern));
  std::erase_if(subject.limits.dtypes, [&](DType dtype) {
    const std::vector<std::string>& meant = api.object.dtypes;
    return options.dtypes.empty()
               ? !meant.empty() && std::ranges::count(meant, traits(dtype).name) == 0
               : std::ranges::count(options.dtypes, dtype) == 0;
  });
  if (subject.limits.dtypes.empty())
    throw Untestable(fmt::format("{} has none of the --dtypes", api.library.name));
  return subject;
}

Subject make_subject(Executor& worker, const std::string& api, const SubjectOptions& options) {
  return make_subject(describe(worker, api), options, worker.status().confinement);
}

}  // namespace tensorhound
