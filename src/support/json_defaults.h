// Reads a struct whose absent fields keep their defaults. nlohmann/json does so from 3.11 on, and
// Ubuntu 22.04 has 3.10.
#pragma once

#include <nlohmann/json.hpp>

#ifndef NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
#define TENSORHOUND_READ_FIELD(name) nlohmann_json_t.name = json.value(#name, defaults.name);
#define NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Type, ...)                    \
  inline void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))          \
  }                                                                                   \
  inline void from_json(const nlohmann::json& json, Type& nlohmann_json_t) {          \
    const Type defaults{};                                                            \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(TENSORHOUND_READ_FIELD, __VA_ARGS__))    \
  }
#endif
