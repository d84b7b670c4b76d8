#include "campaign/calls/set_up_check.h"

#include <fmt/format.h>

#include "campaign/programs/compilers.h"
#include "exec/introspection.h"
#include "oracle/oracles.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kSetUpSeconds = 120;

constexpr std::string_view kAdviceOnDevices =
    "Check that the library sees this device under plain Python. If it does, open the device's "
    "files with --allow-write.";

}  // namespace

void check_set_up(const ApiDescription& api, const OracleOptions& options, Executor& executor) {
  const auto refuse = [](std::string_view flag, const std::string& cause, std::string_view advice) {
    if (!Deadline::interrupted())
      throw UserError(
          fmt::format("{} cannot be used ({}). {}", flag, printable(cause, 300), advice));
  };
  const auto require = [&](const Mode& mode, std::string_view flag, std::string_view advice) {
    const Program identity = {.inputs = {{Tensor{.shape = {2}}}}, .outputs = {id_of_input(0)}};
    const Outcome outcome =
        executor.observe(identity, {&mode, 1}, api, {.seconds_per_call = kSetUpSeconds}).front();
    if (!returned(outcome))
      refuse(flag, outcome.error_type + ": " + last_line(outcome.message), advice);
  };
  if (!options.reference.empty()) {
    if (const Survey found = survey(executor, options.reference); found.is_missing || !found.is_api)
      refuse("--reference", options.reference + " is no function",
             "Name a function that takes the API's arguments, as module:function.");
  }
  if (!options.compiler.empty()) {
    const ChosenCompiler chosen = choose_compiler(options.compiler, {{api.library.adapter}});
    if (chosen.library->name != api.library.adapter)
      throw UserError(fmt::format("{} works on {}, and --compiler {} on {}. Choose another.",
                                  api.name, api.library.name, options.compiler,
                                  chosen.library->name));
    check_compiler(chosen.in(api.library), "", api, executor);
  }
  if (!options.against.empty())
    require({.host = Host::kOtherInstall}, "--against",
            "Name an interpreter that holds the library too.");
  if (executor.options().has_inputs_on_device) require({}, "--inputs-on", kAdviceOnDevices);
  if (options.device.empty()) return;
  const Mode there = on_device(api.library, options.device);
  if (!can_run(there, api.library))
    throw UserError(fmt::format("--device: {} has no devices. Leave it out.", api.library.name));
  require(there, "--device", kAdviceOnDevices);
}

}  // namespace tensorhound
