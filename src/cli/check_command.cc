// `check`: a short hunt for each candidate, against one reference and in one worker.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/kernel_files.h"
#include "cli/output.h"
#include "cli/run.h"
#include "exec/introspection.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

// Each new process of the shared worker would spend this much again.
constexpr double kSecondsOfADearImport = 0.5;

// Its user wants verdicts. A candidate that is checked alone gets the smallest call.
constexpr double kPatienceInAFolder = 0.1;

struct Ruling {
  std::string verdict;
  std::string detail{};
  Results results{};
  Tally tally{};
};

bool is_fatal(const Finding& finding) {
  return finding.kind == "crash" || finding.kind == "memory" || finding.kind == "assert" ||
         finding.kind == "hang";
}

Ruling ruling_on(Results results, const Tally& tally) {
  const auto fails = [](const Finding& each) { return status_of(each) == ExitStatus::kFindings; };
  if (const auto first = std::ranges::find_if(results.findings, fails);
      first != results.findings.end()) {
    const bool has_died = is_fatal(*first) && !first->diagnosis.is_comparison();
    const char* verdict = first->kind == "hang" ? "hangs" : has_died ? "crashes" : "wrong";
    const std::string title = first->title;
    return {verdict, title, {std::move(results.findings)}, tally};
  }
  const Comparisons& made = tally.total().comparisons;
  if (status_of(results) == ExitStatus::kClean)
    return {"passes", counted(made.verdicts, "comparison"), std::move(results), tally};
  const auto gap = std::ranges::find_if(
      results.gaps, [](const Gap& each) { return status_of(each) != ExitStatus::kClean; });
  const std::string detail =
      gap != results.gaps.end() ? gap->cause : "a failure is pending; give it more --time";
  return {made.has_endless_example ? "hangs" : "untested", detail, std::move(results), tally};
}

Settings with_defaults_of_check(Settings settings, const KernelFiles& files) {
  settings.subjects.clear();
  settings.reference = files.task.module + ":" + files.task.class_name;
  settings.module_folders.push_back(files.folder);
  settings.time = settings.time.value_or("30s");
  if (settings.learn_time == Settings().learn_time) settings.learn_time = "2s";
  settings.fails_fast = settings.demands_own_work = settings.allow_side_effects =
      settings.no_coverage = true;
  settings.invalid_share = 0;
  settings.jobs = 1;
  if (settings.oracles.empty()) settings.oracles = {"reference", "layout", "memory"};
  if (settings.fail_on.empty()) settings.fail_on = "ordinary";
  return settings;
}

class Referee {
 public:
  Referee(const Settings& settings, const KernelFiles& files)
      : settings_(with_defaults_of_check(settings, files)), task_(files.task) {
    options_.baseline = baseline_from(settings_);
    if (files.candidates.size() > 1) options_.hunt.patience_in_triage = kPatienceInAFolder;
    options_.hunt.keeps_ranks = true;
    options_.worker.purpose = "checking";
    worker_ = make_worker(options_.worker);
  }

  // A file that holds both classes and cannot be imported is a candidate's fault. Any other fault
  // of the task is a UserError.
  std::optional<Ruling> start(const KernelFile& candidate) try {
    worker_->status();
    is_imported_ = true;
    read_inputs();
    return std::nullopt;
  } catch (const UserError& error) {
    const std::string what =
        replaced(replaced(error.what(), task_.module, task_.path.string()), "--examples: ", "");
    if (is_imported_ || candidate.path != task_.path) throw UserError(what);
    return Ruling{"does not load", what};
  }

  void read_inputs() {
    examples_ = calls_in_script(*worker_, task_.api(), task_.path, script_of_examples(task_),
                                Deadline(load_seconds_));
    if (Deadline::interrupted()) throw Interrupted();
    if (examples_.empty())
      throw UserError(
          fmt::format("get_inputs() of {} crashes or does not end. Give it more --memory, or make "
                      "its inputs smaller.",
                      task_.path.string()));
    options_.learning.examples_digest += describe(*worker_, task_.api()).version;
    if (!settings_.dtypes.empty()) return;
    for (const Value& argument : examples_.front().invoke.positional) {
      for_each_leaf(argument, [&](const Value& leaf) {
        if (leaf.kind == Kind::kTensor) options_.subject.dtypes.push_back(leaf.tensor.dtype);
      });
    }
  }

  Ruling judge(const KernelFile& candidate) {
    if (examples_.empty()) {
      if (std::optional<Ruling> ruling = start(candidate)) return *ruling;
    }
    const Stopwatch clock;
    const Deadline deadline(load_seconds_);
    const std::vector<nlohmann::json> replies =
        worker_->gather({{"survey", candidate.module}}, deadline);
    if (Deadline::interrupted()) throw Interrupted();
    if (replies.empty())
      return deadline.passed() ? Ruling{"hangs", "its import did not end within --load-time"}
                               : Ruling{"crashes", "its import ended the process"};
    if (replies.back().contains("error"))
      return {"does not load", printable(replies.back().value("error", ""), 600)};

    CampaignOptions options = options_;
    options.targets = {{candidate.api()}};
    options.shared_worker = clock.seconds() < kSecondsOfADearImport ? worker_.get() : nullptr;
    for (WrittenCall example : examples_) {
      example.api = candidate.api();
      options.learning.example_calls.push_back(std::move(example));
    }
    Run run(settings_, options);
    Results results = run.results(options);
    weigh(results, options.baseline, settings_);
    for (Finding& finding : results.findings)
      finding.is_tolerated &= !is_fatal(finding) || tier_of(finding) == Tier::kMisuse;
    return ruling_on(std::move(results), run.tally);
  }

 private:
  Settings settings_;
  KernelFile task_;
  CampaignOptions options_ = campaign_options_from(settings_);
  double load_seconds_ = parse_duration(settings_.load_time, "--load-time");
  std::unique_ptr<Executor> worker_;
  bool is_imported_ = false;
  std::vector<WrittenCall> examples_;
};

ordered_json candidate_to_json(const KernelFile& file, const Ruling& ruling, double seconds,
                               const Workspace& workspace) {
  const ordered_json apis = tally_to_json(ruling.tally)["apis"];
  ordered_json entry = {
      {"file", file.path},         {"api", file.api()},
      {"verdict", ruling.verdict}, {"detail", ruling.detail},
      {"seconds", seconds},        {"covered", apis.empty() ? ordered_json() : apis.front()}};
  add_results(entry, ruling.results, workspace);
  return entry;
}

void print_details(const Ruling& ruling, const Workspace& workspace) {
  if (!ruling.results.findings.empty()) {
    fmt::print("\n");
    print_findings(ruling.results.findings, workspace);
  }
  if (ruling.verdict == "passes") print_what_was_covered(ruling.tally);
}

}  // namespace

ExitStatus check_command(const Settings& settings) {
  const Workspace workspace(settings.workspace);
  const KernelFiles files = kernel_files(settings.subjects, settings.workspace);
  Referee referee(settings, files);

  size_t width = 0;
  for (const KernelFile& file : files.candidates)
    width = std::max(width, printable(file.path.string(), 200).size());
  ordered_json document = {{"candidates", ordered_json::array()},
                           {"findings", ordered_json::array()},
                           {"gaps", ordered_json::array()}};
  std::map<std::string, size_t> counts;
  for (const KernelFile& file : files.candidates) {
    if (Deadline::interrupted()) break;
    const Stopwatch clock;
    const Ruling ruling = referee.judge(file);
    ++counts[ruling.verdict];
    if (settings.json) {
      const ordered_json entry = candidate_to_json(file, ruling, clock.seconds(), workspace);
      for (const char* list : {"findings", "gaps"})
        document[list].insert(document[list].end(), entry[list].begin(), entry[list].end());
      document["candidates"].push_back(entry);
      continue;
    }
    fmt::print("{:{}}  {:13}  {:5.1f} s  {}\n", printable(file.path.string(), 200), width,
               ruling.verdict, clock.seconds(),
               printable(ruling.detail, files.candidates.size() == 1 ? 600 : 120));
    if (files.candidates.size() == 1) print_details(ruling, workspace);
    flush_output();
  }
  document["interrupted"] = Deadline::interrupted();
  if (settings.json) print_json(document);
  const size_t untested = counts["untested"];
  const size_t passed = counts["passes"];
  if (!settings.json && files.candidates.size() > 1)
    fmt::print(
        "\n{} of {} passed. `tensorhound findings` shows the calls that the others fail on.\n",
        passed, counted(files.candidates.size(), "candidate"));
  if (std::ranges::any_of(counts, [](const auto& each) {
        return each.first != "passes" && each.first != "untested";
      }))
    return ExitStatus::kFindings;
  if (Deadline::interrupted()) throw Interrupted();
  return untested > 0 ? ExitStatus::kCannotTell : ExitStatus::kClean;
}

}  // namespace tensorhound
