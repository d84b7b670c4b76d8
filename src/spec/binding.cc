#include "spec/binding.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <span>
#include <utility>

#include "ir/subscripts.h"
#include "spec/docstring.h"
#include "spec/signatures.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Python lets a bool stand for an int, and an int for a float.
void promote(Value& number, KindSet wanted) {
  if (!number.is_number() || wanted.has(number.kind)) return;
  if (number.kind == Kind::kBool && wanted.has(Kind::kInt)) {
    number.kind = Kind::kInt;
  } else if (wanted.has(Kind::kFloat)) {
    number = Value::of_float(number.number());
  }
}

bool has_numbers(const Value& value) {
  return value.is_number() ||
         (value.kind == Kind::kList && (value.items.empty() || value.items.front().is_number()));
}

Value as_tensor(const Value& numbers, const Tensor* model) {
  Tensor tensor{.dtype = DType::kInt32, .fill = Fill::kSorted, .shape = {}};
  if (numbers.kind == Kind::kList) tensor.shape.push_back(std::ssize(numbers.items));
  bool is_first = true;
  for_each_leaf(numbers, [&](const Value& leaf) {
    if (leaf.kind != Kind::kInt)
      tensor.dtype = leaf.kind == Kind::kBool ? DType::kBool : DType::kFloat32;
    if (!std::isfinite(leaf.number())) {
      tensor.fill = Fill::kSomeNonFinite;
      return;
    }
    if (std::exchange(is_first, false)) tensor.low = tensor.high = leaf.number();
    if (leaf.number() < tensor.high && tensor.is_finite()) tensor.fill = Fill::kRandom;
    tensor.low = std::min(tensor.low, leaf.number());
    tensor.high = std::max(tensor.high, leaf.number());
  });
  if (model != nullptr && traits(model->dtype).category >= traits(tensor.dtype).category) {
    tensor.dtype = model->dtype;
  }
  tensor.fit_to_dtype();
  return Value::of_tensor(tensor);
}

bool takes_objects(const Type& type, const Library& library) {
  return type.item_kinds.has(Kind::kDType) ||
         std::ranges::any_of(kKindsOfObjects, [&](const char* kind) {
           const auto names = library.constants.find(kind);
           return names != library.constants.end() && type.constants == names->second;
         });
}

// A tensor that was recorded from a real one does not say all that it could stand for.
void adopt_form(Value& leaf, const Type& type) {
  if (leaf.kind == Kind::kString && type.has_form(Form::kText))
    leaf = Value::of_tensor({.dtype = DType::kString, .shape = {}, .form = Form::kText});
  Form& form = leaf.tensor.form;
  if (leaf.kind != Kind::kTensor || type.has_form(form)) return;
  if (form == Form::kDigits) form = Form::kText;
  if (form == Form::kVariable) form = Form::kPlain;
}

class Binder {
 public:
  Binder(const SignaturePtr& signature, const ApiDescription& api)
      : call_(signature), parameters_(signature->parameters), api_(api) {}

  std::optional<Call> bind(const WrittenCall& written) {
    const std::optional<size_t> arity = call_.signature->constructor_arity;
    if (arity.has_value() != written.construct.has_value() ||
        (arity && written.construct && !place(*written.construct, 0, *arity)) ||
        !place(written.invoke, arity.value_or(0), parameters_.size())) {
      return std::nullopt;
    }
    for (size_t index = 0; index < parameters_.size(); ++index) {
      const Parameter& parameter = parameters_[index];
      const bool is_unknown_list = is_placed_[index] && parameter.type.kinds.has(Kind::kList);
      if (!call_.arguments[index].is_given() && !parameter.is_optional && !is_unknown_list)
        return std::nullopt;
    }
    for (size_t index = 0; index < parameters_.size(); ++index)
      convert(call_.arguments[index], parameters_[index]);
    return call_;
  }

 private:
  bool place(const Arguments& arguments, size_t first, size_t end) {
    std::span<const Value> rest = arguments.positional;
    for (size_t index = first; !rest.empty(); ++index) {
      if (index == end || parameters_[index].passing == Passing::kKeywordOnly) return false;
      const bool is_last =
          index + 1 == end || parameters_[index + 1].passing == Passing::kKeywordOnly;
      const size_t count = takes_the_rest(parameters_[index], is_last, rest) ? rest.size() : 0;
      call_.arguments[index] =
          count > 0 ? Value::of_list({rest.begin(), rest.end()}) : rest.front();
      is_placed_[index] = true;
      rest = rest.subspan(std::max<size_t>(count, 1));
    }
    return std::ranges::all_of(arguments.keywords, [&](const auto& keyword) {
      const std::optional<size_t> index = call_.signature->index_of(keyword.first);
      if (!index) return is_beyond_signatures(keyword.first);
      if (*index < first || *index >= end || is_placed_[*index]) return false;
      is_placed_[*index] = true;
      call_.arguments[*index] = keyword.second;
      return true;
    });
  }

  // Also x.reshape(2, 3), where the one list of sizes may be spread out.
  static bool takes_the_rest(const Parameter& parameter, bool is_last,
                             std::span<const Value> rest) {
    const Kind kind = rest.front().kind;
    const Type& type = parameter.type;
    const bool is_spread = is_last && kind == Kind::kInt && type.kinds.has(Kind::kList) &&
                           (rest.size() > 1 || !type.kinds.has(Kind::kInt));
    return (parameter.passing == Passing::kVariadic || is_spread) && rest.size() <= kMostItems &&
           (rest.front().is_number() || kind == Kind::kTensor) &&
           std::ranges::all_of(rest, [&](const Value& item) { return item.kind == kind; });
  }

  // A real parameter that no signature has, such as a generator, as opposed to a misspelt one or
  // one of another overload.
  bool is_beyond_signatures(const std::string& name) const {
    const auto has_it = [&](const Signature& signature) {
      // Rules of format 1 were written before these objects could be passed.
      const std::optional<size_t> index = signature.index_of(name);
      return index && !takes_objects(signature.parameters[*index].type, api_.library);
    };
    if (std::ranges::any_of(signatures_of(api_), has_it)) return false;
    for (const OverloadDescription& overload : api_.overloads) {
      for (const ParameterDescription& each : overload.parameters) {
        if (each.parameter.name == name) return true;
      }
    }
    return contains(api_.doc, " " + name + "=") || entry_of(name, api_.doc);
  }

  void convert(Value& value, const Parameter& parameter) {
    const Type& type = parameter.type;
    // Rules of format 1 were written before complex scalars could be passed.
    if (value.kind == Kind::kComplex && !type.admits(value) && type.kinds.has(Kind::kFloat))
      value = Value::of_float(value.real);
    if (value.is_given() && !type.admits(value)) {
      for_each_leaf(value, [&](Value& leaf) { adopt_form(leaf, type); });
      promote(value, type.kinds);
      for (Value& item : value.items) promote(item, type.item_kinds);
    }
    if (value.is_given() && !type.admits(value)) {
      const Value marker = Value::of_string(std::string(kSubscripts));
      if (parameter.is_optional &&
          (value == parameter.default_value ||
           (value.kind == Kind::kNone && !parameter.default_value.is_given()))) {
        value = {};
      } else if (value.kind == Kind::kString && type.admits(marker) &&
                 are_subscripts_of(value.text, call_)) {
        value = marker;
      } else if (value.kind == Kind::kString &&
                 type.admits(Value::of_string(std::string(kAnyString)))) {
        value.text = kAnyString;
      } else if (has_numbers(value) && api_.library.converts_to_tensors &&
                 type.kinds.has(Kind::kTensor)) {
        value = as_tensor(value, value.is_number() ? first_tensor_ : nullptr);
      }
    }
    if (first_tensor_ == nullptr && value.kind == Kind::kTensor) first_tensor_ = &value.tensor;
  }

  Call call_;
  const std::vector<Parameter>& parameters_;
  const ApiDescription& api_;
  std::bitset<kMaxParameters> is_placed_;
  const Tensor* first_tensor_ = nullptr;
};

}  // namespace

Call with_numbers_as_tensors(Call call) {
  const Tensor* first = nullptr;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    Value& value = call.arguments[index];
    const Parameter& parameter = call.signature->parameters[index];
    if (has_numbers(value) && parameter.type.kinds.has(Kind::kTensor))
      value = as_tensor(value, first);
    if (first == nullptr && value.kind == Kind::kTensor) first = &value.tensor;
  }
  return call;
}

std::optional<Call> bind_call(const WrittenCall& written, const SignaturePtr& signature,
                              const ApiDescription& api) {
  return Binder(signature, api).bind(written);
}

}  // namespace tensorhound
