#include "cli/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

#include <algorithm>
#include <charconv>

#include "rules/rule_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kLongestRunSeconds = 365.0 * 24 * 3600;
// Each job holds its own copy of the library.
constexpr int kMostDefaultJobs = 8;

size_t default_jobs() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<size_t>(std::clamp(CPU_COUNT(&cores), 1, kMostDefaultJobs));
}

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

}  // namespace

double parse_duration(const std::string& text) {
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
        fmt::format("--time: '{}' is not a duration above zero and up to a year. Write a number "
                    "and a unit, such as 90s, 10m or 8h.",
                    printable(text, 40)));
  }
  return seconds;
}

std::vector<RuleSet> read_rule_file(const std::string& path) {
  std::vector<RuleSet> sets = parse_rule_file(read_user_text(path, "rule file"), path);
  if (sets.empty()) {
    throw UserError(fmt::format(
        "the rule file {} has no 'api' line. `tensorhound rules API` prints one to start from.",
        path));
  }
  return sets;
}

WorkerOptions worker_options_from(const Settings& settings) {
  for (const std::string& module : settings.imports) {
    if (!is_dotted_name(module) || module.ends_with(".py")) {
      throw UserError(fmt::format(
          "--import: '{}' is not a module's name. Write it as an import statement would.",
          printable(module, 80)));
    }
  }
  return {.python = find_interpreter(settings.python),
          .imports = settings.imports,
          .memory_bytes = static_cast<uint64_t>(settings.memory_mib) << 20,
          .watch_side_effects = !settings.allow_side_effects};
}

CampaignOptions campaign_options_from(const Settings& settings) {
  CampaignOptions options;
  if (settings.time) options.seconds = parse_duration(*settings.time);
  if (settings.calls) options.calls = static_cast<uint64_t>(*settings.calls);
  for (const std::string& oracle : settings.oracles) {
    if (oracle != "crash") {
      throw UserError(fmt::format("--oracles: there is no oracle '{}'. This release has: crash.",
                                  printable(oracle, 40)));
    }
  }
  options.targets = read_targets(settings.subjects);
  options.jobs = settings.jobs > 0 ? static_cast<size_t>(settings.jobs) : default_jobs();
  options.hunt.seed = settings.seed;
  options.hunt.is_repeatable = !options.seconds;
  options.hunt.dtypes = parse_dtypes(settings.dtypes);
  options.hunt.max_elements = static_cast<double>(settings.max_elements);
  options.hunt.invalid_share = settings.invalid_share.value_or(options.hunt.invalid_share);
  for (const std::string& path : settings.rule_files) {
    std::ranges::move(read_rule_file(path), std::back_inserter(options.hunt.user_rules));
  }
  options.worker = worker_options_from(settings);
  return options;
}

}  // namespace tensorhound
