// The command line after parsing, and its conversion to what the engine takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "campaign/calls/campaign.h"
#include "exec/real_model.h"
#include "spec/rules/rule_file.h"
#include "store/baseline.h"
#include "store/exit_rule.h"

namespace tensorhound {

// From the environment.
struct LlmKeys {
  std::string for_any_server{};
  std::string for_openai{};
};

struct Settings {
  std::string command;
  std::vector<std::string> subjects;  // targets, an API or ids, by command
  std::string python;
  std::vector<std::string> also;
  std::string workspace = ".tensorhound";
  std::vector<std::string> imports;
  bool json = false;
  std::optional<std::string> time;
  std::optional<int64_t> calls;
  int jobs = 0;  // as many as there is room for
  uint64_t seed = 0;
  std::vector<std::string> oracles;
  std::string device;
  std::string inputs_on;
  std::string call_timeout;
  bool fails_fast = false;
  bool stops_when_swept = false;
  bool demands_own_work = false;
  std::vector<std::string> paired_weights;
  std::string load_time = "3m";
  std::vector<std::string> writable;
  std::vector<std::string> module_folders;
  std::string against;
  std::string since;
  bool is_recorded = false;
  bool keeps_elements = false;
  std::string package;
  std::vector<std::string> releases;
  std::string cache;
  std::string reference;
  std::vector<std::string> dtypes;
  std::optional<int64_t> max_elements;
  int64_t memory_mib = 1024;
  std::optional<double> invalid_share;
  std::vector<std::string> rule_files;
  bool allow_side_effects = false;
  std::vector<std::string> example_files;
  std::vector<std::string> start_from = {"docs", "samples"};
  std::string learn_time = "2m";
  bool no_shipped_rules = false;
  std::string llm_url;
  std::string llm_model;
  LlmKeys llm_keys;
  bool sends_openai_key = false;
  bool resume = false;
  bool trains_classifier = false;
  std::string training = "random";
  std::string features = "relational";
  std::string judges = "both";
  double threshold = kUsualThreshold;
  bool compact = false;
  std::string search;
  bool no_coverage = false;
  std::string coverage_file;
  std::string trace;
  std::string check;
  int64_t count = 10;
  bool all = false;
  std::string compiler;
  size_t length = 0;
  size_t steps = 0;
  bool python_features = false;
  std::string framework;
  std::vector<std::string> modes;
  std::string policy = "qr-dqn";
  std::optional<uint64_t> mutants;
  int64_t size = 1;
  bool is_as_is = false;
  std::string inputs_file;
  Limits limits;

  std::string baseline;
  std::string baseline_to_write;
  std::string baseline_to_upgrade;
  std::vector<std::string> fixed_ids;
  bool is_strict = false;
  std::string fail_on;  // every tier, where it is empty
  std::vector<std::string> exclusions;
  std::string output;
  std::string ray;
  std::vector<std::string> expected_code;  // NAME=VERSION, from the run that this is a task of
  std::vector<std::string> forwarded;      // the flags that a cluster's nodes are to get

  bool localizes = false;
  std::vector<std::string> sources;
  std::vector<std::string> test_suites;
  std::string formula = "ochiai";
};

// "90s", "10m", "8h" or "1h30m", in seconds.
double parse_duration(const std::string& text, std::string_view flag = "--time");

// Takes them out of the environment, so that no worker inherits one. Not safe beside threads.
LlmKeys take_llm_keys();

// These check what they read, and start nothing.
RuleFile read_rule_file(const std::string& path);
Tier tier_to_fail_on(const Settings& settings);
std::optional<ChatServerOptions> model_from(const Settings& settings);
WorkerOptions worker_options_from(const Settings& settings);
CampaignOptions campaign_options_from(const Settings& settings);

size_t jobs_from(const Settings& settings);

// Empty where no file is named.
Baseline baseline_from(const Settings& settings);

// From now on, what the workspace saves is the news of this process. `base` is that of --since.
void begin_run(const Settings& settings, Workspace& workspace, const std::string& base = "");

// Whether the one subject is a file, and no finding's id. Throws UserError where it can be neither.
bool names_a_script(const Settings& settings);

// Throws UserError where there is none.
Workspace existing_workspace(const Settings& settings,
                             Workspace::Purpose purpose = Workspace::Purpose::kReading);

}  // namespace tensorhound
