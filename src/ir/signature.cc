#include "ir/signature.h"

#include <algorithm>

namespace tensorhound {
namespace {

bool has(const std::vector<std::string>& texts, const std::string& text) {
  return std::ranges::find(texts, text) != texts.end();
}

bool holds_sparse(const Value& value) {
  return value.tensor.is_sparse() || std::ranges::any_of(value.items, holds_sparse);
}

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (!has(texts, text)) texts.push_back(text);
}

}  // namespace

std::vector<Kind> KindSet::members() const {
  std::vector<Kind> kinds;
  for (size_t index = 0; index < kKindNames.size(); ++index) {
    if (has(static_cast<Kind>(index))) kinds.push_back(static_cast<Kind>(index));
  }
  return kinds;
}

bool Type::admits(const Value& value) const {
  if (!kinds.has(value.kind) || (!may_be_sparse && holds_sparse(value))) return false;
  const auto has_its_form = [&](const Value& leaf) {
    return leaf.kind != Kind::kTensor || has_form(leaf.tensor.form);
  };
  if (!has_its_form(value) || !std::ranges::all_of(value.items, has_its_form)) return false;
  switch (value.kind) {
    case Kind::kString: return has(strings, value.text);
    case Kind::kConstant: return has(constants, value.text);
    case Kind::kList:
      return std::ranges::all_of(value.items, [&](const Value& item) {
        return item_kinds.has(item.kind) && (item.kind != Kind::kString || has(strings, item.text));
      });
    default: return true;
  }
}

std::optional<Form> Type::form_for(DType dtype) const {
  const auto found = std::ranges::find(forms, dtype == DType::kString, is_text);
  return found == forms.end() ? std::nullopt : std::optional(*found);
}

void Type::add_form(Form form) {
  if (!has_form(form)) forms.insert(std::ranges::upper_bound(forms, form), form);
}

void Type::widen(const Type& other) {
  if (!has_tensors()) forms = other.forms;
  for (const Form form : other.forms) {
    if (other.has_tensors()) add_form(form);
  }
  if (!kinds.has(Kind::kList)) is_tuple = other.is_tuple;
  may_be_sparse = may_be_sparse || other.may_be_sparse;
  kinds.add(other.kinds);
  item_kinds.add(other.item_kinds);
  for (const std::string& text : other.strings) add_once(strings, text);
  for (const std::string& name : other.constants) add_once(constants, name);
}

void Type::widen_to_admit(const Value& value) {
  if (!value.is_given()) return;
  bool is_first = !has_tensors();
  for_each_leaf(value, [&](const Value& leaf) {
    if (leaf.kind == Kind::kString) add_once(strings, leaf.text);
    if (leaf.kind != Kind::kTensor) return;
    if (std::exchange(is_first, false)) forms.clear();
    add_form(leaf.tensor.form);
  });
  kinds.add(value.kind);
  may_be_sparse = may_be_sparse || holds_sparse(value);
  if (value.kind == Kind::kConstant) add_once(constants, value.text);
  if (!value.items.empty()) item_kinds.add(value.items.front().kind);
}

bool Signature::is_same_overload(const Signature& other) const {
  return std::ranges::equal(parameters, other.parameters, {}, &Parameter::name, &Parameter::name);
}

std::optional<size_t> Signature::index_of(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) return std::nullopt;
  return found - parameters.begin();
}

}  // namespace tensorhound
