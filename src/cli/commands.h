#pragma once

#include "cli/settings.h"

namespace tensorhound {

// campaign_commands.cc
ExitStatus fuzz_command(const Settings& settings);
ExitStatus learn_command(const Settings& settings);
ExitStatus rules_command(const Settings& settings);
ExitStatus sample_command(const Settings& settings);

// record_command.cc. It gives the status of the user's command.
ExitStatus record_command(const Settings& settings);

// bisect_command.cc
ExitStatus bisect_command(const Settings& settings);

// check_command.cc
ExitStatus check_command(const Settings& settings);

// filter_command.cc
ExitStatus filter_command(const Settings& settings);

// models_command.cc
ExitStatus models_command(const Settings& settings);

// as_is_command.cc: `models`, with --as-is, and `compare`.
ExitStatus as_is_command(const Settings& settings);
ExitStatus compare_command(const Settings& settings);

// programs_command.cc
inline constexpr const char* kDefaultProgramsTime = "4m";
ExitStatus programs_command(const Settings& settings);

// report_command.cc
ExitStatus report_command(const Settings& settings);

// doctor_command.cc
ExitStatus doctor_command(const Settings& settings);

// cluster_command.cc: `fuzz`, `learn`, `programs` or `models`, with --ray.
ExitStatus cluster_command(const std::string& command, const Settings& settings);

// module_server.cc
ExitStatus module_server_command(const Settings& settings);

// finding_commands.cc
ExitStatus findings_command(const Settings& settings);
ExitStatus replay_command(const Settings& settings);

// By id or by any start of one. Without ids, all that are open.
std::vector<Finding> findings_named(std::vector<Finding> stored,
                                    const std::vector<std::string>& ids);

// localize_command.cc
ExitStatus localize_command(const Settings& settings);
// Gives suspects to those that have none, and saves them.
void localize_findings(const Settings& settings, std::vector<Finding>& findings,
                       Workspace& workspace);

// command_line.cc
ExitStatus run_command_line(int count, char** arguments);

}  // namespace tensorhound
