#include "spec/rules/declarations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "support/text.h"

namespace tensorhound {
namespace {

std::string to_text(const Tensor& tensor) {
  std::string text = fmt::format("tensor({}, [{}], {}, {}", traits(tensor.dtype).name,
                                 fmt::join(tensor.shape, ", "), tensor.low, tensor.high);
  if (tensor.layout != Layout::kContiguous) text += ", " + quote(name_of(tensor.layout));
  if (tensor.fill != Fill::kRandom) text += ", " + quote(name_of(tensor.fill));
  if (tensor.form != Form::kPlain) text += ", " + quote(name_of(tensor.form));
  if (tensor.is_scaled())
    text += fmt::format(", scale={}, zero_point={}", tensor.quantization.scale,
                        tensor.quantization.zero_point);
  if (tensor.seed != 0) text += fmt::format(", seed={}", tensor.seed);
  return text + ")";
}

std::string to_text(const Value& value) {
  switch (value.kind) {
    case Kind::kBool: return value.integer != 0 ? "true" : "false";
    case Kind::kInt: return std::to_string(value.integer);
    case Kind::kFloat: {
      const std::string text = fmt::format("{}", value.real);
      return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    case Kind::kComplex: return fmt::format("complex({}, {})", value.real, value.imaginary);
    case Kind::kString: return quote(value.text);
    case Kind::kConstant: return value.text;
    case Kind::kDType: return std::string(traits(value.dtype).name);
    case Kind::kTensor: return to_text(value.tensor);
    case Kind::kList: {
      std::vector<std::string> items(value.items.size());
      std::ranges::transform(value.items, items.begin(), [](auto& item) { return to_text(item); });
      return fmt::format("[{}]", fmt::join(items, ", "));
    }
    default: return "none";
  }
}

std::string to_text(const Type& type) {
  std::vector<std::string> options;
  for (const Kind kind : type.kinds.members()) {
    if (kind == Kind::kString) {
      for (const std::string& text : type.strings) options.push_back(quote(text));
    } else if (kind == Kind::kConstant) {
      options.insert(options.end(), type.constants.begin(), type.constants.end());
    } else if (kind == Kind::kList) {
      options.push_back(
          fmt::format("{}[{}]", type.is_tuple ? "tuple" : "list",
                      to_text(Type{.kinds = type.item_kinds, .strings = type.strings})));
    } else {
      options.emplace_back(name_of(kind));
    }
  }
  if (type.may_be_sparse) options.emplace_back("sparse");
  if (type.has_tensors() && type.forms != Type().forms) {
    std::vector<std::string_view> names(type.forms.size());
    std::ranges::transform(type.forms, names.begin(), [](Form form) { return name_of(form); });
    options.push_back(fmt::format("forms[{}]", fmt::join(names, ", ")));
  }
  if (type.kinds.has(Kind::kNone)) std::ranges::rotate(options, options.begin() + 1);
  return fmt::format("{}", fmt::join(options, " | "));
}

std::string parameter_list(std::span<const Parameter> parameters) {
  std::vector<std::string> parts;
  Passing previous = Passing::kEither;
  for (const Parameter& parameter : parameters) {
    const Passing passing = parameter.passing;
    if (previous == Passing::kPositionalOnly && passing != previous) parts.emplace_back("/");
    if (passing == Passing::kKeywordOnly && previous < Passing::kVariadic) parts.emplace_back("*");
    const bool has_default = parameter.default_value.is_given();
    parts.push_back(fmt::format("{}{}{}: {}", passing == Passing::kVariadic ? "*" : "",
                                parameter.name, parameter.is_optional && !has_default ? "?" : "",
                                to_text(parameter.type)));
    if (has_default) parts.back() += " = " + to_text(parameter.default_value);
    previous = passing;
  }
  if (previous == Passing::kPositionalOnly) parts.emplace_back("/");
  return fmt::format("({})", fmt::join(parts, ", "));
}

Value read_number(TokenStream& tokens) {
  const Position at = tokens.peek().at;
  std::string text = tokens.accept("-") ? "-" : "";
  const bool is_special = tokens.next_is("nan") || tokens.next_is("inf");
  text += (is_special ? tokens.take() : tokens.expect(TokenKind::kNumber, "a value")).text;
  if (text.find_first_of(".eEn") != std::string::npos) {
    return Value::of_float(std::strtod(text.c_str(), nullptr));
  }
  int64_t whole = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), whole).ec != std::errc()) {
    throw RuleError(at, "this integer needs over 64 bits");
  }
  return Value::of_int(whole);
}

double read_bound(TokenStream& tokens) {
  const Position at = tokens.peek().at;
  const double bound = read_number(tokens).number();
  if (!std::isfinite(bound)) throw RuleError(at, R"(write the fill "nan" or "inf" instead)");
  return bound;
}

double read_finite(TokenStream& tokens) {
  const Position at = tokens.peek().at;
  const double number = read_number(tokens).number();
  if (!std::isfinite(number)) throw RuleError(at, "expected a finite number");
  return number;
}

void read_tensor_option(TokenStream& tokens, Tensor& tensor) {
  if (tokens.accept("seed")) {
    tokens.expect("=");
    tensor.seed = static_cast<uint32_t>(read_number(tokens).integer);
    return;
  }
  if (tokens.accept("scale")) {
    tokens.expect("=");
    tensor.quantization.scale = read_finite(tokens);
    return;
  }
  if (tokens.accept("zero_point")) {
    tokens.expect("=");
    tensor.quantization.zero_point = read_number(tokens).integer;
    return;
  }
  const Token& option =
      tokens.expect(TokenKind::kString, "a layout, a fill, a form, scale=, zero_point= or seed=");
  if (!layout_named(option.text) && !fill_named(option.text) && !form_named(option.text)) {
    throw RuleError(option.at,
                    fmt::format("expected one of: {}, {}, {}", fmt::join(kLayoutNames, ", "),
                                fmt::join(kFillNames, ", "), fmt::join(kFormNames, ", ")));
  }
  tensor.layout = layout_named(option.text).value_or(tensor.layout);
  tensor.fill = fill_named(option.text).value_or(tensor.fill);
  tensor.form = form_named(option.text).value_or(tensor.form);
}

Tensor read_tensor(TokenStream& tokens) {
  Tensor tensor;
  tokens.expect("(");
  const std::optional<DType> dtype = dtype_named(tokens.peek().text);
  if (!dtype) tokens.fail_expecting("a dtype");
  tensor.dtype = *dtype;
  if (dtype == DType::kString) tensor.form = Form::kText;
  tokens.take();
  tokens.expect(",");
  tokens.expect("[");
  tokens.read_until("]", [&] {
    const Position at = tokens.peek().at;
    const Value size = read_number(tokens);
    if (size.kind != Kind::kInt || size.integer < 0 || tensor.shape.size() == kMaxLength) {
      throw RuleError(at,
                      fmt::format("a shape is up to {} whole sizes, none negative", kMaxLength));
    }
    tensor.shape.push_back(size.integer);
  });
  bool has_more = tokens.accept(",");
  if (has_more && (tokens.peek().kind == TokenKind::kNumber || tokens.next_is("-"))) {
    tensor.low = read_bound(tokens);
    tokens.expect(",");
    tensor.high = read_bound(tokens);
    has_more = tokens.accept(",");
  }
  for (; has_more; has_more = tokens.accept(",")) read_tensor_option(tokens, tensor);
  tokens.expect(")");
  tensor.fit_to_dtype();
  return tensor;
}

Value read_leaf(TokenStream& tokens) {
  const Token& token = tokens.peek();
  if (token.kind == TokenKind::kString) return Value::of_string(tokens.take().text);
  if (tokens.accept("none") || tokens.accept("None")) return Value::none();
  if (tokens.accept("true") || tokens.accept("True")) return Value::of_bool(true);
  if (tokens.accept("false") || tokens.accept("False")) return Value::of_bool(false);
  if (tokens.accept("tensor")) return Value::of_tensor(read_tensor(tokens));
  if (tokens.accept("complex")) {
    tokens.expect("(");
    const double real = read_finite(tokens);
    tokens.expect(",");
    const double imaginary = read_finite(tokens);
    tokens.expect(")");
    return Value::of_complex(real, imaginary);
  }
  if (const auto dtype = dtype_named(token.text)) {
    tokens.take();
    return Value::of_dtype(*dtype);
  }
  if (token.kind == TokenKind::kWord && contains(token.text, ".")) {
    return Value::of_constant(tokens.take().text);
  }
  return read_number(tokens);
}

Value read_value(TokenStream& tokens) {
  if (!tokens.accept("[")) return read_leaf(tokens);
  std::vector<Value> items;
  tokens.read_until("]", [&] {
    const Position at = tokens.peek().at;
    const Value& item = items.emplace_back(read_leaf(tokens));
    if (items.size() > kMostItems || item.kind != items.front().kind || !item.may_be_listed()) {
      throw RuleError(
          at, fmt::format("a list is up to {} numbers, tensors, dtypes or strings, all of one kind",
                          kMostItems));
    }
  });
  return Value::of_list(std::move(items));
}

Kind read_kind(TokenStream& tokens, KindSet allowed, std::string_view description) {
  for (const Kind kind : allowed.members()) {
    if (tokens.accept(name_of(kind))) return kind;
  }
  tokens.fail_expecting(description);
}

void read_forms(TokenStream& tokens, Type& type) {
  type.forms.clear();
  tokens.expect("[");
  do {
    const std::optional<Form> form = form_named(tokens.peek().text);
    if (!form) tokens.fail_expecting(fmt::format("a form ({})", fmt::join(kFormNames, ", ")));
    tokens.take();
    type.add_form(*form);
  } while (tokens.accept(","));
  tokens.expect("]");
}

Type read_type(TokenStream& tokens) {
  constexpr KindSet kItemKinds = {Kind::kBool, Kind::kInt, Kind::kFloat, Kind::kTensor,
                                  Kind::kDType};
  Type type;
  do {
    const Token& token = tokens.peek();
    if (token.kind == TokenKind::kString ||
        (token.kind == TokenKind::kWord && contains(token.text, "."))) {
      type.widen_to_admit(read_leaf(tokens));
    } else if (tokens.accept("sparse")) {
      type.may_be_sparse = true;
    } else if (tokens.accept("forms")) {
      read_forms(tokens, type);
    } else if (tokens.accept("list") || tokens.accept("tuple")) {
      type.kinds.add(Kind::kList);
      type.is_tuple = token.text == "tuple";
      tokens.expect("[");
      do {
        if (tokens.peek().kind == TokenKind::kString) {
          type.widen_to_admit(Value::of_list({read_leaf(tokens)}));
        } else {
          type.item_kinds.add(
              read_kind(tokens, kItemKinds, "bool, int, float, tensor, dtype or a string"));
        }
      } while (tokens.accept("|"));
      tokens.expect("]");
    } else {
      KindSet allowed = kItemKinds;
      allowed.add({Kind::kNone, Kind::kDType, Kind::kComplex});
      type.kinds.add(read_kind(tokens, allowed,
                               "a type (tensor, sparse, int, float, bool, complex_number, dtype, "
                               "none, list[...], tuple[...] or a string)"));
    }
  } while (tokens.accept("|"));
  if ((type.may_be_sparse || type.forms != Type().forms) && !type.has_tensors())
    type.kinds.add(Kind::kTensor);
  return type;
}

Parameter read_parameter(TokenStream& tokens, const Signature& signature, Passing passing) {
  const Token& name = tokens.expect(TokenKind::kWord, "a parameter's name");
  if (!is_identifier(name.text) || signature.index_of(name.text)) {
    throw RuleError(name.at, "each parameter needs a plain name of its own");
  }
  if (signature.parameters.size() == kMaxParameters) {
    throw RuleError(name.at, fmt::format("an API has at most {} parameters", kMaxParameters));
  }
  Parameter parameter{.name = name.text, .passing = passing, .is_optional = tokens.accept("?")};
  tokens.expect(":");
  parameter.type = read_type(tokens);
  if (tokens.accept("=")) {
    parameter.is_optional = true;
    parameter.default_value = read_value(tokens);
  }
  return parameter;
}

void read_parameter_list(TokenStream& tokens, Signature& signature) {
  const size_t first = signature.parameters.size();
  Passing passing = Passing::kEither;
  tokens.expect("(");
  tokens.read_until(")", [&] {
    if (passing == Passing::kEither && tokens.accept("/")) {
      for (Parameter& earlier : std::span(signature.parameters).subspan(first)) {
        earlier.passing = Passing::kPositionalOnly;
      }
    } else if (passing == Passing::kEither && tokens.accept("*")) {
      passing = Passing::kKeywordOnly;
      if (tokens.peek().kind != TokenKind::kWord) return;
      signature.parameters.push_back(read_parameter(tokens, signature, Passing::kVariadic));
    } else {
      signature.parameters.push_back(read_parameter(tokens, signature, passing));
    }
  });
}

}  // namespace

std::string to_text(const Signature& signature) {
  const std::span parameters(signature.parameters);
  const size_t boundary = signature.constructor_arity.value_or(0);
  return signature.api +
         (signature.constructor_arity ? parameter_list(parameters.first(boundary)) : "") +
         parameter_list(parameters.subspan(boundary));
}

Signature read_signature(TokenStream& tokens) {
  Signature signature{.api = tokens.expect(TokenKind::kWord, "an API's dotted name").text};
  if (!tokens.next_is("(")) {
    tokens.fail_expecting(
        fmt::format("the parameters, as `tensorhound rules {}` prints them", signature.api));
  }
  read_parameter_list(tokens, signature);
  if (tokens.next_is("(")) {
    signature.constructor_arity = signature.parameters.size();
    read_parameter_list(tokens, signature);
  }
  return signature;
}

std::string arguments_to_text(const Call& call) {
  std::vector<std::string> parts;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    if (!call.arguments[index].is_given()) continue;
    parts.push_back(call.signature->parameters[index].name + "=" + to_text(call.arguments[index]));
  }
  return fmt::format("({})", fmt::join(parts, ", "));
}

Call read_arguments(TokenStream& tokens, const SignaturePtr& signature) {
  Call call(signature);
  const Position start = tokens.peek().at;
  tokens.expect("(");
  tokens.read_until(")", [&] {
    const Token& name = tokens.expect(TokenKind::kWord, "a parameter's name");
    const std::optional<size_t> index = signature->index_of(name.text);
    if (!index) {
      throw RuleError(name.at, fmt::format("{} has no parameter '{}'", signature->api, name.text));
    }
    tokens.expect("=");
    call.arguments[*index] = read_value(tokens);
  });
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = signature->parameters[index];
    if (!parameter.is_optional && !call.arguments[index].is_given()) {
      throw RuleError(start, fmt::format("this call lacks the argument '{}'", parameter.name));
    }
  }
  return call;
}

}  // namespace tensorhound
