#include "models/model_campaign.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <atomic>

#include "execute/introspection.h"
#include "fuzz/jobs.h"
#include "models/importer.h"
#include "models/seeds.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound::models {
namespace {

// To reduce and confirm what was found in the last moment.
constexpr double kGraceSeconds = 45;
// Compilers need some, and MindSpore and drivers reserve pools that they hardly use.
constexpr uint64_t kExtraBytes = uint64_t{8} << 30;
constexpr uint64_t kDeviceBytes = uint64_t{1} << 40;

struct Seed {
  std::string name;
  Graph graph;
};

std::vector<Seed> read_seeds(ModelCampaignOptions& options) {
  const std::vector<std::string> built_in = seed_names();
  std::vector<Seed> seeds;
  for (const std::string& model : options.models.empty() ? built_in : options.models) {
    if (std::ranges::count(built_in, lowercase(model)) > 0) {
      seeds.push_back({lowercase(model), build_seed(lowercase(model), options.size)});
      continue;
    }
    if (!contains(model, "."))
      throw UserError(fmt::format(
          "there is no model '{}'.{} Name an .onnx file, file.py:factory, or any of {}.",
          printable(model, 80), did_you_mean(model, built_in), fmt::join(built_in, ", ")));
    const ModelFile file = ModelFile::named(model);
    Imported imported = import_model(file, *options.framework, options.worker);
    seeds.push_back(
        {printable(file.path.filename().string() + (file.factory.empty() ? "" : ":" + file.factory),
                   200),
         std::move(imported.graph)});
    if (!imported.needs_module) continue;
    options.worker.folders.push_back(file.path.parent_path());
    options.worker.imports.push_back(file.path.stem());
  }
  return seeds;
}

// Notes the code that the runs reach.
class CoveredWorker : public Worker {
 public:
  CoveredWorker(WorkerOptions options, CoverageMap& map) : Worker(std::move(options)), map_(map) {}

  std::vector<Outcome> observe(const Probe& probe, const RunLimits& limits) override {
    std::vector<Outcome> outcomes = Worker::observe(probe, limits);
    for (const Outcome& outcome : outcomes) map_.add(outcome.reached);
    return outcomes;
  }

 private:
  CoverageMap& map_;
};

void resume_findings(const std::string& seed, Rig& rig, FindingLedger& ledger,
                     const Deadline& deadline) {
  for (Finding& finding : ledger.workspace().findings_reached_through(seed)) {
    if (finding.state > FindingState::kConfirmed ||
        !finding.library.starts_with(rig.description().library.name + " ") ||
        !ledger.claim(finding.fingerprint, seed))
      continue;
    ledger.recheck(finding, rig.executor(), deadline);
  }
}

void check_set_up(Rig& rig) {
  const Outcome outcome = rig.calibrate();
  if (Deadline::interrupted()) throw Interrupted();
  if (outcome.status == Status::kReturned) return;
  throw UserError(
      fmt::format("{} cannot run even a trivial model on {} ({}). Check --device, and that the "
                  "framework works under plain Python.",
                  rig.description().library.name, rig.plain().device,
                  printable(outcome.error_type + ": " + last_line(outcome.message), 300)));
}

}  // namespace

ModelCampaignResult run_model_campaign(ModelCampaignOptions options, Workspace& workspace,
                                       EventStream& events) {
  const ConfirmationTime end =
      options.seconds
          ? ConfirmationTime{Deadline(*options.seconds), Deadline(*options.seconds + kGraceSeconds)}
          : ConfirmationTime{};
  const Framework& framework = *options.framework;
  options.worker.watch_side_effects = false;
  options.worker.uses_devices = options.device != "cpu";
  options.worker.memory_bytes += options.worker.uses_devices ? kDeviceBytes : kExtraBytes;
  const std::vector<Seed> seeds = read_seeds(options);
  options.worker.targets = framework.packages;
  if (std::ranges::any_of(options.hunt.modes, &Mode::compiles))
    options.worker.purpose = "compiling";

  CoverageMap coverage;
  FindingLedger ledger(workspace, events);
  std::vector<ModelTally> tallies(seeds.size());
  const size_t jobs = std::min(options.jobs, seeds.size());
  std::atomic<size_t> next = 0;
  run_jobs(jobs, [&](size_t /*job*/) {
    CoveredWorker worker(options.worker, coverage);
    for (const std::string& package : framework.packages) survey(worker, package);
    Rig rig(framework, describe_framework(worker, fmt::format("{} models", framework.name)), worker,
            options.device);
    check_set_up(rig);
    ModelHunt hunt(options.hunt, rig, ledger, events, end);
    for (size_t index = next++; index < seeds.size(); index = next++) {
      const size_t turns = (seeds.size() - index + jobs - 1) / jobs;
      const auto& [name, graph] = seeds[index];
      events.emit(ApiStarted{name});
      resume_findings(name, rig, ledger, end.all);
      tallies[index] = hunt.hunt(
          name, graph,
          end.shrinking.within(end.shrinking.seconds_left() / static_cast<double>(turns)));
    }
    if (worker.has_lost_coverage()) events.emit(Warned{std::string(kLostCoverageWarning)});
  });
  std::erase_if(tallies, [](const ModelTally& tally) { return tally.name.empty(); });
  return {std::move(tallies), coverage.places()};
}

}  // namespace tensorhound::models
