// The frameworks that models run in.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace tensorhound::models {

struct Mode {
  std::string_view name;
  // Roughly, where it compiles.
  double start_seconds = 0;
  double seconds_per_node = 0;

  bool compiles() const { return start_seconds > 0; }
};

struct Framework {
  std::string_view name;
  std::vector<std::string> packages;
  std::vector<Mode> modes;  // the first is the plainest, and the others are compared with it
  bool trains;
};

inline const Framework& framework_named(std::string_view name) {
  static const std::array<Framework, 3> frameworks = {{
      {"torch", {"torch"}, {{"eager"}, {"compiled", 3, 0.15}}, true},
      {"onnx", {"onnxruntime", "onnx"}, {{"unoptimized"}, {"basic"}, {"extended"}, {"all"}}, false},
      {"mindspore", {"mindspore"}, {{"pynative"}, {"graph", 1, 0.05}}, true},
  }};
  return *std::ranges::find(frameworks, name, &Framework::name);
}

}  // namespace tensorhound::models
