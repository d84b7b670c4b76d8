// The flags that several commands have.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "cli/settings.h"

namespace tensorhound {

CLI::Validator from_to(double least, double most);
// Each use of the flag takes one word, so that it cannot swallow the targets after it.
CLI::Option* add_repeatable(CLI::App& command, const std::string& flag,
                            std::vector<std::string>& values, const std::string& help);

void add_common_flags(CLI::App& command, Settings& settings);
void add_model_flags(CLI::App& command, Settings& settings);
void add_learning_flags(CLI::App& command, Settings& settings);
void add_generation_flags(CLI::App& command, Settings& settings);
void add_rules_flag(CLI::App& command, Settings& settings);
void add_baseline_flag(CLI::App& command, Settings& settings);
void add_status_flags(CLI::App& command, Settings& settings);
void add_ray_flag(CLI::App& command, Settings& settings);

// On the figures of a model's outputs.
std::vector<CLI::Option*> add_limit_flags(CLI::App& command, Settings& settings);

}  // namespace tensorhound
