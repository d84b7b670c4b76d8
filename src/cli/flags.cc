#include "cli/flags.h"

#include <fmt/format.h>

#include "support/text.h"

namespace tensorhound {
namespace {

// One tensor of the widest dtype in the widest layout must fit the worker's shared memory.
constexpr int64_t kLargestMaxElements = int64_t{1} << 22;

}  // namespace

CLI::Validator from_to(double least, double most) {
  return {[=](const std::string& text) {
            char* end = nullptr;
            const double number = std::strtod(text.c_str(), &end);
            const bool fits = !text.empty() && *end == '\0' && number >= least && number <= most;
            return fits ? ""
                        : fmt::format("'{}' is not a number from {:.0f} to {:.0f}",
                                      printable(text, 40), least, most);
          },
          ""};
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& flag,
                            std::vector<std::string>& values, const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false);
}

void add_common_flags(CLI::App& command, Settings& settings) {
  command
      .add_option("--python", settings.python,
                  "The interpreter that holds the library (default: the active one)")
      ->type_name("PATH");
  command.add_option("--workspace", settings.workspace, "Where findings and rules are kept")
      ->type_name("DIR")
      ->capture_default_str();
  command.add_flag("--json", settings.json, "Print one JSON document");
  command
      .add_option("--time", settings.time,
                  "Time for the whole run: 90s, 10m, 8h (by default 60s, 4m for programs, and 30s "
                  "for each candidate of check)")
      ->type_name("DURATION");
  command
      .add_option("--jobs", settings.jobs,
                  "Parallel workers (default: one a core, as memory allows, up to 8)")
      ->check(from_to(1, 1024));
  command.add_option("--seed", settings.seed, "Seed of every random choice")
      ->check(from_to(0, 0x1p64))
      ->capture_default_str();
  add_repeatable(command, "--import", settings.imports,
                 "Import this first, to register custom operators")
      ->type_name("MODULE");
  add_repeatable(command, "--module-path", settings.module_folders,
                 "Look for your modules in this folder, as in the current one")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
  add_repeatable(command, "--allow-write", settings.writable,
                 "Let the code under test write to this file or folder, and use the sockets there")
      ->check(CLI::ExistingPath.description(""))
      ->type_name("PATH");
  command
      .add_option("--memory", settings.memory_mib, "Memory that calls may take, beyond the import")
      ->type_name("MIB")
      ->check(from_to(16, 1 << 24))
      ->capture_default_str();
}

void add_model_flags(CLI::App& command, Settings& settings) {
  command
      .add_option("--llm-url", settings.llm_url,
                  "An OpenAI-compatible server to help; its key goes in TENSORHOUND_LLM_KEY")
      ->type_name("URL");
  command.add_option("--llm-model", settings.llm_model, "The model on that server")
      ->type_name("NAME");
  command.add_flag("--llm-send-openai-key", settings.sends_openai_key,
                   "Give OPENAI_API_KEY to that server, although it is not OpenAI's");
}

void add_learning_flags(CLI::App& command, Settings& settings) {
  // Only the tasks of a cluster get it.
  command.add_option("--expected-code", settings.expected_code)->allow_extra_args(false)->group("");
  add_repeatable(command, "--examples", settings.example_files,
                 "Calls to start learning from: a Python script that makes them, or JSON lines")
      ->type_name("FILE");
  add_repeatable(command, "--start-from", settings.start_from,
                 "Where else first calls come from (default: docs,samples)")
      ->delimiter(',')
      ->check(CLI::IsMember({"docs", "samples", "none"}))
      ->type_name("LIST");
  command.add_option("--learn-time", settings.learn_time, "Most time for learning one API")
      ->type_name("DURATION")
      ->capture_default_str();
  command.add_flag("--no-shipped-rules", settings.no_shipped_rules,
                   "Learn instead of using the rules that come with tensorhound");
  add_model_flags(command, settings);
}

void add_generation_flags(CLI::App& command, Settings& settings) {
  add_repeatable(command, "--dtypes", settings.dtypes, "Only these dtypes, such as float32,int64")
      ->delimiter(',')
      ->type_name("LIST");
  command
      .add_option(
          "--max-elements", settings.max_elements,
          "Most elements of one tensor; by default 4096, and far more where results are compared")
      ->check(from_to(1, kLargestMaxElements));
  command.add_flag("--allow-side-effects", settings.allow_side_effects,
                   "Include APIs that touch files, the network, processes or global state");
  add_learning_flags(command, settings);
}

void add_rules_flag(CLI::App& command, Settings& settings) {
  add_repeatable(command, "--rules", settings.rule_files,
                 "A rule file, which replaces the learned rules of its APIs")
      ->type_name("FILE");
}

void add_baseline_flag(CLI::App& command, Settings& settings) {
  command
      .add_option("--baseline", settings.baseline,
                  "Known findings, which do not count for the exit status")
      ->type_name("FILE");
}

void add_status_flags(CLI::App& command, Settings& settings) {
  command
      .add_option("--fail-on", settings.fail_on,
                  "Exit with status 1 only for findings of this tier or a milder one")
      ->check(CLI::IsMember(std::vector<std::string>(kTierNames.begin(), kTierNames.end())))
      ->type_name("TIER");
  command.add_flag(
      "--strict", settings.is_strict,
      "Exit with status 2 even for an untested API of a library that only a glob names");
}

void add_ray_flag(CLI::App& command, Settings& settings) {
  command
      .add_option("--ray", settings.ray,
                  "Spread the work over this Ray cluster, such as auto or HOST:6379")
      ->type_name("ADDRESS");
}

std::vector<CLI::Option*> add_limit_flags(CLI::App& command, Settings& settings) {
  Limits& limits = settings.limits;
  return {
      command
          .add_option("--max-error", limits.largest_error,
                      "Fail if an element of an output is further off")
          ->check(from_to(0, 1e30)),
      command
          .add_option("--max-relative-error", limits.relative_error,
                      "Fail if an output is off by a greater share of its length")
          ->check(from_to(0, 1e30)),
      command
          .add_option("--min-cosine", limits.cosine,
                      "Fail if an output's cosine is less (default for a quantised copy: 0.99)")
          ->check(from_to(-1, 1)),
      command
          .add_option("--min-top1", limits.top1,
                      "Fail if a smaller share of an output's rows have the same largest element")
          ->check(from_to(0, 1))};
}

}  // namespace tensorhound
