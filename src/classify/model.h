// The three kinds of model, over rows of numbers. A fitted one needs no library to run.
#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "support/network.h"

namespace tensorhound {

struct Table {
  size_t columns = 0;
  std::vector<float> values{};  // row by row
  std::vector<float> labels{};  // 1 for a valid call

  std::span<const float> row(size_t index) const {
    return std::span(values).subspan(index * columns, columns);
  }
};

enum class ModelKind : uint8_t { kBoosted, kForest, kNetwork };
inline constexpr std::array<std::string_view, 3> kModelNames = {"boosted trees", "forest",
                                                                "network"};

struct Model {
  // Children come after their parent. A leaf has none, and its output in `value`.
  struct Node {
    uint32_t column;
    float value;
    uint32_t below;
    uint32_t above;
  };

  ModelKind kind = ModelKind::kForest;
  std::vector<std::vector<Node>> trees{};
  std::optional<Network> network{};

  double probability(std::span<const float> row) const;
  // Renumbers the columns so that it reads all of them, and returns their old numbers.
  std::vector<size_t> drop_unread_columns(size_t columns);
};

Model fit_model(ModelKind kind, const Table& table, uint64_t seed);

nlohmann::json model_to_json(const Model& model);
// Throws std::exception where it is no model over so many columns.
Model model_from_json(const nlohmann::json& stored, size_t columns);

}  // namespace tensorhound
