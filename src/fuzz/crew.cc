#include "fuzz/crew.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "call/python_text.h"
#include "support/error.h"
#include "support/text.h"

#include <cstdint>

namespace tensorhound {
namespace {

constexpr double kSetUpSeconds = 120;
constexpr uint64_t kCompilerBytes = uint64_t{4} << 30;
// Drivers map the device's memory into the process.
constexpr uint64_t kDeviceBytes = uint64_t{1} << 40;

}  // namespace

Executor& Crew::at(Side side, const Library& library) {
  if (side == Side::kMain) return main_;
  std::unique_ptr<Worker>& worker = others_[{side, library.name}];
  if (worker) return *worker;
  WorkerOptions options = main_.options();
  options.covering = Covering::kOff;
  options.purpose = side == Side::kCompiler ? "compiling" : "";
  if (side == Side::kCompiler) options.memory_bytes += kCompilerBytes;
  if (side == Side::kOtherInstall) options.python = options_.against;
  if (side == Side::kPlainCpu) options.environment.push_back(library.plain_cpu);
  if (side == Side::kDevice) {
    options.memory_bytes += kDeviceBytes;
    options.uses_devices = true;
  }
  worker = std::make_unique<Worker>(options);
  return *worker;
}

void Crew::check_set_up(const ApiDescription& api) {
  const auto require = [&](Side side, const std::string& way, std::string_view flag,
                           std::string_view advice) {
    const Probe probe = {api.library.name,
                         fmt::format("{}", fmt::join(api.setup_lines, "\n")),
                         "",
                         {Tensor{.shape = {2}}},
                         {way}};
    const Outcome outcome =
        at(side, api.library).observe(probe, {.seconds_per_call = kSetUpSeconds}).front();
    if (outcome.status == Status::kReturned || Deadline::interrupted()) return;
    throw UserError(fmt::format(
        "{} cannot be used ({}). {}", flag,
        printable(outcome.error_type + ": " + last_line(outcome.message), 300), advice));
  };
  if (!options_.reference.empty())
    require(Side::kMain,
            "(lambda x: " + python_name(options_.reference, api.library.dialect) + ".__call__)",
            "--reference", "Name a function that takes the API's arguments, as module:function.");
  if (!options_.against.empty())
    require(Side::kOtherInstall, "(lambda x: x)", "--against",
            "Name an interpreter that holds the library too.");
  if (options_.device.empty()) return;
  if (!api.library.ways.contains("on_device"))
    throw UserError(fmt::format("--device: {} has no devices. Leave it out.", api.library.name));
  require(Side::kDevice, fmt::format("on_device(lambda x: x + x, {})", quote(options_.device)),
          "--device", "Check that the library sees this device under plain Python.");
}

double& Crew::credit(const Check& check) {
  // Who names the oracles wants them to run, even in a short hunt.
  return credits_.try_emplace(check.key(), options_.chosen.empty() ? -check.start_seconds : 0)
      .first->second;
}

}  // namespace tensorhound
