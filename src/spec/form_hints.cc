#include "spec/form_hints.h"

#include <algorithm>

#include "support/text.h"

namespace tensorhound {
namespace {

bool says_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

void add_forms_of_text(Type& type, std::string_view doc) {
  type.add_form(Form::kText);
  type.add_form(Form::kDigits);
  const std::vector<std::string> words = words_of(lowercase(doc));
  for (const Form file : {Form::kPng, Form::kJpeg, Form::kGif, Form::kBmp, Form::kWav}) {
    if (std::ranges::count(words, name_of(file)) > 0) type.add_form(file);
  }
}

// For an object that is made from a tensor, and that no tensor can stand in for.
void make_object(Type& type, Form form, std::string_view text) {
  if (!type.constants.empty() || type.kinds == KindSet{Kind::kBool}) return;
  type = says_any(text, {"list of", "iterable of"})
             ? Type{.kinds = {Kind::kList}, .item_kinds = {Kind::kTensor}}
             : Type{.kinds = {Kind::kTensor}};
  type.forms = {form};
}

}  // namespace

void add_stated_forms(Type& type, std::string_view about, std::string_view doc,
                      const Dialect& dialect) {
  std::string text = lowercase(about);
  std::erase(text, '`');
  const auto has = [&](Form form) { return dialect.forms.contains(std::string(name_of(form))); };
  const bool is_variable =
      has(Form::kVariable) && says_any(text, {"tf.variable", "a variable", "mutable tensor"});
  if (has(Form::kDataset) && says_any(text, {"data.dataset", "a dataset"}))
    return make_object(type, Form::kDataset, text);
  if (has(Form::kLinearOperator) && contains(text, "linearoperator"))
    return make_object(type, Form::kLinearOperator, text);
  // Where a doc says "4-D with shape", the shape is not the type.
  const bool has_axes =
      !dialect.forms.empty() &&
      (says_any(text, {"-d with shape", "-d of shape"}) || trim(text).starts_with("shape ["));
  if ((is_variable || has_axes) && !type.has_tensors()) type.kinds.add(Kind::kTensor);
  if (!type.has_tensors()) return;
  const bool is_resource = has(Form::kResource) && contains(text, "type resource");
  const bool has_text = has(Form::kText) && contains(text, "string");
  if (is_resource || (has_text && says_any(text, {"type string", "string tensor"})))
    type.forms.clear();
  if (is_resource) type.add_form(Form::kResource);
  if (is_variable) type.add_form(Form::kVariable);
  if (has_text) add_forms_of_text(type, doc);
  if (has(Form::kRagged) && says_any(text, {"ragged", "nestedtensor", "nested tensor"}))
    type.add_form(Form::kRagged);
}

}  // namespace tensorhound
