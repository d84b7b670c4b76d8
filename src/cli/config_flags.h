// Turns the entries of tensorhound.toml into flags.
#pragma once

#include <CLI/CLI.hpp>
#include <span>

#include "cli/config.h"

namespace tensorhound {

// For a command that has been parsed, whose own flags win. Throws UserError at an entry that no
// command has, or whose value this one refuses.
void apply_config(std::span<const ConfigEntry> entries, CLI::App& command);

}  // namespace tensorhound
