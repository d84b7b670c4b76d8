#include "spec/signatures.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/subscripts.h"
#include "spec/docstring.h"
#include "spec/form_hints.h"
#include "spec/shape_notes.h"
#include "spec/type_hint.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kMostCandidateStrings = 16;
constexpr size_t kLongestStatementOfAType = 100;

// For a parameter that nothing describes. The learner narrows it to what the library accepts.
Type guess_type(const Parameter& parameter) {
  Type type{.is_tuple = true};
  const Value& usual = parameter.default_value;
  if (!usual.is_given() || usual.kind == Kind::kNone) {
    type.kinds = {Kind::kTensor, Kind::kInt,  Kind::kFloat, Kind::kBool,
                  Kind::kString, Kind::kList, Kind::kDType};
    type.item_kinds = {Kind::kInt, Kind::kFloat, Kind::kTensor};
  } else if (usual.kind == Kind::kInt || usual.kind == Kind::kList) {
    type.kinds = {Kind::kInt, Kind::kList};
    type.item_kinds = {Kind::kInt};
  }
  return type;
}

// What the doc quotes after it first lists the parameter, and then whatever else it quotes.
void add_strings_from_doc(Parameter& parameter, const DocEntry& entry, std::string_view doc) {
  for (const std::string_view part : {entry.onward, doc}) {
    for (std::string& text : quoted_strings(part)) {
      if (parameter.type.strings.size() == kMostCandidateStrings) return;
      const Value option =
          Value::of_string(contains(text, "->") ? std::string(kSubscripts) : std::move(text));
      parameter.type.widen_to_admit(
          parameter.type.kinds.has(Kind::kString) ? option : Value::of_list({option}));
    }
  }
}

Type as_variadic(const Type& item) {
  Type list{.kinds = {Kind::kList}, .item_kinds = item.item_kinds, .is_tuple = true};
  for (const Kind kind : {Kind::kInt, Kind::kFloat, Kind::kTensor}) {
    if (item.kinds.has(kind)) list.item_kinds.add(kind);
  }
  return list.item_kinds.empty() ? Type() : list;
}

std::optional<Type> stated_type(const std::string& declared, const DocEntry& entry, Typing typing,
                                const Library& library) {
  std::optional<Type> type;
  if (typing == Typing::kAnnotations && !declared.empty() && !entry.type.empty())
    type = type_from_hint(declared + " or " + entry.type, library);
  if (!type) type = type_from_hint(declared, library);
  if (!type && typing == Typing::kProse && entry.type.empty())
    type = type_from_prose(entry.prose, library);
  return type ? type : type_from_hint(entry.type, library);
}

Parameter typed_parameter(const ParameterDescription& description, Typing typing,
                          const ApiDescription& api) {
  Parameter parameter = description.parameter;
  const DocEntry entry = entry_of(parameter.name, api.doc).value_or(DocEntry());
  std::optional<Type> hinted =
      stated_type(without_shape_notes(description.declared_type), entry, typing, api.library);
  // Parameters called "device" or "memory_format" say their own type.
  if (!hinted && parameter.is_optional && parameter.default_value.kind <= Kind::kNone) {
    hinted = type_from_hint(parameter.name, api.library);
    if (hinted && hinted->kinds.has(Kind::kList)) hinted.reset();
  }
  Type& type = parameter.type = hinted ? *hinted : guess_type(parameter);
  if (parameter.passing == Passing::kVariadic) type = as_variadic(type);
  const bool lists_its_strings = !type.strings.empty();
  if (parameter.default_value.kind != Kind::kList || type.kinds.has(Kind::kList)) {
    type.widen_to_admit(parameter.default_value);
  }
  if (type.takes_strings() && !lists_its_strings) add_strings_from_doc(parameter, entry, api.doc);
  // What else such a doc quotes are pieces of subscripts.
  if (!parameter.is_optional && std::ranges::count(type.strings, kSubscripts) > 0)
    type.strings = {std::string(kSubscripts)};
  if (hinted && type.takes_strings() && type.strings.empty())
    type.strings = {"", std::string(kSubscripts)};
  if (type.strings.empty()) type.kinds.remove(Kind::kString);
  add_stated_forms(type,
                   fmt::format("{} {} {}", description.declared_type, entry.type,
                               std::string_view(entry.prose).substr(0, kLongestStatementOfAType)),
                   api.doc, api.library.dialect);
  type.may_be_sparse = type.has_tensors() && !api.library.dialect.sparse_coo.empty();
  return parameter;
}

std::optional<Signature> typed_signature(const OverloadDescription& overload,
                                         const ApiDescription& api) {
  Signature signature{.api = api.name};
  if (overload.constructor_arity) signature.constructor_arity = 0;
  for (size_t index = 0; index < overload.parameters.size(); ++index) {
    Parameter parameter = typed_parameter(overload.parameters[index], overload.typing, api);
    const bool is_repeated = signature.index_of(parameter.name).has_value();
    if (parameter.type.kinds.empty() || !is_identifier(parameter.name) ||
        (is_repeated && parameter.is_optional)) {
      if (!parameter.is_optional) return std::nullopt;
      continue;
    }
    if (is_repeated) parameter.name += "_2";  // passed by position, so the name is only a label
    signature.parameters.push_back(std::move(parameter));
    if (index < overload.constructor_arity.value_or(0)) {
      signature.constructor_arity = signature.parameters.size();
    }
  }
  if (signature.parameters.size() > kMaxParameters) return std::nullopt;
  return signature;
}

bool same_parameter(const Parameter& left, const Parameter& right) {
  return left.name == right.name && left.passing == right.passing;
}

// Whether `longer` has the parameters of `shorter`, and perhaps keyword-only ones after them.
bool extends(const Signature& longer, const Signature& shorter) {
  const auto [rest_of_shorter, rest] =
      std::ranges::mismatch(shorter.parameters, longer.parameters, same_parameter);
  return rest_of_shorter == shorter.parameters.end() &&
         std::all_of(rest, longer.parameters.end(), [](const Parameter& parameter) {
           return parameter.passing == Passing::kKeywordOnly;
         });
}

void absorb(Signature& longer, const Signature& shorter) {
  for (size_t index = 0; index < longer.parameters.size(); ++index) {
    Parameter& parameter = longer.parameters[index];
    if (index >= shorter.parameters.size()) {
      parameter.is_optional = true;
      continue;
    }
    const Parameter& other = shorter.parameters[index];
    parameter.type.widen(other.type);
    if (!parameter.is_optional) parameter.default_value = other.default_value;
    parameter.is_optional = parameter.is_optional || other.is_optional;
  }
}

}  // namespace

std::vector<Signature> signatures_of(const ApiDescription& api) {
  std::vector<Signature> overloads;
  for (const OverloadDescription& overload : api.overloads) {
    if (auto signature = typed_signature(overload, api)) overloads.push_back(std::move(*signature));
  }
  std::ranges::stable_sort(overloads, std::greater(),
                           [](const Signature& signature) { return signature.parameters.size(); });
  std::vector<Signature> merged;
  for (Signature& overload : overloads) {
    const auto host = std::ranges::find_if(
        merged, [&](const Signature& longer) { return extends(longer, overload); });
    if (host == merged.end()) {
      merged.push_back(std::move(overload));
    } else {
      absorb(*host, overload);
    }
  }
  return merged;
}

}  // namespace tensorhound
