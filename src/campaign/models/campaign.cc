#include "campaign/models/campaign.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <atomic>

#include "campaign/jobs.h"
#include "campaign/models/graft_supply.h"
#include "exec/forwarding_executor.h"
#include "exec/introspection.h"
#include "gen/models/importer.h"
#include "gen/models/sections.h"
#include "gen/models/seeds.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound::models {
namespace {

// To reduce and confirm what was found in the last moment.
constexpr double kGraceSeconds = 45;
// Compilers need some, and some frameworks reserve pools that they hardly use.
constexpr uint64_t kExtraBytes = uint64_t{8} << 30;

struct Seed {
  std::string name;
  Graph graph;
  bool by_sections = false;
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
          "there is no model '{}'.{} Name a model's file, file.py:factory, or any of {}.",
          printable(model, 80), did_you_mean(model, built_in), fmt::join(built_in, ", ")));
    const ModelFile file = ModelFile::named(model);
    Imported imported = import_model(file, *options.hunt.framework, options.worker);
    const bool by_sections = needs_sections(imported.graph);
    seeds.push_back({file.name(), std::move(imported.graph), by_sections});
    if (!imported.needs_module) continue;
    options.worker.folders.push_back(file.path.parent_path());
    options.worker.imports.push_back(file.path.stem());
  }
  return seeds;
}

// Notes the code that the runs reach.
class CoveredExecutor : public ForwardingExecutor {
 public:
  CoveredExecutor(Executor& inner, CoverageMap& map) : ForwardingExecutor(inner), map_(map) {}

  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& api, const RunLimits& limits) override {
    std::vector<Outcome> outcomes = inner().observe_all(observations, api, limits);
    for (const Outcome& outcome : outcomes) map_.add(outcome.reached);
    return outcomes;
  }

 private:
  CoverageMap& map_;
};

}  // namespace

ModelCampaignResult run_model_campaign(ModelCampaignOptions options, Workspace& workspace,
                                       EventStream& events) {
  const TriageTime end = options.seconds ? TriageTime{Deadline(*options.seconds),
                                                      Deadline(*options.seconds + kGraceSeconds)}
                                         : TriageTime{};
  const Manifest& framework = *options.hunt.framework;
  options.worker.watch_side_effects = false;
  if (options.hunt.plain.device != "cpu") options.worker.device = options.hunt.plain.device;
  options.worker.memory_bytes += kExtraBytes;
  const std::vector<Seed> seeds = read_seeds(options);
  options.worker.targets = framework.packages;
  if (std::ranges::any_of(options.hunt.modes, &ModelMode::compiles))
    options.worker.purpose = "programs";

  CoverageMap coverage;
  FindingLedger ledger(workspace, events);
  std::vector<ModelTally> tallies(seeds.size());
  const size_t jobs = std::min(options.jobs, seeds.size());
  std::atomic<size_t> next = 0;
  run_jobs(jobs, [&](size_t job) {
    const std::unique_ptr<Executor> own = make_worker(options.worker);
    CoveredExecutor worker(*own, coverage);
    for (const std::string& package : framework.packages) survey(worker, package);
    std::optional<GraftSupply> grafts;
    StructureBuilder grown;
    if (options.seconds && !framework.compilers.empty()) {
      grown = [&](Graph& graph, Id input) {
        if (!grafts)
          grafts.emplace(framework, options.worker, workspace, end.shrinking,
                         options.hunt.seed + job);
        return grafts->add_to(graph, input);
      };
    }
    const ApiDescription set_up = describe_framework(worker, framework.name);
    workspace.add_version({set_up.library.name, set_up.library.version});
    ModelFuzzer fuzzer(options.hunt, set_up, worker, ledger, events, end, grown);
    for (size_t index = next++; index < seeds.size(); index = next++) {
      const size_t turns = (seeds.size() - index + jobs - 1) / jobs;
      const auto& [name, graph, by_sections] = seeds[index];
      events.emit(ApiStarted{name});
      tallies[index] = fuzzer.fuzz(
          name, graph, by_sections,
          end.shrinking.within(end.shrinking.seconds_left() / static_cast<double>(turns)));
    }
    fuzzer.finish();
    if (!Deadline::interrupted() && worker.status().has_lost_coverage)
      events.emit(Warned{std::string(kLostCoverageWarning)});
  });
  std::erase_if(tallies, [](const ModelTally& tally) { return tally.name.empty(); });
  return {std::move(tallies), coverage.places()};
}

}  // namespace tensorhound::models
