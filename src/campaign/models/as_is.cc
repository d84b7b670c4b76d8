#include "campaign/models/as_is.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <ranges>
#include <set>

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
// Cutting takes minutes, so the scripts of a run's further wrong layers load the whole model.
constexpr size_t kMostLayersToCutOut = 3;
constexpr double kLeastCosineOfALossyCopy = 0.99;

ErrorCurve curve_of(const ExaminedRun& watched, bool of_gradients) {
  ErrorCurve curve{title_of(watched.run) + (of_gradients ? ", backward" : ""),
                   budgets_allowed_in(precision_of(*watched.run.mode))};
  for (const auto& [value, verdict, budgets, overflows, has_nan, broken_limit] : watched.values) {
    if (value.is_gradient != of_gradients || value.where.empty()) continue;
    auto layer = std::ranges::find(curve.layers, value.where, &LayerError::where);
    if (layer == curve.layers.end()) layer = curve.layers.insert(layer, {value.where});
    // A NaN or a wrong shape has no size, and must still lie above the limit.
    const double least = is_failure(verdict) && budgets <= curve.allowed ? 1e6 : 0;
    layer->budgets = std::max({layer->budgets, budgets, least});
  }
  return curve;
}

bool has_verdict(const JudgedValue& judged) {
  return !std::holds_alternative<Inconclusive>(judged.verdict);
}

bool has_judged_an_output(const ExaminedRun& run, size_t call = 0) {
  return std::ranges::any_of(run.values, [&](const JudgedValue& each) {
    return each.value.is_output && each.value.call == call && has_verdict(each);
  });
}

// A watched run copies its outputs from the last value that it watches, so they show no more.
bool has_judged_the_last_layer(const ExaminedRun& watched) {
  const auto last = std::find_if(
      watched.values.rbegin(), watched.values.rend(),
      [](const JudgedValue& each) { return each.value.is_tap && !each.value.is_gradient; });
  return last != watched.values.rend() && has_verdict(*last) && has_judged_an_output(watched);
}

// Empty unless the first call gives a value that is all NaN.
std::string complaint_of_nan(const ExaminedRun& run) {
  for (const JudgedValue& each : run.values) {
    const auto* open = std::get_if<Inconclusive>(&each.verdict);
    if (open != nullptr && open->reason == kOnlyNaN && !each.value.is_gradient &&
        each.value.is_of_the_first_call())
      return each.value.name + " is all NaN on both sides. Check the model's weights and inputs";
  }
  return "";
}

// For outputs of which none has a verdict.
std::string why_unjudged(const ExaminedRun& run, size_t call = 0) {
  for (const JudgedValue& each : run.values) {
    const auto* open = std::get_if<Inconclusive>(&each.verdict);
    if (open != nullptr && each.value.is_output && each.value.call == call)
      return fmt::format("a wrong {} would pass ({})", each.value.name, open->reason);
  }
  return "it returns no tensor";
}

// Each has been given the tested side's inputs, so its error is its own.
std::vector<ModelValue> layers_by_added_error(const ExaminedRun& watched) {
  std::vector<ModelValue> layers;
  for (const JudgedValue& each : watched.values) {
    if (each.value.figures.relative_error > 0) layers.push_back(each.value);
  }
  std::ranges::stable_sort(layers, {},
                           [](const ModelValue& each) { return -each.figures.relative_error; });
  std::set<std::string> seen;
  std::erase_if(layers, [&](const ModelValue& each) { return !seen.insert(each.where).second; });
  return layers;
}

bool is_a_level(const AsIsMode& mode) { return mode.kind == "onnx" || mode.kind == "level"; }

// "all" is also the name of ONNX Runtime's highest level, which it means beside other words.
bool chooses(const std::string& word, bool is_alone, const AsIsMode& mode) {
  if (mode.kind == "device") return false;
  return word == mode.name || (word == "all" && is_alone) ||
         (is_a_level(mode) && (word == "onnx" || word == "onnx-" + mode.name));
}

using Modes = std::vector<const AsIsMode*>;

bool compiles(const AsIsMode* mode) { return mode->kind == "compile"; }

// Compiling takes as long as all the other modes together, so a spare job takes those.
std::vector<Modes> shares_of(const ModelFile& file, const AsIsOptions& options) {
  std::vector<Modes> shares(1);
  for (const AsIsMode* mode : modes_chosen(file, options)) {
    if (std::ranges::any_of(shares.back(), compiles) && options.jobs > options.files.size() &&
        options.device.empty())
      shares.emplace_back();
    shares.back().push_back(mode);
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
    library_ = describe_for_compilers(
                   *worker_, file_.path.extension() == ".xml" ? "numpy" : file_.framework->name)
                   .set_up.library;
    ledger_.workspace().add_version({library_.name, library_.version});
    facts_ = model_.open(modules, end_);
    tally_ = {file_.name(), facts_.library,     file_.trusted(),
              facts_.sizes, facts_.is_training, facts_.has_inputs};
    for (const AsIsMode* mode : modes_) review_in(*mode);
    if (file_.tested) compare_the_pair();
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
    const ModelRun run{.mode = &mode,
                       .compiler = options_.compiler,
                       .device = is_on_device ? options_.device : "",
                       .limits = options_.limits};
    ModeTally& tally = tally_.modes.emplace_back(ModeTally{mode.name, title_of(run)});
    std::vector<std::string> missing = mode.needs;
    std::erase_if(missing, [&](const std::string& package) {
      return std::ranges::count(facts_.installed, package) > 0;
    });
    if (missing.empty()) {
      events_.emit(ApiStarted{fmt::format("{} in {}", tally_.name, tally.title)});
      tally.is_put_in_eval = facts_.is_training && run.is_for_inference();
      tally.is_without_dropout =
          facts_.random_layers > 0 && !tally.is_put_in_eval && !run.shares_draws();
      compare_in(run);
    } else {
      tally.is_required = !options_.modes.empty();
      tally.gaps.push_back(fmt::format("it needs `pip install {}`", fmt::join(missing, " ")));
    }
    tally.seconds = clock.seconds();
  }

  // One wrong layer spoils every later run of the whole model, so the first wrong result ends it.
  void compare_in(const ModelRun& run) {
    is_spoiled_ = false;
    ModeTally& tally = tally_.modes.back();
    ModelRun repeated = run;
    repeated.calls = facts_.calls_problem.empty() ? kCallsOfAModel : 1;
    const Stopwatch clock;
    const ExaminedRun whole = examined(repeated, "");
    const bool is_too_slow =
        run.mode->kind == "half" &&
        clock.seconds() > kSecondsOfASlowRun * static_cast<double>(repeated.calls);
    if (!whole.problem.empty()) return;
    keep_figures(whole);
    ModelRun training = run;
    training.has_backward = run.mode->has_backward && facts_.has_gradients;
    ExaminedRun watched =
        examined(training.watching_from(0), training.has_backward ? "backward" : "layer by layer");
    if (!watched.problem.empty() && training.has_backward)
      watched = examined(run.watching_from(0), "layer by layer");
    report(wrong_layers_in(watched));
    follow_up(whole, watched);
    if (const std::string cause = why_worthless(whole, watched); !tally.differs && !cause.empty()) {
      tally = {.name = tally.name, .title = tally.title, .gaps = {cause}};
      return;
    }
    count_calls(whole);
    count_layers(watched);
    compare_other_sizes(run, watched, is_too_slow);
    // Only a compiler fuses the backward pass.
    if (training.has_backward && run.mode->kind == "compile" && !tally.differs)
      follow_up(examined(training, "the whole backward pass"), watched);
    if (options_.steps > 0 && can_train(run.mode) && !tally.differs) compare_training(training);
  }

  void compare_training(ModelRun run) {
    ModeTally& tally = tally_.modes.back();
    if (!run.has_backward) {
      tally.gaps.emplace_back("training: it has no gradients");
      return;
    }
    run.trains = true;
    run.calls = options_.steps;
    const ExaminedRun trained = examined(run, "training");
    if (!trained.failures().empty()) return report({{run, trained.failures().front()}});
    while (tally.steps < run.calls && has_judged_an_output(trained, tally.steps)) ++tally.steps;
    if (trained.problem.empty() && tally.steps < run.calls)
      tally.gaps.push_back("training: " + why_unjudged(trained, tally.steps));
  }

  // Inner values are matched by a guess, so the outputs decide, and the layers only say where.
  void compare_the_pair() {
    const Stopwatch clock;
    const AsIsMode mode{"compare", std::string(kPairKind), file_.tested->name()};
    ModelRun run{.mode = &mode, .limits = options_.limits, .is_lossy = facts_.is_lossy};
    if (run.is_lossy && run.limits == Limits()) run.limits.cosine = kLeastCosineOfALossyCopy;
    ModeTally& tally = tally_.modes.emplace_back(
        ModeTally{.name = mode.name, .title = mode.title, .is_lossy = run.is_lossy});
    const ExaminedRun whole = examined(run, "");
    if (!whole.problem.empty()) return;
    keep_figures(whole);
    const ExaminedRun watched = examined(run.watching_from(0), "layer by layer");
    const std::vector<ModelValue> ranking = layers_by_added_error(watched);
    if (const std::vector<JudgedValue> failed = whole.failures(); !failed.empty()) {
      WrongLayer wrong{run, failed.front()};
      const std::vector<ModelValue> layers = run.is_lossy || watched.failures().empty()
                                                 ? ranking
                                                 : std::vector{watched.failures().front().value};
      if (!layers.empty())
        std::tie(wrong.judged.value.where, wrong.judged.value.layer) =
            std::tie(layers.front().where, layers.front().layer);
      report({wrong});
    } else if (!has_judged_an_output(whole) || !complaint_of_nan(whole).empty()) {
      tally = {.name = tally.name, .title = tally.title, .gaps = {why_worthless(whole, {run, {}})}};
      return;
    }
    tally.sizes = tally.calls = 1;
    count_layers(watched);
    if (run.is_lossy) {
      tally.ranking = ranking;
      tally.curves.clear();
    }
    if (!facts_.unmatched_outputs.empty())
      tally.gaps.push_back(printable(
          fmt::format("the tested model lacks {}", fmt::join(facts_.unmatched_outputs, ", ")),
          300));
    tally.seconds = clock.seconds();
  }

  void keep_figures(const ExaminedRun& whole) {
    ModeTally& tally = tally_.modes.back();
    tally.limits = whole.run.limits;
    for (const JudgedValue& each : whole.values) {
      if (each.value.call == 0 && each.value.figures.elements > 0)
        tally.outputs.push_back(each.value);
    }
  }

  // Empty if the agreement of these runs is evidence.
  static std::string why_worthless(const ExaminedRun& whole, const ExaminedRun& watched) {
    for (const ExaminedRun* run : {&watched, &whole}) {
      if (std::string complaint = complaint_of_nan(*run); !complaint.empty()) return complaint;
    }
    if (has_judged_an_output(whole) || has_judged_the_last_layer(watched)) return "";
    return why_unjudged(whole) +
           ". Give the model inputs like its real ones, or leave this mode out";
  }

  void count_calls(const ExaminedRun& whole) {
    ModeTally& tally = tally_.modes.back();
    tally.sizes = tally.calls = 1;
    while (tally.calls < whole.run.calls && has_judged_an_output(whole, tally.calls)) ++tally.calls;
    if (!has_judged_an_output(whole))
      tally.gaps.push_back("the layers together: " + why_unjudged(whole));
    if (tally.calls < kCallsOfAModel)
      tally.gaps.push_back("later calls: " + (whole.run.calls == 1
                                                  ? facts_.calls_problem
                                                  : why_unjudged(whole, tally.calls)));
    std::set<std::string> states;
    for (const JudgedValue& each : whole.values) {
      if (each.value.is_state && has_verdict(each)) states.insert(each.value.name);
    }
    tally.states = states.size();
  }

  void count_layers(const ExaminedRun& watched) {
    ModeTally& tally = tally_.modes.back();
    std::map<std::string, bool> is_judged;  // by layer
    for (const JudgedValue& each : watched.values) {
      if (each.value.is_gradient) {
        tally.has_backward = tally.has_backward || has_verdict(each);
      } else if (!each.value.where.empty() && (each.value.is_tap || each.value.is_output)) {
        is_judged.emplace(each.value.where, has_verdict(each));
      }
    }
    tally.layers = static_cast<size_t>(std::ranges::count(std::views::values(is_judged), true));
    for (const bool of_gradients : {false, true}) {
      if (ErrorCurve curve = curve_of(watched, of_gradients); !curve.layers.empty())
        tally.curves.push_back(std::move(curve));
    }
  }

  void compare_other_sizes(ModelRun run, const ExaminedRun& watched, bool is_too_slow) {
    ModeTally& tally = tally_.modes.back();
    for (run.size = 1; run.size < facts_.sizes.size() && !is_spoiled_; ++run.size) {
      if (is_too_slow) {
        tally.gaps.emplace_back("other sizes: this machine is too slow in that precision");
        ++tally_.inconclusive[kOutOfTime];
        return;
      }
      const ExaminedRun resized = examined(run, "other sizes");
      if (!resized.problem.empty()) return;
      follow_up(resized, watched);
      if (!has_judged_an_output(resized)) {
        tally.gaps.push_back("other sizes: " + why_unjudged(resized));
        return;
      }
      ++tally.sizes;
    }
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
      tally.has_nan = tally.has_nan || judged.has_nan;
    }
    if (result.problem.empty()) return result;
    tally.gaps.push_back(what.empty() ? result.problem
                                      : fmt::format("{}: {}", what, result.problem));
    tally.is_in_doubt = tally.is_in_doubt || result.is_in_doubt;
    ++tally_.inconclusive[kModeDoesNotRun];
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
    is_spoiled_ = tally_.modes.back().differs = true;
    take(finding, [&](const Finding& seen) { return confirmed(seen, *worker_, grace()); });
  }

  void follow_up(const ExaminedRun& whole, const ExaminedRun& watched) {
    if (is_spoiled_ || whole.failures().empty()) return;
    if (const JudgedValue first = whole.failures().front();
        !first.value.is_of_the_first_call() || !first.broken_limit.empty())
      return report({{whole.run, first}});
    const ModelRun run = whole.run.watching_from(0);
    const bool is_same = run.size == 0 && run.has_backward == watched.run.has_backward;
    report(wrong_layers_behind(whole, is_same ? watched : examine_layers(model_, run, grace()),
                               model_, grace()));
  }

  void report(const std::vector<WrongLayer>& layers) {
    for (size_t index = 0; index < layers.size(); ++index) {
      const WrongLayer& wrong = layers[index];
      tally_.modes.back().differs = true;
      is_spoiled_ = is_spoiled_ || !wrong.judged.value.is_gradient;
      take(finding_of(wrong, context()), [&](const Finding& seen) {
        return index < kMostLayersToCutOut ? triage_layer(wrong, context(), grace())
                                           : confirmed(seen, *worker_, grace());
      });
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
  bool is_spoiled_ = false;  // the current mode has a wrong result, and not only a wrong gradient
};

}  // namespace

std::vector<const AsIsMode*> modes_chosen(const ModelFile& file, const AsIsOptions& options) {
  if (file.tested) return {};
  const std::vector<AsIsMode>& all = file.framework->as_is_modes;
  const bool is_alone = options.modes.size() == 1;
  for (const std::string& word : options.modes) {
    if (std::ranges::any_of(all,
                            [&](const AsIsMode& mode) { return chooses(word, is_alone, mode); }))
      continue;
    std::vector<std::string> names;
    for (const AsIsMode& mode : all) {
      if (mode.kind != "device") names.push_back(mode.name == "all" ? "onnx-all" : mode.name);
    }
    throw UserError(
        fmt::format("--modes: {} has no mode '{}' with --as-is. Choose among {}, onnx, all.",
                    file.name(), printable(word, 40), fmt::join(names, ", ")));
  }
  Modes modes;
  for (const AsIsMode& mode : all) {
    const auto is_chosen_by = [&](const std::string& word) {
      return chooses(word, is_alone, mode);
    };
    if (mode.kind == "device"
            ? !options.device.empty()
            : options.modes.empty() || std::ranges::any_of(options.modes, is_chosen_by))
      modes.push_back(&mode);
  }
  return modes;
}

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
