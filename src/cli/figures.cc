#include "cli/figures.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kMostPrintedOutputs = 4;
constexpr size_t kMostPrintedLayers = 10;

}  // namespace

nlohmann::ordered_json figures_to_json(std::span<const ModelValue> values) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const ModelValue& value : values)
    list.push_back({{"name", value.name},
                    {"where", value.where},
                    {"largest_error", value.figures.largest_error},
                    {"relative_error", value.figures.relative_error},
                    {"cosine", value.figures.cosine},
                    {"top1", value.figures.top1}});
  return list;
}

void print_figures(std::span<const models::ModeTally> modes) {
  if (std::ranges::all_of(modes, [](const auto& mode) { return mode.outputs.empty(); })) return;
  fmt::print("\n{:30}  {:18}  {:>13}  {:>14}  {:>8}  {:>6}\n", "mode", "output", "largest error",
             "relative error", "cosine", "top-1");
  for (const models::ModeTally& mode : modes) {
    for (const ModelValue& output : mode.outputs | std::views::take(kMostPrintedOutputs)) {
      const Figures& figures = output.figures;
      fmt::print("{:30}  {:18}  {:13.3g}  {:14.3g}  {:8.6f}  {:5.1f}%\n", mode.title, output.name,
                 figures.largest_error, figures.relative_error, figures.cosine, 100 * figures.top1);
    }
    if (mode.outputs.size() > kMostPrintedOutputs)
      fmt::print("  --json has {}\n",
                 counted(mode.outputs.size() - kMostPrintedOutputs, "more output"));
    if (!mode.ranking.empty()) fmt::print("\nrelative error that a layer adds\n");
    for (const ModelValue& layer : mode.ranking | std::views::take(kMostPrintedLayers))
      fmt::print("{:10.3g}  {} ({})\n", layer.figures.relative_error, layer.where, layer.layer);
  }
}

}  // namespace tensorhound
