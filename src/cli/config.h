// tensorhound.toml: defaults for the flags that the command line leaves out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tensorhound {

inline constexpr std::string_view kConfigName = "tensorhound.toml";
inline constexpr int kConfigFormatVersion = 1;

struct ConfigEntry {
  std::string table;  // a command, or empty for all that have the key
  std::string key;
  std::vector<std::string> values;  // as they would be typed
  std::string place;                // "file:line"
};

// Those in a table come first, so that they win. Throws UserError where the file is no TOML.
std::vector<ConfigEntry> read_config(const std::string& path);

}  // namespace tensorhound
