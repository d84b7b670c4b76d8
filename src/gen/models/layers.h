// Operators together with their weights, which are scaled so that values stay near 1 at any depth.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gen/models/graph.h"

namespace tensorhound::models {

struct Window {
  int64_t kernel = 3;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t groups = 1;
  std::optional<int64_t> padding{};  // by default, what keeps the size
};

inline constexpr Window kPointwise = {.kernel = 1};

class Layers {
 public:
  explicit Layers(Graph& of) : graph(of) {}

  Shape shape(Id x) const { return graph[x].shape; }
  int64_t channels(Id x) const { return graph[x].shape[1]; }

  Id weight(const Shape& shape, double fan_in);
  Id bias(int64_t size) { return graph.add_leaf("Weight", {size}, {-0.1, 0.1}); }
  Id gain(int64_t size) { return graph.add_leaf("Weight", {size}, {0.6, 1}); }

  Id conv(Id x, int64_t outputs, const Window& window = {});
  Id deconv(Id x, int64_t outputs, int64_t kernel, int64_t stride, int64_t padding);
  Id linear(Id x, int64_t outputs, std::string_view name = "Linear");
  Id batch_norm(Id x);
  Id layer_norm(Id x, double epsilon = 1e-5);
  // An empty name changes nothing.
  Id activate(Id x, std::string_view name);
  // Convolution, batch normalisation and activation.
  Id unit(Id x, int64_t outputs, const Window& window = {}, std::string_view activation = "Relu");

  Id fit(Id x, const Shape& wanted);
  Id flatten(Id x);
  Id swap_last_axes(Id x);

  Graph& graph;
};

}  // namespace tensorhound::models
