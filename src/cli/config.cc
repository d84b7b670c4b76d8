#include "cli/config.h"

#include <fmt/format.h>
#include <glob.h>
#include <pthread.h>
#include <toml++/toml.h>
#include <algorithm>
#include <future>
#include <sstream>

#include "support/error.h"
#include "support/files.h"
#include "support/format_version.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// As a shell does on the command line, and also after the @ of a list.
std::string with_home(const std::string& text) {
  const size_t start = text.starts_with("@~") ? 1 : 0;
  if (text.compare(start, 1, "~") != 0) return text;
  const size_t end = std::min(text.find('/'), text.size());
  glob_t found{};
  std::string home = text.substr(start, end - start);
  if (glob(home.c_str(), GLOB_TILDE | GLOB_NOCHECK, nullptr, &found) == 0) home = found.gl_pathv[0];
  globfree(&found);
  return text.substr(0, start) + home + text.substr(end);
}

void check_format(const std::string& path, const toml::node& node) {
  std::ostringstream given;
  if (node.is_number()) {
    given << node.value<double>().value_or(0);
  } else if (node.is_value()) {
    given << toml::toml_formatter(node, toml::format_flags::none);
  } else {
    given << node.type();
  }
  if (const std::string problem = problem_with_format(given.str(), kConfigFormatVersion);
      !problem.empty())
    throw UserError(fmt::format("{}:{}: {}", path, node.source().begin.line, problem));
}

ConfigEntry entry_for(const std::string& path, std::string_view table, const toml::key& key,
                      const toml::node& node) {
  ConfigEntry entry{std::string(table),
                    std::string(key.str()),
                    {},
                    fmt::format("{}:{}", path, key.source().begin.line)};
  std::ranges::replace(entry.key, '_', '-');
  const auto add = [&](const toml::node& item) {
    if (const auto* text = item.as_string()) {
      entry.values.push_back(with_home(text->get()));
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

std::vector<ConfigEntry> entries_in(const std::string& text, const std::string& path) try {
  std::vector<ConfigEntry> entries;
  for (const auto& [key, node] : toml::parse(text)) {
    if (key == "format") {
      check_format(path, node);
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

}  // namespace

std::vector<ConfigEntry> read_config(const std::string& path) {
  constexpr size_t kLongest = size_t{256} << 10;
  const std::string text = read_user_text(path, "configuration");
  if (text.size() > kLongest)
    throw UserError(path +
                    " is over 256 KiB. Move long lists to a file, and name it as \"@FILE\".");

  // The parser goes one call deeper for each part of a dotted key, so it gets a stack to match.
  constexpr size_t kBytesPerLevel = 2048;
  using Task = std::packaged_task<std::vector<ConfigEntry>()>;
  Task task([&] { return entries_in(text, path); });
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(
      &attributes,
      (size_t{1} << 20) + (kBytesPerLevel * static_cast<size_t>(std::ranges::count(text, '.'))));
  pthread_t thread{};
  const auto run = [](void* given) -> void* {
    (*static_cast<Task*>(given))();
    return nullptr;
  };
  const int error = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw_system_limit("read " + path, error);
  pthread_join(thread, nullptr);
  return task.get_future().get();
}

}  // namespace tensorhound
