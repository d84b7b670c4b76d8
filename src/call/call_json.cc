#include "call/call_json.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;

ordered_json tensor_to_json(const Tensor& tensor) {
  return {{"dtype", traits(tensor.dtype).name},
          {"shape", std::vector(tensor.shape.begin(), tensor.shape.end())},
          {"layout", name_of(tensor.layout)},
          {"fill", name_of(tensor.fill)},
          {"low", tensor.low},
          {"high", tensor.high},
          {"seed", tensor.seed}};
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
  if (array.size() > kMaxLength) return {};
  std::vector<Value> items;
  for (const json& item : array) {
    if (item.is_array()) return {};
    items.push_back(value_from_json(item));
    if (items.back().kind != items.front().kind) return {};
    if (!items.back().is_number() && items.back().kind != Kind::kTensor) return {};
  }
  return Value::of_list(std::move(items));
}

Value tagged_from_json(const std::string& tag, const json& content) {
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
  ordered_json result = {{"format", kCallFormatVersion}, {"api", call.signature->api}};
  if (call.signature->constructor_arity) add_arguments(call, Stage::kConstruct, result["init"]);
  add_arguments(call, Stage::kInvoke, result);
  return result;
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
