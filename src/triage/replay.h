// What a finding's script says of the library as it is now.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "exec/executor.h"
#include "store/workspace.h"

namespace tensorhound {

struct Replay {
  enum class Answer : uint8_t { kFails, kFailsDifferently, kFixed, kCannotTell };

  Answer result;
  std::string detail;

  std::string_view name() const {
    constexpr std::array kNames = {"fails", "fails differently", "fixed", "cannot tell"};
    return kNames[static_cast<size_t>(result)];
  }
};

// Only a script that runs to its end shows a fix, and it must do so as often as the finding's rate
// calls for. The workspace has valid calls for a script that holds none of its own.
Replay replay(const Finding& finding, const Workspace& workspace, Executor& executor,
              const Deadline& deadline);

// Whether a stray address is mapped, and what lies there, changes from one process to the next.
bool depends_on_addresses(const Finding& finding);

// Confirmed, or else pending. Throws UserError if the script cannot even start.
FindingState state_shown_by(const Outcome& script_run, const Finding& finding, Executor& executor,
                            const Deadline& deadline);

// What every script of this API starts by importing.
std::string imports_ahead(const ApiDescription& api);

// Runs a stored script for as long as it could need. Given `imports`, it runs in a fork of an
// interpreter that has made those.
Outcome run_reproducer(const Finding& finding, Executor& executor, const Deadline& deadline,
                       const std::string& imports = "");

}  // namespace tensorhound
