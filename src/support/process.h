// Runs a trusted program, such as git or pip, to its end. Code under test never goes through here.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tensorhound {

struct Finished {
  bool succeeded = false;
  std::string output{};
  std::string errors{};  // also why it could not start
};

// The program is looked for on PATH. `environment` is NAME=VALUE, over this process's own.
Finished run_program(std::vector<std::string> command,
                     const std::vector<std::string>& environment = {});

// The setting of PYTHONPATH under which these folders are searched before all others.
std::string python_path_with(const std::vector<std::filesystem::path>& folders);

}  // namespace tensorhound
