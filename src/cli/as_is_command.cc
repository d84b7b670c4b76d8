// `tensorhound models --as-is` and `tensorhound compare`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <span>

#include "campaign/models/as_is.h"
#include "campaign/programs/compilers.h"
#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/figures.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "oracle/layer_judge.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using models::AsIsTally;
using models::ModeTally;
using nlohmann::ordered_json;

models::AsIsOptions as_is_options_from(const Settings& settings) {
  const ChosenCompiler compiler = choose_compiler(settings.compiler, {});
  if (compiler.library != &manifests().front() || compiler.compiler->is_converter)
    throw UserError(
        fmt::format("--compiler: {} is no back end of torch.compile. Choose other runtimes with "
                    "--modes, or convert the model and run `tensorhound compare`.",
                    compiler.backend));
  models::AsIsOptions options{
      {},
      settings.modes,
      compiler.backend,
      settings.device == "cpu" ? "" : settings.device,
      settings.inputs_file.empty() ? "" : std::filesystem::absolute(settings.inputs_file),
      worker_options_from(settings),
      jobs_from(settings),
      settings.time ? std::optional(parse_duration(*settings.time)) : std::nullopt,
      settings.limits,
      settings.steps};
  if (!options.inputs.empty() && !std::filesystem::is_regular_file(options.inputs))
    throw UserError(fmt::format("--inputs: there is no file {}. Check the path.",
                                printable(options.inputs, 300)));
  return options;
}

bool agrees(const ModeTally& mode) {
  return !mode.differs && !mode.is_in_doubt && mode.verdicts > 0;
}

std::string_view result_of(const ModeTally& mode) {
  return mode.differs ? "differs" : agrees(mode) ? "agrees" : "not compared";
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

template <typename Predicate>
std::string titles_where(std::span<const ModeTally> modes, const Predicate& holds) {
  std::vector<std::string> titles;
  for (const ModeTally& mode : modes) {
    if (std::invoke(holds, mode)) titles.push_back(mode.title);
  }
  if (titles.size() < 2) return titles.empty() ? "" : titles.front();
  return fmt::format("{} and {}", fmt::join(std::span(titles).first(titles.size() - 1), ", "),
                     titles.back());
}

// "3 sizes", or "1 to 3 sizes" where the modes differ in it.
std::string range_of(std::span<const ModeTally> modes, size_t ModeTally::* count,
                     std::string_view noun) {
  const auto [least, most] = std::ranges::minmax_element(modes, {}, count);
  const std::string text = counted((*most).*count, noun);
  return (*least).*count == (*most).*count ? text : fmt::format("{} to {}", (*least).*count, text);
}

// A further sentence, which names the modes unless it holds of them all.
template <typename Predicate>
std::string remark(std::span<const ModeTally> modes, const Predicate& holds,
                   std::string_view text) {
  if (std::ranges::none_of(modes, holds)) return "";
  return std::ranges::all_of(modes, holds)
             ? fmt::format(" {}.", text)
             : fmt::format(" {} in {}.", text, titles_where(modes, holds));
}

std::string what_was_compared(const AsIsTally& tally, std::span<const ModeTally> modes) {
  uint64_t verdicts = 0;
  for (const ModeTally& mode : modes) verdicts += static_cast<uint64_t>(mode.verdicts);
  const bool has_new_values =
      tally.has_inputs && std::ranges::max(modes, {}, &ModeTally::calls).calls > 1;
  std::string text = fmt::format(
      "tensorhound compared {} of {}, on inputs of {}, and over {}{}.", counted(verdicts, "value"),
      range_of(modes, &ModeTally::layers, "layer"), range_of(modes, &ModeTally::sizes, "size"),
      range_of(modes, &ModeTally::calls, "call"), has_new_values ? " with new values" : "");
  text += remark(modes, &ModeTally::has_backward, "Gradients were compared");
  text += remark(
      modes, [](const ModeTally& mode) { return mode.states > 0; },
      "The state that a call changes was compared");
  text += remark(
      modes, [](const ModeTally& mode) { return mode.steps > 0; },
      fmt::format("The loss, the gradients, the optimiser's state and memory were compared over {} "
                  "of training",
                  counted(std::ranges::max(modes, {}, &ModeTally::steps).steps, "step")));
  text += remark(modes, &ModeTally::is_put_in_eval, "For its export, the model was in eval()");
  text += remark(modes, &ModeTally::is_without_dropout, "Dropout was off");
  text += remark(modes, &ModeTally::has_nan, "Some elements were NaN on both sides");
  uint64_t rough = 0;
  for (const auto& [reason, count] : tally.inconclusive)
    rough += reason == kIllConditioned || reason == kCanarySurvives ? count : 0;
  if (rough == 0) return text;
  return text + fmt::format(" Rounding leaves too few digits to judge in {}.",
                            counted(rough, "more value"));
}

std::string sentence_for_a_pair(const AsIsTally& tally) {
  const ModeTally& mode = tally.modes.front();
  const std::string start = fmt::format("With {}, {} ", tally.library, mode.title);
  if (!mode.differs && !agrees(mode))
    return start + "could not be compared with " + tally.trusted + ".";
  const char* relation =
      mode.is_lossy
          ? (mode.differs ? "is not within the limits of {}" : "is within the limits of {}")
      : mode.differs
          ? (mode.limits == Limits() ? "differs from {} by more than rounding"
                                     : "differs from {} by more than rounding or the limits allow")
          : "differs from {} only by rounding";
  return fmt::format("{}{}: tensorhound compared {} and {}, on one set of inputs.", start,
                     fmt::format(fmt::runtime(relation), tally.trusted),
                     counted(mode.outputs.size(), "output"), counted(mode.layers, "layer"));
}

std::string sentence_for(const AsIsTally& tally) {
  if (tally.modes.size() == 1 && tally.modes.front().name == "compare")
    return sentence_for_a_pair(tally);
  const bool has_trained =
      tally.is_training && !std::ranges::all_of(tally.modes, &ModeTally::is_put_in_eval);
  std::string text =
      fmt::format("With {}, {}{} ", tally.library, tally.name, has_trained ? " in train()" : "");
  if (const std::string differing = titles_where(tally.modes, &ModeTally::differs);
      !differing.empty())
    return text + fmt::format("differs from {} by more than rounding{} in {}.", tally.trusted,
                              std::ranges::all_of(
                                  tally.modes,
                                  [](const ModeTally& mode) { return mode.limits == Limits(); })
                                  ? ""
                                  : " or the limits allow",
                              differing);
  std::vector<ModeTally> agreeing;
  std::ranges::copy_if(tally.modes, std::back_inserter(agreeing), agrees);
  if (agreeing.empty()) return text + "could not be compared in any mode.";
  text += fmt::format("differs from {} only by rounding in {}: {}", tally.trusted,
                      titles_where(agreeing, agrees), what_was_compared(tally, agreeing));
  std::vector<std::string> partial;
  for (const ModeTally& mode : tally.modes) {
    if (!mode.gaps.empty()) partial.push_back(mode.title + (agrees(mode) ? " in part" : ""));
  }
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
                     {"calls", mode.calls},
                     {"steps", mode.steps},
                     {"states", mode.states},
                     {"backward", mode.has_backward},
                     {"gaps", mode.gaps},
                     {"seconds", mode.seconds},
                     {"layers", layers},
                     {"outputs", figures_to_json(mode.outputs)},
                     {"ranking", figures_to_json(mode.ranking)}});
  }
  return {{"name", tally.name},
          {"library", tally.library},
          {"sentence", sentence_for(tally)},
          {"sizes", tally.sizes},
          {"seconds", tally.seconds},
          {"inconclusive", tally.inconclusive},
          {"training", tally.is_training},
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
  print_figures(tally.modes);
  fmt::print("\n{}\n\n", sentence_for(tally));
}

// With what earlier runs have stored of other modes.
ModelReview review_of(const AsIsTally& tally, const Workspace& workspace) {
  const std::vector<ModelReview> stored = workspace.reviews();
  const auto earlier = std::ranges::find(stored, tally.name, &ModelReview::model);
  ModelReview review = earlier != stored.end() ? *earlier : ModelReview{tally.name};
  review.sentence = sentence_for(tally);
  for (const ModeTally& mode : tally.modes) {
    std::erase_if(review.modes, [&](const ReviewedMode& each) { return each.title == mode.title; });
    std::erase_if(review.curves, [&](const ErrorCurve& each) {
      return each.title == mode.title || each.title == mode.title + ", backward";
    });
    review.modes.push_back({mode.title, std::string(result_of(mode)), tally.library});
    std::ranges::copy(mode.curves, std::back_inserter(review.curves));
  }
  return review;
}

// Stores what the report shows, and notes what is left untested.
ApiTotal store_review(const AsIsTally& tally, Workspace& workspace, std::vector<Gap>& gaps) {
  ApiTotal total{.api = tally.name, .seconds = tally.seconds, .inconclusive = tally.inconclusive};
  for (const ModeTally& mode : tally.modes) {
    total.valid_calls = total.calls += static_cast<int64_t>(mode.sizes);
    total.verdicts += mode.verdicts;
    if (mode.gaps.empty()) continue;
    // A baseline that accepts the lack of a part must not accept the lack of it all.
    const bool is_partial = mode.verdicts > 0 && !mode.is_in_doubt;
    gaps.push_back(
        {tally.name + " in " + mode.title, is_partial ? "full comparison" : "comparison",
         fmt::to_string(fmt::join(mode.gaps, "; ")),
         is_partial || !mode.is_required || (mode.differs && !mode.is_in_doubt) ? "" : kAlways});
  }
  if (total.verdicts == 0) total.untested = "it could not be compared in any mode";
  workspace.save_review(review_of(tally, workspace));
  return total;
}

ExitStatus run_reviews(const models::AsIsOptions& options, const Settings& settings) {
  const Stopwatch clock;
  const Baseline baseline = baseline_from(settings);
  Workspace workspace(settings.workspace);
  begin_run(settings, workspace);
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

}  // namespace

ExitStatus as_is_command(const Settings& settings) {
  if (settings.subjects.empty())
    throw UserError("--as-is needs a model of your own. Name an .onnx file, or file.py:factory.");
  models::AsIsOptions options = as_is_options_from(settings);
  for (const std::string& subject : settings.subjects) {
    const ModelFile& file = options.files.emplace_back(ModelFile::named(subject));
    const auto modes = models::modes_chosen(file, options);  // before any work is done
    if (!options.inputs.empty() && !file.factory.empty())
      throw UserError("--inputs is for .onnx files. A factory returns its inputs after its model.");
    if (options.steps > 0 &&
        (file.factory.empty() || std::ranges::none_of(modes, models::can_train)))
      throw UserError(
          "--steps needs a PyTorch model, in the mode compiled or on a --device. Name "
          "file.py:factory and that mode, or leave --steps out.");
  }
  return run_reviews(options, settings);
}

ExitStatus compare_command(const Settings& settings) {
  models::AsIsOptions options = as_is_options_from(settings);
  options.files = {ModelFile::pair(settings.subjects.at(0), settings.subjects.at(1))};
  return run_reviews(options, settings);
}

}  // namespace tensorhound
