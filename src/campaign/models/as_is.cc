#include "campaign/models/as_is.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>

#include "campaign/finding_ledger.h"
#include "campaign/jobs.h"
#include "campaign/programs/compilers.h"
#include "campaign/triage_queue.h"
#include "exec/introspection.h"
#include "exec/outcome_kind.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/as_is/layer_triage.h"

namespace tensorhound::models {
namespace {

// To cut out and confirm what was found in the last moment.
constexpr double kGraceSecondsOfAReview = 120;
// A processor without half precision may take a hundred times as long in it.
constexpr double kSecondsOfASlowRun = 20;

ErrorCurve curve_of(const ExaminedRun& watched, bool of_gradients) {
  ErrorCurve curve{title_of(watched.run) + (of_gradients ? ", backward" : ""),
                   budgets_allowed_in(precision_of(*watched.run.mode))};
  for (const auto& [value, verdict, budgets, overflows] : watched.values) {
    if (value.is_gradient != of_gradients || value.where.empty()) continue;
    auto layer = std::ranges::find(curve.layers, value.where, &LayerError::where);
    if (layer == curve.layers.end()) layer = curve.layers.insert(layer, {value.where});
    // A NaN or a wrong shape has no size, and must still lie above the limit.
    const double least = is_failure(verdict) && budgets <= curve.allowed ? 1e6 : 0;
    layer->budgets = std::max({layer->budgets, budgets, least});
  }
  return curve;
}

using Modes = std::vector<const AsIsMode*>;

bool compiles(const AsIsMode* mode) { return mode->kind == "compile"; }

// Compiling takes as long as all the other modes together, so a spare job takes those.
std::vector<Modes> shares_of(const ModelFile& file, const AsIsOptions& options) {
  std::vector<Modes> shares(1);
  for (const AsIsMode& mode : file.framework->as_is_modes) {
    const bool is_chosen =
        options.modes.empty() || std::ranges::count(options.modes, mode.name) > 0;
    if (mode.kind == "device" ? options.device.empty() : !is_chosen) continue;
    if (std::ranges::any_of(shares.back(), compiles) && options.jobs > options.files.size() &&
        options.device.empty())
      shares.emplace_back();
    shares.back().push_back(&mode);
  }
  return shares;
}

class Reviewer {
 public:
  Reviewer(const ModelFile& file, const Modes& modes, const AsIsOptions& options,
           FindingLedger& ledger, EventStream& events, const Deadline& end)
      : file_(file),
        modes_(modes),
        options_(options),
        ledger_(ledger),
        events_(events),
        end_(end),
        worker_(make_worker(worker_options())),
        model_(*worker_, file, options.inputs) {}

  AsIsTally review() {
    const Stopwatch clock;
    std::vector<std::string> modules = options_.worker.imports;
    if (contains(options_.compiler, ":")) {
      check_the_compiler();
      modules.push_back(split(options_.compiler, ':').front());
    }
    library_ = describe_for_compilers(*worker_, file_.framework->name).set_up.library;
    facts_ = model_.open(modules, end_);
    tally_ = {file_.name(), facts_.library, file_.framework->as_is_trusted, facts_.sizes};
    for (const AsIsMode* mode : modes_) review_in(*mode);
    // Only a script's own run shows that an earlier finding is fixed.
    for (const Finding& finding : ledger_.workspace().findings_reached_through(tally_.name))
      queue_.resume(finding, tally_.name, grace());
    tally_.seconds = clock.seconds();
    return tally_;
  }

 private:
  WorkerOptions worker_options() const {
    WorkerOptions worker = file_.loader(options_.worker);
    worker.device = options_.device;
    worker.purpose = std::ranges::any_of(modes_, compiles) ? "programs" : "";
    return worker;
  }

  Deadline grace() const { return end_.later_by(kGraceSecondsOfAReview); }
  LayerContext context() { return {model_, file_, *worker_, facts_, library_}; }

  // Throws UserError if it cannot compile anything at all.
  void check_the_compiler() {
    const ChosenCompiler chosen = choose_compiler(options_.compiler, {});
    check_compiler(chosen, options_.device,
                   describe_for_compilers(*worker_, chosen.library->name).set_up, *worker_);
  }

  void review_in(const AsIsMode& mode) {
    const Stopwatch clock;
    const bool is_on_device =
        mode.kind == "compile" || mode.kind == "device" || mode.kind == "level";
    const ModelRun run{&mode, options_.compiler, is_on_device ? options_.device : ""};
    ModeTally& tally = tally_.modes.emplace_back(ModeTally{mode.name, title_of(run)});
    std::vector<std::string> missing = mode.needs;
    std::erase_if(missing, [&](const std::string& package) {
      return std::ranges::count(facts_.installed, package) > 0;
    });
    if (missing.empty()) {
      events_.emit(ApiStarted{fmt::format("{} in {}", tally_.name, tally.title)});
      compare_in(run);
    } else {
      tally.gaps.push_back(fmt::format("it needs `pip install {}`", fmt::join(missing, " ")));
    }
    tally.seconds = clock.seconds();
  }

  // One wrong layer spoils every later run of the whole model, so the first finding ends it.
  void compare_in(ModelRun run) {
    ModeTally& tally = tally_.modes.back();
    const Stopwatch clock;
    const ExaminedRun whole = examined(run, "");
    const bool is_too_slow = run.mode->kind == "half" && clock.seconds() > kSecondsOfASlowRun;
    if (!whole.problem.empty()) return;
    ++tally.sizes;
    ModelRun training = run;
    training.has_backward = run.mode->has_backward && facts_.has_gradients;
    ExaminedRun watched =
        examined(training.watching_from(0), training.has_backward ? "backward" : "layer by layer");
    if (!watched.problem.empty() && training.has_backward)
      watched = examined(run.watching_from(0), "layer by layer");
    tally.has_backward = watched.run.has_backward && watched.problem.empty();
    for (const bool of_gradients : {false, true}) {
      if (ErrorCurve curve = curve_of(watched, of_gradients); !curve.layers.empty())
        tally.curves.push_back(std::move(curve));
    }
    report(wrong_layers_in(watched));
    follow_up(whole, watched);
    for (run.size = 1; run.size < facts_.sizes.size() && !tally.differs; ++run.size) {
      if (is_too_slow) {
        tally.gaps.emplace_back("other sizes: this machine is too slow in that precision");
        ++tally_.inconclusive["out of time"];
        break;
      }
      const ExaminedRun resized = examined(run, "other sizes");
      if (!resized.problem.empty()) break;
      ++tally.sizes;
      follow_up(resized, watched);
    }
    // Only a compiler fuses the backward pass.
    if (training.has_backward && run.mode->kind == "compile" && !tally.differs)
      follow_up(examined(training, "the whole backward pass"), watched);
  }

  // `what` names the run among the mode's gaps.
  ExaminedRun examined(const ModelRun& run, std::string_view what) {
    ModeTally& tally = tally_.modes.back();
    ExaminedRun result = end_.passed()
                             ? ExaminedRun{run, {.status = Status::kNotRun}, "time ran out"}
                             : examine_layers(model_, run, end_);
    for (const JudgedValue& judged : result.values) {
      const auto* open = std::get_if<Inconclusive>(&judged.verdict);
      if (open != nullptr) ++tally_.inconclusive[open->reason];
      tally.verdicts += open == nullptr ? 1 : 0;
    }
    if (result.problem.empty()) return result;
    tally.gaps.push_back(what.empty() ? result.problem
                                      : fmt::format("{}: {}", what, result.problem));
    ++tally_.inconclusive["the model does not run in a mode"];
    if (!run.first_watched) report_ending(result);
    return result;
  }

  void report_ending(const ExaminedRun& failed) {
    const OutcomeKind kind = kind_of(failed.tested, library_);
    const bool is_error = kind == OutcomeKind::kRejected;
    const AsIsMode& mode = *failed.run.mode;
    if (is_error && mode.kind == "compile") check_the_compiler();
    if (is_error && mode.kind == "device" && failed.run.size == 0 && !admits_a_gap(failed.tested))
      throw UserError(fmt::format("--device cannot be used ({}). Name a device that {} has.",
                                  failed.problem, facts_.library));
    const bool should_have_run = is_error && mode.must_run && !admits_a_gap(failed.tested);
    if (!is_finding(kind) && !should_have_run) return;
    Finding finding = finding_of(failed, context());
    tally_.modes.back().differs = true;
    take(finding, [&](const Finding& seen) { return confirmed(seen, *worker_, grace()); });
  }

  void follow_up(const ExaminedRun& whole, const ExaminedRun& watched) {
    if (tally_.modes.back().differs || whole.failures().empty()) return;
    const ModelRun run = whole.run.watching_from(0);
    const bool is_same = run.size == 0 && run.has_backward == watched.run.has_backward;
    report(wrong_layers_behind(whole, is_same ? watched : examine_layers(model_, run, grace()),
                               model_, grace()));
  }

  void report(const std::vector<WrongLayer>& layers) {
    for (const WrongLayer& wrong : layers) {
      tally_.modes.back().differs = true;
      take(finding_of(wrong, context()),
           [&](const Finding& /*seen*/) { return triage_layer(wrong, context(), grace()); });
    }
  }

  // The model is only open for now, so nothing is left waiting.
  void take(Finding seen, const std::function<Finding(const Finding&)>& confirm) {
    if (!queue_.wants(seen)) return;
    queue_.add(seen, {[&](const TriageTime& /*time*/, const Admit& admit) {
                 return admit(seen) ? std::optional(confirm(seen)) : std::nullopt;
               }});
    queue_.finish();
  }

  const ModelFile& file_;
  const Modes& modes_;
  const AsIsOptions& options_;
  FindingLedger& ledger_;
  EventStream& events_;
  Deadline end_;
  std::unique_ptr<Executor> worker_;
  TriageQueue queue_{ledger_, *worker_, {end_, grace()}, false};
  RealModel model_;
  Library library_;
  ModelFacts facts_;
  AsIsTally tally_;
};

}  // namespace

std::vector<AsIsTally> run_as_is(const AsIsOptions& options, Workspace& workspace,
                                 EventStream& events) {
  const Deadline end = options.seconds ? Deadline(*options.seconds) : Deadline();
  FindingLedger ledger(workspace, events);
  std::vector<std::pair<const ModelFile*, Modes>> tasks;
  for (const ModelFile& file : options.files) {
    for (Modes& share : shares_of(file, options)) tasks.emplace_back(&file, std::move(share));
  }
  std::vector<AsIsTally> parts(tasks.size());
  std::atomic<size_t> next = 0;
  run_jobs(std::min(options.jobs, tasks.size()), [&](size_t /*job*/) {
    for (size_t index = next++; index < tasks.size(); index = next++) {
      const auto& [file, modes] = tasks[index];
      parts[index] = Reviewer(*file, modes, options, ledger, events, end).review();
    }
  });
  std::vector<AsIsTally> tallies;
  for (size_t index = 0; index < tasks.size(); ++index) {
    if (index == 0 || tasks[index].first != tasks[index - 1].first) {
      tallies.push_back(std::move(parts[index]));
      continue;
    }
    AsIsTally& whole = tallies.back();
    std::ranges::move(parts[index].modes, std::back_inserter(whole.modes));
    for (const auto& [reason, count] : parts[index].inconclusive)
      whole.inconclusive[reason] += count;
    whole.seconds = std::max(whole.seconds, parts[index].seconds);
  }
  return tallies;
}

}  // namespace tensorhound::models
