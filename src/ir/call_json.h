// The public JSON form of calls, which docs/formats.md describes.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ir/call.h"

namespace tensorhound {

inline constexpr int kCallFormatVersion = 1;

nlohmann::ordered_json value_to_json(const Value& value);
nlohmann::ordered_json call_to_json(const Call& call);

// Absent where the JSON is no value that a call can hold.
Value value_from_json(const nlohmann::json& json);
// Throws UserError where the text is no JSON, or nests deeper than any call.
nlohmann::json parse_json(std::string_view text);
// Throws UserError where the JSON is no call.
WrittenCall call_from_json(const nlohmann::json& json);

}  // namespace tensorhound
