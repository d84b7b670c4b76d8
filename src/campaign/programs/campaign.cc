#include "campaign/programs/campaign.h"

#include <algorithm>

#include "campaign/jobs.h"
#include "campaign/programs/program_fuzzer.h"
#include "gen/sweep/classes.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// To shrink and confirm what was found in the last moment.
constexpr double kSecondsAfterTheEnd = 50;
constexpr double kShareOfLearning = 0.2;
constexpr double kShareOfEarlierFindings = 0.3;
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
                                      const std::vector<std::string>& targets) {
  std::vector<Finding> findings = workspace.findings();
  std::erase_if(findings, [&](const Finding& finding) {
    const std::vector<std::string> apis = finding.apis();
    return finding.diagnosis.compiler != backend || !finding.is_open() ||
           (!targets.empty() && std::ranges::find_first_of(apis, targets) == apis.end());
  });
  return findings;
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
  ChosenCompiler chosen = choose_compiler(options.compiler, common.targets);
  const WorkerOptions eager = eager_options(options, chosen);
  const std::unique_ptr<Executor> first = make_worker(eager);
  const SuppliedOperations operations = supply_operations(
      *chosen.library, common, *first, workspace, events, share_of_the_time(kShareOfLearning));
  if (!common.targets.empty() && operations.targets.empty()) return {chosen.backend, {}, {}};
  chosen = chosen.in(operations.set_up.library);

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
      earlier_findings(workspace, chosen.backend, operations.targets);
  const uint64_t seed = common.hunt.seed + (common.seconds ? workspace.total_calls() : 0);
  run_jobs(common.jobs, [&](size_t job) {
    const std::unique_ptr<Executor> own = job == 0 ? nullptr : make_worker(eager);
    ProgramWorkers workers(own ? *own : *first, compiling_options(eager, common.worker.covering),
                           coverage);
    const Compiler compiler = check_compiler(chosen, context.device, operations.set_up, workers);
    ProgramFuzzer fuzzer(context, compiler, workers, stable_hash(std::to_string(job), seed));
    fuzzer.resume(earlier, share_of_the_time(kShareOfEarlierFindings));
    fuzzer.run(common.calls ? std::optional((*common.calls + common.jobs - 1 - job) / common.jobs)
                            : std::nullopt);
    if (!Deadline::interrupted() && workers.compiler().status().has_lost_coverage)
      events.emit(Warned{std::string(kLostCoverageWarning)});
  });
  events.emit(RunEnded{coverage});
  return {chosen.backend, operations.targets, operations.own_targets,
          cells_of_programs(long_limits)};
}

}  // namespace tensorhound
