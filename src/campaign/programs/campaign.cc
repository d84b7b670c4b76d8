#include "campaign/programs/campaign.h"

#include <algorithm>
#include <cmath>

#include "campaign/jobs.h"
#include "campaign/programs/program_fuzzer.h"
#include "campaign/programs/python_fuzzer.h"
#include "gen/sweep/classes.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// To shrink and confirm what was found in the last moment.
constexpr double kSecondsAfterTheEnd = 50;
constexpr double kShareOfLearning = 0.2;
constexpr double kShareOfEarlierFindings = 0.3;
constexpr double kShareOfPython = 0.15;  // where no target is named
constexpr double kMostConvertedElements = 8192;
// For late imports, and for the C++ compiler, which inherits the limit.
constexpr uint64_t kBytesOfACompiler = uint64_t{4} << 30;

WorkerOptions eager_options(const ProgramCampaignOptions& options, const ChosenCompiler& chosen) {
  WorkerOptions worker = options.common.worker;
  worker.covering = Covering::kOff;
  worker.device = options.common.hunt.oracles.device;
  worker.targets = chosen.library->packages;
  for (const Target& target : options.common.targets) {
    const std::string prefix = target.fixed_prefix();
    const std::string name = target.is_from_list ? prefix.substr(0, prefix.rfind('.')) : prefix;
    if (std::ranges::count(worker.targets, name) == 0) worker.targets.push_back(name);
  }
  chosen.compiler->prepare(worker);
  if (contains(chosen.backend, ":")) worker.imports.push_back(split(chosen.backend, ':').front());
  return worker;
}

WorkerOptions compiling_options(WorkerOptions worker, Covering covering) {
  worker.purpose = "programs";
  worker.covering = covering;
  worker.memory_bytes += kBytesOfACompiler;
  return worker;
}

// Those of this compiler that the targets could lead to again.
std::vector<Finding> earlier_findings(const Workspace& workspace, const std::string& backend,
                                      const std::vector<std::string>& targets, bool with_history) {
  std::vector<Finding> findings = workspace.findings();
  std::erase_if(findings, [&](const Finding& finding) {
    const std::vector<std::string> apis = finding.apis();
    return finding.diagnosis.compiler != backend || !finding.is_open() ||
           finding.test->program.has_history != with_history ||
           (!targets.empty() && std::ranges::find_first_of(apis, targets) == apis.end());
  });
  return findings;
}

// Dynamo's faults show under its quickest back end.
std::string compiler_for(const ProgramCampaignOptions& options) {
  return options.has_only_python && options.compiler.empty() ? "eager" : options.compiler;
}

// Nothing if this run is to have none.
std::optional<PythonFeatures> python_features_for(const ProgramCampaignOptions& options,
                                                  const ChosenCompiler& chosen,
                                                  const Library& library) {
  const bool can_have =
      !chosen.compiler->is_converter && options.common.hunt.oracles.device.empty();
  std::optional<PythonFeatures> features = can_have ? PythonFeatures::of(library) : std::nullopt;
  if (options.has_only_python && !features)
    throw UserError(
        "--python-features is for the back ends of torch.compile, on the CPU. Leave out --device, "
        "and name such a --compiler or none.");
  const bool has_a_share = options.common.targets.empty() && options.compiler.empty();
  return options.has_only_python || has_a_share ? features : std::nullopt;
}

}  // namespace

ProgramCampaignResult run_program_campaign(const ProgramCampaignOptions& options,
                                           Workspace& workspace, EventStream& events) {
  const CampaignOptions& common = options.common;
  const TriageTime end =
      common.seconds
          ? TriageTime{Deadline(*common.seconds), Deadline(*common.seconds + kSecondsAfterTheEnd)}
          : TriageTime{};
  const auto share_of_the_time = [&](double share) {
    return end.shrinking.within(share * end.shrinking.seconds_left());
  };
  ChosenCompiler chosen = choose_compiler(compiler_for(options), common.targets);
  const WorkerOptions eager = eager_options(options, chosen);
  const std::unique_ptr<Executor> first = make_worker(eager);
  const SuppliedOperations operations = supply_operations(
      *chosen.library, common, *first, workspace, events, share_of_the_time(kShareOfLearning));
  if (!common.targets.empty() && operations.targets.empty()) return {chosen.backend, {}, {}};
  chosen = chosen.in(operations.set_up.library);
  workspace.add_version({operations.set_up.library.name, operations.set_up.library.version});

  const std::optional<PythonFeatures> features =
      python_features_for(options, chosen, operations.set_up.library);
  const std::string backend_of_python =
      options.has_only_python ? chosen.backend : chosen.compiler->stages.front();
  const double share_of_python = options.has_only_python ? 1 : features ? kShareOfPython : 0;

  FindingLedger ledger(workspace, events);
  CoverageMap coverage;
  ValueLimits long_limits = operations.limits;
  if (!operations.set_up.library.dialect.tiled.empty())
    long_limits.max_elements = std::min(kMostSweptElements, common.hunt.oracles.most_elements);
  if (chosen.compiler->is_converter)
    long_limits.max_elements = std::min(long_limits.max_elements, kMostConvertedElements);
  const ProgramContext context{chosen,
                               operations,
                               ledger,
                               events,
                               end,
                               common.hunt.oracles.device,
                               options.length,
                               !common.seconds,
                               long_limits.max_elements};
  const std::vector<Finding> earlier =
      earlier_findings(workspace, chosen.backend, operations.targets, false);
  const std::vector<Finding> earlier_of_python =
      earlier_findings(workspace, backend_of_python, operations.targets, true);
  const uint64_t seed = common.hunt.seed + (common.seconds ? workspace.total_calls() : 0);
  run_jobs(common.jobs, [&](size_t job) {
    const std::unique_ptr<Executor> own = job == 0 ? nullptr : make_worker(eager);
    ProgramWorkers workers(own ? *own : *first, compiling_options(eager, common.worker.covering),
                           coverage);
    const Compiler compiler = check_compiler(chosen, context.device, operations.set_up, workers);
    ProgramFuzzer fuzzer(context, compiler, workers, stable_hash(std::to_string(job), seed));
    const auto calls_for = [&](double share) -> std::optional<uint64_t> {
      if (!common.calls) return std::nullopt;
      const uint64_t own_calls = (*common.calls + common.jobs - 1 - job) / common.jobs;
      return std::llround(share * static_cast<double>(own_calls));
    };
    if (features) {
      PythonFuzzer python(
          context, *features, backend_of_python, workers,
          [&] { return fuzzer.some_sound_program(); },
          stable_hash("python " + std::to_string(job), seed));
      python.resume(earlier_of_python, share_of_the_time(kShareOfEarlierFindings));
      python.run(share_of_the_time(share_of_python), calls_for(share_of_python));
    }
    if (!options.has_only_python) {
      fuzzer.resume(earlier, share_of_the_time(kShareOfEarlierFindings));
      fuzzer.run(calls_for(1 - share_of_python));
    }
    if (!Deadline::interrupted() && workers.compiler().status().has_lost_coverage)
      events.emit(Warned{std::string(kLostCoverageWarning)});
  });
  events.emit(RunEnded{coverage});
  return {chosen.backend, operations.targets, operations.own_targets,
          cells_of_programs(long_limits)};
}

}  // namespace tensorhound
