// `tensorhound doctor`.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/output.h"
#include "exec/manifest.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kSecondsPerCheck = 120;

struct Remark {
  std::string subject;
  std::string status;  // "ok", "warning" for what only limits a hunt, or "error"
  std::string detail;
  std::string next_step{};
};

class Doctor {
 public:
  explicit Doctor(const Settings& settings) : settings_(settings) {}

  std::vector<Remark> examine() {
    try {
      options_ = worker_options_from(settings_);
      const std::unique_ptr<Executor> own = make_worker(options_);
      Executor& worker = *own;
      const Confinement confinement = worker.status().confinement;
      add("interpreter", true,
          options_.python.string() + ", " +
              last_line(run(worker, "import sys; print('Python', sys.version.split()[0])").message),
          "");
      add("file sandbox", confinement.files, confinement.files ? "Landlock" : "none",
          "Fuzzed code can write anywhere. Use Linux 5.13 or later, or run in a container.");
      add("network sandbox", confinement.network, confinement.network ? "seccomp" : "none",
          "Fuzzed code can use the network. Run in a container without one.");
      add("memory limit", confinement.memory, confinement.memory ? "RLIMIT_DATA" : "none",
          "A call can take all the memory there is. Give the container a limit.");
      check_libraries(worker);
      check_extras(worker);
      check_coverage();
      const Outcome compiler = run(worker,
                                   "import os, subprocess; subprocess.run([os.environ.get('CXX', "
                                   "'g++'), '-dumpfullversion', '-dumpversion'], check=True)");
      const bool has_compiler = compiler.status == Status::kReturned;
      add("compiler", has_compiler, has_compiler ? last_line(compiler.message) : "none",
          "Compilers that build C++ cannot be checked. Install g++, or set CXX.");
    } catch (const UserError& error) {
      found_.push_back({"interpreter", "error", "it cannot be used", error.what()});
    }
    check_workspace();
    return std::move(found_);
  }

 private:
  static Outcome run(Executor& worker, const std::string& script) {
    const Outcome outcome = worker.run_script(script, Deadline(kSecondsPerCheck));
    if (Deadline::interrupted()) throw Interrupted();
    return outcome;
  }

  void add(const std::string& subject, bool is_fine, const std::string& detail,
           const std::string& next_step) {
    found_.push_back(
        {subject, is_fine ? "ok" : "warning", printable(detail, 300), is_fine ? "" : next_step});
  }

  void check_libraries(Executor& worker) {
    for (const Manifest& manifest : manifests()) {
      const std::string& package = manifest.packages.front();
      const Outcome outcome = run(
          worker,
          fmt::format("import importlib.util, os\nif not importlib.util.find_spec('{1}'): raise "
                      "SystemExit(3)\nimport {0}\nprint({0}.__version__, flush=True)\nos._exit(0)",
                      package, split(package, '.').front()));
      if (outcome.status == Status::kExited && outcome.code == 3) continue;
      add(split(package, '.').front(), outcome.status == Status::kReturned,
          last_line(outcome.message), "It is there, but does not import. Install it again.");
      if (outcome.status == Status::kReturned) packages_.emplace_back(package);
    }
    if (packages_.empty())
      found_.push_back({"libraries", "error", "none found",
                        "Install one there, as with `pip install torch numpy`, or choose another "
                        "interpreter with --python."});
  }

  // Nothing needs these, so their absence is no warning.
  void check_extras(Executor& worker) {
    const nlohmann::json reply = worker.ask({{"extras", true}});
    for (const char* kind : {"adapters", "converters", "references"}) {
      const auto names = reply.value(kind, std::vector<std::string>());
      add(kind, !reply.contains("error"),
          names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")),
          "They cannot be listed: " + printable(reply.value("error", ""), 300));
    }
  }

  void check_coverage() {
    if (packages_.empty()) return;
    WorkerOptions options = options_;
    options.targets = {packages_.front()};
    options.covering = Covering::kOncePerWorker;
    const std::string problem = make_worker(options)->status().coverage_problem;
    add("coverage", problem.empty(),
        problem.empty() ? "breakpoints in " + packages_.front() : problem,
        "Hunts go unguided, and `localize` ranks only Python. Native coverage needs x86-64.");
  }

  void check_workspace() try {
    if (Workspace::exists(settings_.workspace))
      add("workspace", true,
          counted(Workspace(settings_.workspace).findings().size(), "finding") + " in " +
              settings_.workspace,
          "");
  } catch (const UserError& error) {
    found_.push_back({"workspace", "error", "it cannot be used", error.what()});
  }

  const Settings& settings_;
  WorkerOptions options_;
  std::vector<std::string> packages_;
  std::vector<Remark> found_;
};

}  // namespace

ExitStatus doctor_command(const Settings& settings) {
  const std::vector<Remark> found = Doctor(settings).examine();
  nlohmann::ordered_json checks = nlohmann::ordered_json::array();
  for (const auto& [subject, status, detail, next_step] : found) {
    checks.push_back(
        {{"name", subject}, {"status", status}, {"detail", detail}, {"next_step", next_step}});
    if (!settings.json)
      fmt::print("{:8} {:16} {}\n{}", status, subject, detail,
                 next_step.empty() ? "" : fmt::format("{:26}{}\n", "", next_step));
  }
  if (settings.json) print_json({{"checks", checks}});
  return std::ranges::count(found, "error", &Remark::status) > 0 ? ExitStatus::kUsage
                                                                 : ExitStatus::kClean;
}

}  // namespace tensorhound
