// The one way in which JSON becomes text.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace tensorhound {

// Text from a library may hold bytes that are not UTF-8. They are replaced, and never an error.
template <typename Json = nlohmann::json>
std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tensorhound

// Nothing is null.
template <typename Item>
struct nlohmann::adl_serializer<std::optional<Item>> {
  static void to_json(json& out, const std::optional<Item>& item) {
    out = item ? json(*item) : json();
  }
  static void from_json(const json& in, std::optional<Item>& item) {
    item = in.is_null() ? std::nullopt : std::optional(in.get<Item>());
  }
};
