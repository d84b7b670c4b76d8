#include "cli/settings.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include "exec/outcome_kind.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "cli/key_check.h"
#include "ir/call_json.h"
#include "oracle/oracles.h"
#include "spec/rules/rule_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/git.h"
#include "support/machine.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kLongestRunSeconds = 365.0 * 24 * 3600;
// Each job holds its own copy of the library.
constexpr double kMostDefaultJobs = 8;
constexpr double kBytesOfALibrary = 1 << 30;
constexpr size_t kLongestExamples = size_t{1} << 20;

std::vector<DType> parse_dtypes(const std::vector<std::string>& names) {
  std::vector<DType> dtypes;
  for (const std::string& name : names) {
    const std::optional<DType> dtype = dtype_named(last_component(trim(name)));
    if (!dtype) {
      throw UserError(fmt::format("--dtypes: '{}' is not a dtype.{} The dtypes are {}.",
                                  printable(name, 40), did_you_mean(name, dtype_names()),
                                  fmt::join(dtype_names(), ", ")));
    }
    dtypes.push_back(*dtype);
  }
  return dtypes;
}

void read_examples(const std::string& path, LearningOptions& options) {
  const std::string text = read_user_text(path, "file of examples");
  if (text.size() > kLongestExamples)
    throw UserError(
        fmt::format("--examples: {} is over 1 MiB. A few calls of each API are enough.", path));
  options.examples_digest = fmt::format("{:016x}", stable_hash(options.examples_digest + text));
  if (trim(text).empty())
    throw UserError(
        fmt::format("--examples: {} is empty. Write a Python script that calls the API.", path));
  if (!trim(text).starts_with('{')) {
    options.example_scripts.push_back({std::filesystem::absolute(path), text});
    return;
  }
  size_t number = 0;
  KeyCheck keys;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    try {
      if (trim(line).empty()) continue;
      const nlohmann::json call = parse_json(line);
      keys.check(call);
      options.example_calls.push_back(call_from_json(call));
    } catch (const UserError& error) {
      throw UserError(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
}

// It goes into scripts and tables as it is.
const std::string& checked_device(const std::string& name, std::string_view flag) {
  if (std::ranges::all_of(name, [](char letter) {
        return is_word_letter(letter) || letter == ':' || letter == '/';
      }))
    return name;
  throw UserError(fmt::format("{}: '{}' is not a device's name. Write one such as cuda or cuda:1.",
                              flag, printable(name, 60)));
}

std::vector<std::string> absolute_paths(std::vector<std::string> paths) {
  for (std::string& path : paths)
    path = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  return paths;
}

OracleOptions oracle_options_from(const Settings& settings) {
  OracleOptions options{.chosen = settings.oracles,
                        .device = checked_device(settings.device, "--device")};
  // What a GPU cannot hold is refused at once, and counted.
  options.memory_bytes = !mentions_any(settings.inputs_on, {"cuda", "gpu", "xpu"})
                             ? static_cast<double>(settings.memory_mib << 20)
                             : HUGE_VAL;
  const std::vector<std::string> names = oracle_names();
  for (const std::string& oracle : settings.oracles) {
    if (std::ranges::count(names, oracle) > 0) continue;
    throw UserError(fmt::format("--oracles: there is no oracle '{}'.{} The oracles are {}.",
                                printable(oracle, 40), did_you_mean(oracle, names),
                                fmt::join(names, ", ")));
  }
  for (const auto& [oracle, flag, value] :
       {std::tuple("device", "--device", &settings.device),
        std::tuple("version", "--against",
                   settings.since.empty() ? &settings.against : &settings.since),
        std::tuple("reference", "--reference", &settings.reference)}) {
    const bool is_named = std::ranges::count(settings.oracles, oracle) > 0;
    if (is_named && value->empty())
      throw UserError(fmt::format("--oracles {} needs {} too.", oracle, flag));
    if (!value->empty() && !options.includes(oracle)) options.chosen.emplace_back(oracle);
  }
  if (!settings.against.empty())
    options.against.python = find_interpreter(settings.against, "--against");
  for (const std::string& pair : settings.paired_weights) {
    if (const auto sides = split(pair, '=');
        sides.size() != 2 || sides[0].empty() || sides[1].empty())
      throw UserError(
          fmt::format("--weights: '{}' is not YOURS=REFERENCE. Write it as in gamma=norm.weight.",
                      printable(pair, 80)));
  }
  options.paired_weights = fmt::to_string(fmt::join(settings.paired_weights, ","));
  if (settings.reference.empty()) return options;
  const std::vector<std::string> parts = split(settings.reference, ':');
  if (parts.size() != 2 || !is_dotted_name(parts[0]) || !is_dotted_name(parts[1]) ||
      parts[0].ends_with(".py")) {
    throw UserError(fmt::format(
        "--reference: '{}' is not module:function. Write it as in mypackage.tests:slow_blend.",
        printable(settings.reference, 80)));
  }
  options.reference = parts[0] + "." + parts[1];
  return options;
}

LearningOptions learning_options_from(const Settings& settings) {
  const auto starts_from = [&](const char* source) {
    return std::ranges::count(settings.start_from, source) > 0;
  };
  LearningOptions options{.seed = settings.seed,
                          .seconds_per_api = parse_duration(settings.learn_time, "--learn-time"),
                          .uses_shipped = !settings.no_shipped_rules,
                          .starts_from_docs = starts_from("docs"),
                          .starts_from_samples = starts_from("samples"),
                          .model = model_from(settings)};
  for (const std::string& path : settings.example_files) read_examples(path, options);
  return options;
}

}  // namespace

LlmKeys take_llm_keys() {
  const auto take = [](const char* name) {
    const char* value = std::getenv(name);
    std::string key(trim(value != nullptr ? value : ""));
    unsetenv(name);
    return key;
  };
  return {take("TENSORHOUND_LLM_KEY"), take("OPENAI_API_KEY")};
}

double parse_duration(const std::string& text, std::string_view flag) {
  constexpr std::string_view kUnits = "smhd";
  constexpr std::array<double, 4> kSeconds = {1, 60, 3600, 86400};
  double seconds = 0;
  std::string_view rest = text;
  while (!rest.empty() && is_digit(rest.front())) {
    double number = 0;
    const char* end =
        std::from_chars(rest.data(), rest.data() + rest.size(), number, std::chars_format::fixed)
            .ptr;
    const auto length = static_cast<size_t>(end - rest.data());
    const size_t unit = length < rest.size() ? kUnits.find(rest[length]) : std::string_view::npos;
    if (unit == std::string_view::npos) break;
    seconds += number * kSeconds[unit];
    rest.remove_prefix(length + 1);
  }
  if (!rest.empty() || seconds <= 0 || seconds > kLongestRunSeconds) {
    throw UserError(
        fmt::format("{}: '{}' is not a duration above zero and up to a year. Write a number "
                    "and a unit, such as 90s, 10m or 8h.",
                    flag, printable(text, 40)));
  }
  return seconds;
}

RuleFile read_rule_file(const std::string& path) {
  RuleFile file = parse_rules_and_contracts(read_user_text(path, "rule file"), path);
  if (file.sets.empty() && file.contracts.empty()) {
    throw UserError(
        fmt::format("the rule file {} has no 'api' line and no contract. `tensorhound rules API` "
                    "prints one to start from.",
                    path));
  }
  return file;
}

Tier tier_to_fail_on(const Settings& settings) {
  if (settings.fail_on.empty()) return Tier::kMisuse;
  return static_cast<Tier>(std::ranges::find(kTierNames, settings.fail_on) - kTierNames.begin());
}

std::optional<ChatServerOptions> model_from(const Settings& settings) {
  if (settings.llm_url.empty() && settings.llm_model.empty()) return std::nullopt;
  if (!settings.llm_url.starts_with("http://") && !settings.llm_url.starts_with("https://")) {
    throw UserError("--llm-url must give the server, as in --llm-url http://127.0.0.1:8080/v1.");
  }
  const bool is_openais = settings.llm_keys.for_any_server.empty() &&
                          (settings.sends_openai_key || is_address_of_openai(settings.llm_url));
  const std::string& key =
      is_openais ? settings.llm_keys.for_openai : settings.llm_keys.for_any_server;
  if (std::ranges::any_of(key, [](char letter) { return letter < ' '; })) {
    throw UserError(
        fmt::format("the key in {} has a line break or another odd character. Set it again.",
                    is_openais ? "OPENAI_API_KEY" : "TENSORHOUND_LLM_KEY"));
  }
  return ChatServerOptions{settings.llm_url,
                           settings.llm_model.empty() ? "default" : settings.llm_model, key};
}

WorkerOptions worker_options_from(const Settings& settings) {
  for (const std::string& module : settings.imports) {
    if (!is_dotted_name(module) || module.ends_with(".py")) {
      throw UserError(fmt::format(
          "--import: '{}' is not a module's name. Write it as an import statement would.",
          printable(module, 80)));
    }
  }
  const std::filesystem::path workspace = std::filesystem::absolute(settings.workspace) / "..";
  return {.python = find_interpreter(settings.python),
          .imports = settings.imports,
          .memory_bytes = static_cast<uint64_t>(settings.memory_mib) << 20,
          .watch_side_effects = !settings.allow_side_effects,
          // A script must run Triton's kernels as the device's worker does.
          .environment = settings.device.empty() ? std::vector<std::string>()
                                                 : std::vector<std::string>{"TRITON_INTERPRET=0"},
          .device = checked_device(settings.inputs_on, "--inputs-on"),
          .has_inputs_on_device = !settings.inputs_on.empty(),
          .cache = std::filesystem::absolute(settings.workspace) / "cache",
          .writable = absolute_paths(settings.writable),
          .folders = absolute_paths(settings.module_folders),
          .roots = {std::filesystem::current_path(), workspace.lexically_normal()}};
}

CampaignOptions campaign_options_from(const Settings& settings) {
  CampaignOptions options;
  if (settings.time) options.seconds = parse_duration(*settings.time);
  if (settings.calls) options.calls = static_cast<uint64_t>(*settings.calls);
  options.hunt.oracles = oracle_options_from(settings);
  options.targets = read_targets(settings.subjects);
  for (Target& target : options.targets) {
    if (settings.is_recorded) target.is_from_list = target.is_implied = true;
  }
  options.judges_recorded_calls = settings.is_recorded;
  options.exclusions = read_targets(settings.exclusions);
  options.jobs = jobs_from(settings);
  options.hunt.seed = settings.seed;
  options.hunt.is_repeatable = !options.seconds;
  options.hunt.stops_when_swept = settings.stops_when_swept;
  options.hunt.demands_own_work = settings.demands_own_work;
  // Which call reaches a block first depends on the jobs' timing and on earlier runs.
  const std::string_view usual_search =
      options.hunt.is_repeatable || settings.no_coverage ? "unguided" : "guided";
  options.hunt.search = static_cast<Search>(
      std::ranges::find(kSearchNames, settings.search.empty() ? usual_search : settings.search) -
      kSearchNames.begin());
  options.learning = learning_options_from(settings);
  options.learning.reference = options.hunt.oracles.reference;
  if (!settings.call_timeout.empty())
    options.hunt.seconds_per_call = parse_duration(settings.call_timeout, "--call-timeout");
  for (const std::string& entry : settings.expected_code) {
    const size_t sign = entry.find('=');
    options.subject.expected_code[entry.substr(0, sign)] = entry.substr(sign + 1);
  }
  options.subject.allow_side_effects = settings.allow_side_effects;
  options.subject.dtypes = parse_dtypes(settings.dtypes);
  if (settings.max_elements)
    options.subject.max_elements = options.hunt.oracles.most_elements =
        static_cast<double>(*settings.max_elements);
  options.hunt.invalid_share = settings.invalid_share.value_or(options.hunt.invalid_share);
  options.hunt.drops_repeated_rejections = !settings.invalid_share;
  for (const std::string& path : settings.rule_files) {
    RuleFile file = read_rule_file(path);
    std::ranges::move(file.sets, std::back_inserter(options.subject.user_rules));
    std::ranges::move(file.contracts, std::back_inserter(options.subject.user_contracts));
  }
  options.worker = worker_options_from(settings);
  options.worker.reference = options.hunt.oracles.reference;
  if (!settings.reference.empty())
    options.worker.imports.push_back(split(settings.reference, ':').front());
  return options;
}

size_t jobs_from(const Settings& settings) {
  if (settings.jobs > 0) return static_cast<size_t>(settings.jobs);
  const Allowance allowed = allowance();
  const double bytes_per_job = kBytesOfALibrary + static_cast<double>(settings.memory_mib << 20);
  const double room = std::min(std::ceil(allowed.processors), allowed.memory_bytes / bytes_per_job);
  return static_cast<size_t>(std::clamp(room, 1.0, kMostDefaultJobs));
}

Baseline baseline_from(const Settings& settings) {
  return settings.baseline.empty() ? Baseline() : Baseline(settings.baseline);
}

void begin_run(const Settings& settings, Workspace& workspace, const std::string& base) {
  static const std::string started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  static const std::string commit = current_commit();
  const std::string subjects = settings.is_recorded ? "--recorded" : first_few(settings.subjects);
  workspace.begin_run({started, std::string(trim(settings.command + " " + subjects)), commit, base},
                      fmt::format("{} {}", started, getpid()));
}

bool names_a_script(const Settings& settings) {
  const std::string& name = settings.subjects.front();
  if (name.ends_with(".py") || contains(name, "/") || std::filesystem::exists(name)) return true;
  if (Workspace::exists(settings.workspace)) return false;
  throw UserError(
      fmt::format("'{}' is no file, and there is no workspace at {} to hold a finding. Name a "
                  "script, or pass --workspace.",
                  printable(name, 80), settings.workspace));
}

Workspace existing_workspace(const Settings& settings, Workspace::Purpose purpose) {
  if (Workspace::exists(settings.workspace)) return Workspace(settings.workspace, purpose);
  throw UserError(fmt::format(
      "there is no workspace at {}. Name the one that `tensorhound fuzz` used with --workspace.",
      settings.workspace));
}

}  // namespace tensorhound
