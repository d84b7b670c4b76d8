#include "cli/config.h"

#include <fmt/format.h>
#include <toml++/toml.h>
#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

ConfigEntry entry_for(const std::string& path, std::string_view table, const toml::key& key,
                      const toml::node& node) {
  ConfigEntry entry{std::string(table),
                    std::string(key.str()),
                    {},
                    fmt::format("{}:{}", path, key.source().begin.line)};
  std::ranges::replace(entry.key, '_', '-');
  const auto add = [&](const toml::node& item) {
    if (const auto* text = item.as_string()) {
      entry.values.push_back(text->get());
    } else if (const auto* flag = item.as_boolean()) {
      entry.values.emplace_back(flag->get() ? "true" : "false");
    } else if (const auto* whole = item.as_integer()) {
      entry.values.push_back(std::to_string(whole->get()));
    } else if (const auto* real = item.as_floating_point()) {
      entry.values.push_back(fmt::to_string(real->get()));
    } else {
      throw UserError(
          fmt::format("{}: {} must be a string, a number, true, false, or a list of those.",
                      entry.place, printable(entry.key, 60)));
    }
  };
  if (node.is_array()) {
    for (const toml::node& item : *node.as_array()) add(item);
  } else {
    add(node);
  }
  return entry;
}

}  // namespace

std::vector<ConfigEntry> read_config(const std::string& path) try {
  constexpr size_t kLongest = size_t{256} << 10;
  const std::string text = read_user_text(path, "configuration");
  if (text.size() > kLongest)
    throw UserError(path +
                    " is over 256 KiB. Move long lists to a file, and name it as \"@FILE\".");
  std::vector<ConfigEntry> entries;
  for (const auto& [key, node] : toml::parse(text)) {
    if (key == "format") {
      if (node.value<int>() != kConfigFormatVersion)
        throw UserError(fmt::format("{}: this tensorhound reads format = {}. Upgrade it.", path,
                                    kConfigFormatVersion));
    } else if (const toml::table* table = node.as_table()) {
      for (const auto& [own_key, own_node] : *table)
        entries.push_back(entry_for(path, key.str(), own_key, own_node));
    } else {
      entries.push_back(entry_for(path, "", key, node));
    }
  }
  std::ranges::stable_partition(entries,
                                [](const ConfigEntry& entry) { return !entry.table.empty(); });
  return entries;
} catch (const toml::parse_error& error) {
  throw UserError(fmt::format("{}:{}:{}: {}. Correct it; text needs quotes, as in time = \"10m\".",
                              path, error.source().begin.line, error.source().begin.column,
                              printable(error.description(), 200)));
}

}  // namespace tensorhound
