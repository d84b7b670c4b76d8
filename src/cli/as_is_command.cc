// `tensorhound models --as-is`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "campaign/models/as_is.h"
#include "campaign/programs/compilers.h"
#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using models::AsIsTally;
using models::ModeTally;
using nlohmann::ordered_json;

void check_as_is_modes(const ModelFile& file, const std::vector<std::string>& chosen) {
  std::vector<std::string> names;
  for (const AsIsMode& mode : file.framework->as_is_modes) {
    if (mode.kind != "device") names.push_back(mode.name);
  }
  for (const std::string& name : chosen) {
    if (std::ranges::count(names, name) == 0)
      throw UserError(fmt::format("--modes: {} has no mode '{}' with --as-is. Choose among {}.",
                                  file.name(), printable(name, 40), fmt::join(names, ", ")));
  }
}

models::AsIsOptions as_is_options_from(const Settings& settings) {
  if (settings.subjects.empty())
    throw UserError("--as-is needs a model of your own. Name an .onnx file, or file.py:factory.");
  const ChosenCompiler compiler = choose_compiler(settings.compiler, {});
  if (compiler.library != &manifests().front())
    throw UserError(fmt::format(
        "--compiler: {} is no back end of torch.compile. Choose other runtimes with --modes.",
        compiler.backend));
  models::AsIsOptions options{
      {},
      settings.modes,
      compiler.backend,
      settings.device == "cpu" ? "" : settings.device,
      settings.inputs_file.empty() ? "" : std::filesystem::absolute(settings.inputs_file),
      worker_options_from(settings),
      jobs_from(settings),
      settings.time ? std::optional(parse_duration(*settings.time)) : std::nullopt};
  for (const std::string& subject : settings.subjects) {
    const ModelFile& file = options.files.emplace_back(ModelFile::named(subject));
    check_as_is_modes(file, settings.modes);
    if (!options.inputs.empty() && !file.factory.empty())
      throw UserError("--inputs is for .onnx files. A factory returns its inputs after its model.");
  }
  if (!options.inputs.empty() && !std::filesystem::is_regular_file(options.inputs))
    throw UserError(fmt::format("--inputs: there is no file {}. Check the path.",
                                printable(options.inputs, 300)));
  return options;
}

std::string_view result_of(const ModeTally& mode) {
  return mode.differs ? "differs" : mode.verdicts > 0 ? "agrees" : "not compared";
}

// With the most budgets that its mode allows.
std::pair<LayerError, double> worst_layer_of(const ModeTally& mode) {
  std::pair<LayerError, double> worst;
  for (const ErrorCurve& curve : mode.curves) {
    const LayerError layer = std::ranges::max(curve.layers, {}, &LayerError::budgets);
    if (layer.budgets >= worst.first.budgets) worst = {layer, curve.allowed};
  }
  return worst;
}

std::string titles_where(const AsIsTally& tally, std::string_view result) {
  std::vector<std::string> titles;
  for (const ModeTally& mode : tally.modes) {
    if (result_of(mode) == result) titles.push_back(mode.title);
  }
  if (titles.size() < 2) return titles.empty() ? "" : titles.front();
  return fmt::format("{} and {}", fmt::join(std::span(titles).first(titles.size() - 1), ", "),
                     titles.back());
}

std::string sentence_for(const AsIsTally& tally) {
  const std::string differing = titles_where(tally, "differs");
  const std::string agreeing = titles_where(tally, "agrees");
  std::string text = fmt::format("With {}, {} ", tally.library, tally.name);
  if (!differing.empty())
    return text +
           fmt::format("differs from {} by more than rounding in {}.", tally.trusted, differing);
  if (agreeing.empty()) return text + "could not be compared in any mode.";
  uint64_t verdicts = 0;
  size_t sizes = 0;
  size_t layers = 0;
  std::vector<std::string> partial;
  for (const ModeTally& mode : tally.modes) {
    verdicts += static_cast<uint64_t>(mode.verdicts);
    sizes = std::max(sizes, mode.sizes);
    for (const ErrorCurve& curve : mode.curves) layers = std::max(layers, curve.layers.size());
    if (!mode.gaps.empty()) partial.push_back(mode.title + (mode.verdicts > 0 ? " in part" : ""));
  }
  text += fmt::format(
      "differs from {} only by rounding in {}: tensorhound compared {} of {}{}, on inputs of {}.",
      tally.trusted, agreeing, counted(verdicts, "value"), counted(layers, "layer"),
      std::ranges::any_of(tally.modes, &ModeTally::has_backward) ? ", gradients included" : "",
      counted(sizes, "size"));
  if (const auto rough = tally.inconclusive.find("ill-conditioned");
      rough != tally.inconclusive.end())
    text += fmt::format(" Rounding leaves too few digits to judge in {} more.",
                        with_commas(rough->second));
  return partial.empty() ? text
                         : text + fmt::format(" Not compared: {}.", fmt::join(partial, "; "));
}

ordered_json as_is_to_json(const AsIsTally& tally) {
  ordered_json modes = ordered_json::array();
  for (const ModeTally& mode : tally.modes) {
    ordered_json layers = ordered_json::array();
    for (const ErrorCurve& curve : mode.curves) {
      for (const auto& [where, budgets] : curve.layers)
        layers.push_back(
            {{"where", where}, {"backward", &curve != &mode.curves.front()}, {"budgets", budgets}});
    }
    modes.push_back({{"name", mode.name},
                     {"result", result_of(mode)},
                     {"verdicts", mode.verdicts},
                     {"sizes", mode.sizes},
                     {"backward", mode.has_backward},
                     {"gaps", mode.gaps},
                     {"seconds", mode.seconds},
                     {"layers", layers}});
  }
  return {{"name", tally.name},   {"library", tally.library}, {"sentence", sentence_for(tally)},
          {"sizes", tally.sizes}, {"seconds", tally.seconds}, {"inconclusive", tally.inconclusive},
          {"modes", modes}};
}

void print_review(const AsIsTally& tally) {
  fmt::print("{:30}  {:12}  {:>6}  {}\n", "mode", "result", "values",
             "largest error of a layer, in budgets");
  for (const ModeTally& mode : tally.modes) {
    const auto [layer, allowed] = worst_layer_of(mode);
    fmt::print("{:30}  {:12}  {:>6}  {}\n", mode.title, result_of(mode), mode.verdicts,
               layer.budgets == 0 ? ""
                                  : fmt::format("{:.3g} of {:.0f} allowed, in {}", layer.budgets,
                                                allowed, layer.where));
    for (const std::string& gap : mode.gaps) fmt::print("  not compared: {}\n", gap);
  }
  fmt::print("\n{}\n\n", sentence_for(tally));
}

// Stores what the report shows, and notes what is left untested.
ApiTotal store_review(const AsIsTally& tally, Workspace& workspace, std::vector<Gap>& gaps) {
  ModelReview review{tally.name, sentence_for(tally)};
  ApiTotal total{.api = tally.name, .seconds = tally.seconds, .inconclusive = tally.inconclusive};
  for (const ModeTally& mode : tally.modes) {
    std::ranges::copy(mode.curves, std::back_inserter(review.curves));
    total.valid_calls = total.calls += static_cast<int64_t>(mode.sizes);
    total.verdicts += mode.verdicts;
    if (!mode.gaps.empty())
      gaps.push_back({tally.name + " in " + mode.title, "comparison",
                      fmt::to_string(fmt::join(mode.gaps, "; ")),
                      mode.verdicts > 0 ? "" : kAlways});
  }
  if (total.verdicts == 0) total.untested = "it could not be compared in any mode";
  workspace.save_review(review);
  return total;
}

}  // namespace

ExitStatus as_is_command(const Settings& settings) {
  const Stopwatch clock;
  const models::AsIsOptions options = as_is_options_from(settings);
  const Baseline baseline = baseline_from(settings);
  Workspace workspace(settings.workspace);
  Tally tally;
  EventStream events;
  events.subscribe([&](const Event& event) {
    const auto* started = std::get_if<ApiStarted>(&event);
    if (started == nullptr) tally.add(event);
    if (const std::string line = started != nullptr ? "comparing " + started->api : line_for(event);
        !line.empty())
      fmt::print(stderr, "{}\n", line);
  });
  const std::vector<AsIsTally> reviews = models::run_as_is(options, workspace, events);

  Results results = results_of(tally, {});
  std::vector<ApiTotal> totals;
  ordered_json document;
  for (const AsIsTally& review : reviews) {
    totals.push_back(store_review(review, workspace, results.gaps));
    document["models"].push_back(as_is_to_json(review));
    if (!settings.json) print_review(review);
  }
  workspace.add_progress(totals, clock.seconds(), 0);
  std::set<std::string> compared;
  for (const AsIsTally& review : reviews) {
    for (const ModeTally& mode : review.modes) compared.insert(review.name + " in " + mode.title);
  }
  workspace.replace_gaps([&](const std::string& target) { return compared.contains(target); },
                         results.gaps);
  weigh(results, baseline, settings);
  if (settings.json) {
    add_results(document, results, workspace);
    print_json(document);
  } else {
    print_findings(results.findings, workspace);
    print_findings(results.pending, workspace);
  }
  return conclude(results);
}

}  // namespace tensorhound
