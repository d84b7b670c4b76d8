#include "cli/config_flags.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Null where the key is none of the command's. A file that came with a checkout must not say where
// the user's key for a language model goes.
CLI::Option* option_for(const std::string& key, CLI::App& command) {
  // Nor whether real values are kept, nor where packages are installed.
  if (key == "elements" || key == "cache" || key == "package") return nullptr;
  if (key == "help" || key == "config" || key == "llm-url" || key == "llm-send-openai-key")
    return nullptr;
  return command.get_option_no_throw(key == "targets" || key == "models" ? key : "--" + key);
}

// Of all commands, where the table is empty.
std::vector<std::string> keys_of(const std::string& table, CLI::App& app) {
  std::vector<std::string> keys;
  for (CLI::App* command : app.get_subcommands({})) {
    for (const CLI::Option* option : command->get_options()) {
      const std::string key = option->get_single_name();
      if ((table.empty() || table == command->get_name()) && option_for(key, *command) != nullptr &&
          std::ranges::count(keys, key) == 0)
        keys.push_back(key);
    }
  }
  return keys;
}

void apply_entry(const ConfigEntry& entry, CLI::App& command) {
  CLI::App& app = *command.get_parent();
  const std::vector<std::string> keys = keys_of(entry.table, app);
  if (keys.empty()) {
    std::vector<std::string> commands;
    for (const CLI::App* each : app.get_subcommands({})) commands.push_back(each->get_name());
    throw UserError(fmt::format("{}: [{}] is not a command.{}", entry.place,
                                printable(entry.table, 60), did_you_mean(entry.table, commands)));
  }
  if (std::ranges::count(keys, entry.key) == 0)
    throw UserError(
        fmt::format("{}: '{}' is not a key.{} Keys are the long flags, without their dashes.",
                    entry.place, printable(entry.key, 60), did_you_mean(entry.key, keys)));
  // It would turn the other oracles off, so only the table of `fuzz` may name one.
  if (entry.table.empty() && entry.key == "compiler" && command.get_name() == "fuzz") return;
  // At the top, it is the folder of the report.
  if (entry.table.empty() && entry.key == "output" && command.get_name() == "record") return;
  CLI::Option* option = entry.table.empty() || entry.table == command.get_name()
                            ? option_for(entry.key, command)
                            : nullptr;
  if (option == nullptr || entry.values.empty() ||
      (option->count() > 0 && entry.key != "exclude") ||
      std::ranges::any_of(option->get_excludes(),
                          [](const CLI::Option* rival) { return rival->count() > 0; }))
    return;
  try {
    option->add_result(entry.values)->run_callback();
  } catch (const CLI::Error& error) {
    throw UserError(fmt::format("{}: {}. See `tensorhound {} --help`.", entry.place,
                                printable(error.what(), 300), command.get_name()));
  }
}

}  // namespace

void apply_config(std::span<const ConfigEntry> entries, CLI::App& command) {
  for (const ConfigEntry& entry : entries) apply_entry(entry, command);
}

}  // namespace tensorhound
