#pragma once

#include "cli/settings.h"

namespace tensorhound {

// campaign_commands.cc
ExitStatus fuzz_command(const Settings& settings);
ExitStatus learn_command(const Settings& settings);
ExitStatus rules_command(const Settings& settings);
ExitStatus sample_command(const Settings& settings);

// module_server.cc
ExitStatus module_server_command(const Settings& settings);

// finding_commands.cc
ExitStatus findings_command(const Settings& settings);
ExitStatus replay_command(const Settings& settings);

// command_line.cc
ExitStatus run_command_line(int count, char** arguments);

}  // namespace tensorhound
