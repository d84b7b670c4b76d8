// What the last run of `models --as-is` made of one model, for the report.
#pragma once

#include <string>
#include <vector>

namespace tensorhound {

struct LayerError {
  std::string where;
  double budgets = 0;
};

// Of one mode and direction, with the layers in the order in which they run.
struct ErrorCurve {
  std::string title;
  double allowed = 0;  // in budgets
  std::vector<LayerError> layers{};
};

struct ReviewedMode {
  std::string title;
  std::string result;
  std::string library;  // name and version
};

struct ModelReview {
  std::string model{};
  std::string sentence{};  // of the last run
  // These also hold the modes of earlier runs.
  std::vector<ErrorCurve> curves{};
  std::vector<ReviewedMode> modes{};
};

}  // namespace tensorhound
