#include "classify/model.h"

#include <xgboost/c_api.h>
#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>
#include <stdexcept>
#include <string>

namespace tensorhound {
namespace {

using nlohmann::json;
using Settings = std::vector<std::pair<const char*, std::string>>;

constexpr int kBoostingRounds = 50;
constexpr size_t kHiddenUnits = 32;
constexpr size_t kBatchRows = 64;
constexpr int kNetworkSteps = 1500;

void check(int status) {
  if (status != 0) throw std::runtime_error(std::string("XGBoost: ") + XGBGetLastError());
}

std::vector<Model::Node> nodes_of(const json& tree) {
  std::vector<Model::Node> nodes;
  const json& below = tree.at("left_children");
  nodes.reserve(below.size());
  for (size_t index = 0; index < below.size(); ++index) {
    const bool is_leaf = below[index] < 0;
    nodes.push_back({is_leaf ? 0 : tree.at("split_indices")[index].get<uint32_t>(),
                     tree.at("split_conditions")[index], is_leaf ? 0 : below[index].get<uint32_t>(),
                     is_leaf ? 0 : tree.at("right_children")[index].get<uint32_t>()});
  }
  return nodes;
}

json model_of(BoosterHandle booster) {
  bst_ulong length = 0;
  const char* text = nullptr;
#if XGBOOST_BEFORE_1_6
  check(XGBoosterSerializeToBuffer(booster, &length, &text));
  return json::parse(text, text + length).at("Model");
#else
  check(XGBoosterSaveModelToBuffer(booster, R"({"format": "json"})", &length, &text));
  return json::parse(text, text + length);
#endif
}

std::vector<std::vector<Model::Node>> grow_trees(const Table& table, Settings settings, int rounds,
                                                 uint64_t seed) {
  DMatrixHandle matrix = nullptr;
  check(XGDMatrixCreateFromMat_omp(table.values.data(), table.labels.size(), table.columns, NAN,
                                   &matrix, 1));
  const std::unique_ptr<void, int (*)(void*)> own_matrix(matrix, XGDMatrixFree);
  check(XGDMatrixSetFloatInfo(matrix, "label", table.labels.data(), table.labels.size()));
  BoosterHandle booster = nullptr;
  check(XGBoosterCreate(&matrix, 1, &booster));
  const std::unique_ptr<void, int (*)(void*)> own_booster(booster, XGBoosterFree);
  settings.insert(settings.end(), {{"nthread", "1"},
                                   {"verbosity", "0"},
                                   {"tree_method", "hist"},
                                   {"max_bin", "32"},
                                   {"base_score", "0.5"},
                                   {"seed", std::to_string(seed >> 33)}});
  for (const auto& [name, value] : settings) check(XGBoosterSetParam(booster, name, value.c_str()));
  for (int round = 0; round < rounds; ++round)
    check(XGBoosterUpdateOneIter(booster, round, matrix));

  const json saved = model_of(booster);
  std::vector<std::vector<Model::Node>> trees;
  std::ranges::transform(saved.at("learner").at("gradient_booster").at("model").at("trees"),
                         std::back_inserter(trees), nodes_of);
  return trees;
}

// Sizes and scalars span many orders of magnitude.
float squashed(float value) {
  return value >= 0 && value <= 1
             ? value
             : std::copysign(std::log2(1 + std::min(std::abs(value), 16.F)), value) / 2;
}

double logistic(double margin) { return 1 / (1 + std::exp(-margin)); }

Network fit_network(const Table& table, uint64_t seed) {
  Random random(seed);
  Network network({table.columns, kHiddenUnits, 1}, random);
  std::vector<float> all = table.values;
  std::ranges::transform(all, all.begin(), squashed);
  std::vector<float> inputs(kBatchRows * table.columns);
  std::array<float, kBatchRows> labels{};
  for (int step = 0; step < kNetworkSteps; ++step) {
    for (size_t place = 0; place < kBatchRows; ++place) {
      const size_t row = random.below(table.labels.size());
      std::copy_n(&all[row * table.columns], table.columns, &inputs[place * table.columns]);
      labels[place] = table.labels[row];
    }
    const auto cross_entropy = [&](std::span<const float> margins, std::span<float> slopes) {
      for (size_t place = 0; place < kBatchRows; ++place)
        slopes[place] = static_cast<float>(logistic(margins[place])) - labels[place];
    };
    network.train(inputs, cross_entropy, 0.02F * (1 - (static_cast<float>(step) / kNetworkSteps)));
  }
  return network;
}

}  // namespace

double Model::probability(std::span<const float> row) const {
  if (network) {
    std::vector<float> inputs(row.size());
    std::ranges::transform(row, inputs.begin(), squashed);
    return logistic(network->forward(inputs).front());
  }
  double sum = 0;
  for (const std::vector<Node>& tree : trees) {
    const Node* node = tree.data();
    while (node->below != 0)
      node = &tree[row[node->column] < node->value ? node->below : node->above];
    sum += node->value;
  }
  return kind == ModelKind::kBoosted ? logistic(sum) : std::clamp(0.5 + sum, 0.0, 1.0);
}

std::vector<size_t> Model::drop_unread_columns(size_t columns) {
  std::vector<size_t> kept(network ? columns : 0);
  std::iota(kept.begin(), kept.end(), 0);
  for (Node& node : trees | std::views::join) {
    if (node.below == 0) continue;
    const auto place = static_cast<size_t>(std::ranges::find(kept, node.column) - kept.begin());
    if (place == kept.size()) kept.push_back(node.column);
    node.column = static_cast<uint32_t>(place);
  }
  return kept;
}

Model fit_model(ModelKind kind, const Table& table, uint64_t seed) {
  const auto valid = static_cast<size_t>(std::ranges::count(table.labels, 1));
  if (valid == 0 || valid == table.labels.size() || table.columns == 0)
    return {.trees = {{{0, 2 * valid > table.labels.size() ? 0.5F : -0.5F, 0, 0}}}};
  switch (kind) {
    case ModelKind::kNetwork: return {kind, {}, fit_network(table, seed)};
    case ModelKind::kBoosted:
      return {kind, grow_trees(table,
                               {{"objective", "binary:logistic"},
                                {"max_depth", "8"},
                                {"eta", "0.4"},
                                {"min_child_weight", "0.2"}},
                               kBoostingRounds, seed)};
    default:
      return {kind, grow_trees(table,
                               {{"objective", "reg:squarederror"},
                                {"num_parallel_tree", "12"},
                                {"max_depth", "16"},
                                {"eta", "1"},
                                {"lambda", "0"},
                                {"subsample", "0.7"},
                                {"colsample_bynode", "0.5"}},
                               1, seed)};
  }
}

json model_to_json(const Model& model) {
  json stored = {{"kind", kModelNames[static_cast<size_t>(model.kind)]}};
  if (model.network)
    stored.update({{"widths", model.network->widths()}, {"weights", model.network->weights()}});
  for (const std::vector<Model::Node>& tree : model.trees) {
    json& nodes = stored["trees"].emplace_back();
    for (const auto& [column, value, below, above] : tree)
      nodes.push_back({column, value, below, above});
  }
  return stored;
}

Model model_from_json(const json& stored, size_t columns) {
  const auto* name = std::ranges::find(kModelNames, stored.at("kind").get<std::string>());
  if (name == kModelNames.end()) throw std::invalid_argument("an unknown kind of model");
  Model model{static_cast<ModelKind>(name - kModelNames.begin())};
  if (model.kind == ModelKind::kNetwork) {
    const auto widths = stored.at("widths").get<std::vector<size_t>>();
    model.network.emplace(widths, stored.at("weights").get<std::vector<float>>());
    if (widths.front() != columns || widths.back() != 1)
      throw std::invalid_argument("a network of other widths");
    return model;
  }
  for (const json& nodes : stored.at("trees")) {
    std::vector<Model::Node>& tree = model.trees.emplace_back();
    for (const json& each : nodes) {
      const Model::Node node =
          tree.emplace_back(Model::Node{each.at(0), each.at(1), each.at(2), each.at(3)});
      if (node.below != 0 &&
          (node.column >= columns || std::min(node.below, node.above) < tree.size() ||
           std::max(node.below, node.above) >= nodes.size()))
        throw std::invalid_argument("a broken tree");
    }
    if (tree.empty()) throw std::invalid_argument("an empty tree");
  }
  return model;
}

}  // namespace tensorhound
