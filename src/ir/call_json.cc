#include "ir/call_json.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "ir/given_elements.h"
#include "ir/subscripts.h"
#include "support/error.h"
#include "support/format_version.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;

ordered_json tensor_to_json(const Tensor& tensor) {
  ordered_json recipe = {{"dtype", traits(tensor.dtype).name},
                         {"shape", std::vector(tensor.shape.begin(), tensor.shape.end())},
                         {"layout", name_of(tensor.layout)},
                         {"fill", name_of(tensor.fill)},
                         {"low", tensor.low},
                         {"high", tensor.high},
                         {"seed", tensor.seed}};
  if (tensor.form != Form::kPlain) recipe["form"] = name_of(tensor.form);
  if (tensor.is_scaled())
    recipe["quantization"] = {tensor.quantization.scale, tensor.quantization.zero_point};
  if (!has_given_elements(tensor)) return recipe;
  const Storage storage = build_storage(tensor);
  ordered_json& elements = recipe["elements"] = ordered_json::array();
  for (const double part : storage.parts) elements.push_back(value_to_json(Value::of_float(part)));
  if (storage.is_view) {
    recipe["strides"] = std::vector(storage.strides.begin(), storage.strides.end());
    recipe["offset"] = storage.offset;
  }
  return recipe;
}

bool read_elements(const json& recipe, Tensor& tensor) {
  Storage storage{.parts = {},
                  .is_view = recipe.contains("strides"),
                  .strides = {},
                  .offset = recipe.value("offset", int64_t{0})};
  for (const int64_t stride : recipe.value("strides", json::array()))
    storage.strides.push_back(stride);
  for (const json& element : recipe["elements"])
    storage.parts.push_back(element.is_number() ? element.get<double>()
                                                : value_from_json(element).number());
  // Other elements that are drawn in their place should have no ties either.
  if (tensor.fill == Fill::kSorted && traits(tensor.dtype).holds_whole_numbers() &&
      storage.parts.size() > 2 && std::ranges::adjacent_find(storage.parts) == storage.parts.end())
    tensor.fill = Fill::kRising;
  return give_elements(tensor, std::move(storage));
}

void add_arguments(const Call& call, Stage stage, ordered_json& target) {
  target["args"] = ordered_json::array();
  target["kwargs"] = ordered_json::object();
  for (const auto& [value, parameter, by_keyword] : passed_arguments(call, stage)) {
    if (by_keyword) {
      target["kwargs"][parameter->name] = value_to_json(*value);
    } else {
      target["args"].push_back(value_to_json(*value));
    }
  }
}

Value list_from_json(const json& array) {
  if (array.size() > kMostItems) return {};
  std::vector<Value> items;
  for (const json& item : array) {
    if (item.is_array()) return {};
    items.push_back(value_from_json(item));
    if (!items.back().may_be_listed()) return {};
  }
  const bool has_floats = std::ranges::count(items, Kind::kFloat, &Value::kind) > 0;
  for (Value& item : items) {
    if (has_floats && item.is_number()) item = Value::of_float(item.number());
    if (item.kind != items.front().kind) return {};
  }
  return Value::of_list(std::move(items));
}

Value tensor_from_json(const json& recipe) try {
  const std::optional<DType> dtype = dtype_named(recipe.value("dtype", "float32"));
  const std::optional<Layout> layout = layout_named(recipe.value("layout", "contiguous"));
  const std::optional<Fill> fill = fill_named(recipe.value("fill", "random"));
  const std::optional<Form> form =
      form_named(recipe.value("form", dtype == DType::kString ? "text" : "plain"));
  const json& sizes = recipe.at("shape");
  if (!dtype || !layout || !fill || !form || !sizes.is_array() || sizes.size() > kMaxLength)
    return {};
  Tensor tensor{*dtype,
                *layout,
                *fill,
                recipe.value("seed", 0U),
                {},
                recipe.value("low", 0.0),
                recipe.value("high", 1.0)};
  for (const json& size : sizes) {
    const bool is_whole =
        size.is_number_integer() ||
        (size.is_number_float() && size == saturate_to_int64(size.get<double>()) && size < 1e18);
    if (!is_whole || size.get<int64_t>() < 0) return {};
    tensor.shape.push_back(size.get<int64_t>());
  }
  tensor.form = *form;
  if (const auto pair = recipe.find("quantization"); pair != recipe.end())
    tensor.quantization = {pair->at(0), pair->at(1)};
  tensor.fit_to_dtype();
  if (recipe.contains("elements") && !read_elements(recipe, tensor)) return {};
  return Value::of_tensor(tensor);
} catch (const json::exception&) {
  return {};
}

Arguments arguments_from_json(const json& stage) {
  static const json no_positional = json::array();
  static const json no_keywords = json::object();
  const json& positional = stage.contains("args") ? stage["args"] : no_positional;
  const json& keywords = stage.contains("kwargs") ? stage["kwargs"] : no_keywords;
  if (!positional.is_array() || !keywords.is_object())
    throw UserError(R"("args" must be a list and "kwargs" an object)");
  Arguments arguments;
  for (const json& value : positional) arguments.positional.push_back(value_from_json(value));
  for (const auto& [name, value] : keywords.items())
    arguments.keywords.emplace_back(name, value_from_json(value));
  return arguments;
}

Value tagged_from_json(const std::string& tag, const json& content) {
  if (tag == "tensor") return tensor_from_json(content);
  if (tag == "complex" && content.is_array() && content.size() == 2 &&
      std::ranges::all_of(content, &json::is_number))
    return Value::of_complex(content[0], content[1]);
  if (!content.is_string()) return {};
  const auto& text = content.get_ref<const std::string&>();
  if (tag == "float") return Value::of_float(std::strtod(text.c_str(), nullptr));
  if (tag == "constant" && is_dotted_name(text)) return Value::of_constant(text);
  const std::optional<DType> dtype = dtype_named(text);
  return tag == "dtype" && dtype ? Value::of_dtype(*dtype) : Value();
}

}  // namespace

ordered_json value_to_json(const Value& value) {
  switch (value.kind) {
    case Kind::kBool: return value.integer != 0;
    case Kind::kInt: return value.integer;
    case Kind::kFloat:
      if (std::isfinite(value.real)) return value.real;
      return {{"float", fmt::format("{}", value.real)}};
    case Kind::kComplex: return {{"complex", {value.real, value.imaginary}}};
    case Kind::kString: return value.text;
    case Kind::kConstant: return {{"constant", value.text}};
    case Kind::kDType: return {{"dtype", traits(value.dtype).name}};
    case Kind::kTensor: return {{"tensor", tensor_to_json(value.tensor)}};
    case Kind::kList: {
      ordered_json items = ordered_json::array();
      for (const Value& item : value.items) items.push_back(value_to_json(item));
      return items;
    }
    default: return nullptr;
  }
}

ordered_json call_to_json(const Call& call) {
  if (const std::optional<Call> spelled = with_subscripts_spelled(call))
    return call_to_json(*spelled);
  ordered_json result = {{"format", kCallFormatVersion}, {"api", call.signature->api}};
  if (call.signature->constructor_arity) add_arguments(call, Stage::kConstruct, result["init"]);
  add_arguments(call, Stage::kInvoke, result);
  return result;
}

json parse_json(std::string_view text) try {
  constexpr int kDeepestNesting = 32;
  // The parser's own callback for this would double its time.
  int depth = 0;
  bool is_in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    at += letter == '\\' ? 1 : 0;
    is_in_string ^= letter == '"';
    if (is_in_string) continue;
    depth += letter == '[' || letter == '{' ? 1 : letter == ']' || letter == '}' ? -1 : 0;
    if (depth > kDeepestNesting)
      throw UserError(fmt::format("this JSON nests over {} deep", kDeepestNesting));
  }
  return json::parse(text);
} catch (const json::exception& error) {
  const std::string_view what = error.what();
  throw UserError("this is not JSON:" + printable(what.substr(what.find(']') + 1), 200));
}

WrittenCall call_from_json(const json& json) {
  if (!json.is_object() || !json.contains("api") || !json["api"].is_string()) {
    throw UserError(
        R"(a call is a JSON object with an "api", as `tensorhound sample` prints them)");
  }
  if (json.contains("format") && json["format"] != kCallFormatVersion)
    throw UserError(problem_with_format(json_text(json["format"]), kCallFormatVersion));
  WrittenCall call{.api = json["api"], .invoke = arguments_from_json(json)};
  if (json.contains("init") && json["init"].is_object())
    call.construct = arguments_from_json(json["init"]);
  return call;
}

Value value_from_json(const json& json) {
  if (json.is_null()) return Value::none();
  if (json.is_boolean()) return Value::of_bool(json.get<bool>());
  if (json.is_number_unsigned() && json.get<uint64_t>() > std::numeric_limits<int64_t>::max()) {
    return {};
  }
  if (json.is_number_integer()) return Value::of_int(json.get<int64_t>());
  if (json.is_number_float()) return Value::of_float(json.get<double>());
  if (json.is_string()) return Value::of_string(json.get<std::string>());
  if (json.is_array()) return list_from_json(json);
  return json.size() == 1 ? tagged_from_json(json.begin().key(), json.begin().value()) : Value();
}

}  // namespace tensorhound
