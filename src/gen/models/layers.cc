#include "gen/models/layers.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorhound::models {

Id Layers::weight(const Shape& shape, double fan_in) {
  const double bound = std::round(1e3 * std::sqrt(6 / fan_in)) / 1e3;
  return graph.add_leaf("Weight", shape, {-bound, bound});
}

Id Layers::conv(Id x, int64_t outputs, const Window& window) {
  Shape kernel = {outputs, channels(x) / window.groups};
  while (kernel.size() < shape(x).size()) kernel.push_back(window.kernel);
  return graph.add(
      fmt::format("Conv{}d", kernel.size() - 2),
      {x, weight(kernel, kernel.elements() / static_cast<double>(outputs)), bias(outputs)},
      {window.stride, window.padding.value_or(window.dilation * (window.kernel - 1) / 2),
       window.dilation, window.groups});
}

Id Layers::deconv(Id x, int64_t outputs, int64_t kernel, int64_t stride, int64_t padding) {
  const double overlap = std::max(1.0, static_cast<double>(kernel) / static_cast<double>(stride));
  return graph.add("Deconv2d",
                   {x,
                    weight({channels(x), outputs, kernel, kernel},
                           static_cast<double>(channels(x)) * overlap * overlap),
                    bias(outputs)},
                   {stride, padding});
}

Id Layers::linear(Id x, int64_t outputs, std::string_view name) {
  const int64_t inputs = numbers_of(shape(x)).back();
  return graph.add(name,
                   {x, weight({outputs, inputs}, 2 * static_cast<double>(inputs)), bias(outputs)});
}

Id Layers::batch_norm(Id x) {
  const int64_t size = channels(x);
  return graph.add("BatchNorm",
                   {x, gain(size), bias(size), graph.add_leaf("Buffer", {size}, {-0.1, 0.1}),
                    graph.add_leaf("Buffer", {size}, {0.8, 1.2})});
}

Id Layers::layer_norm(Id x, double epsilon) {
  const int64_t size = numbers_of(shape(x)).back();
  return graph.add("LayerNorm", {x, gain(size), bias(size)}, {}, epsilon);
}

Id Layers::activate(Id x, std::string_view name) {
  return name.empty() ? x : graph.add(name, {x}, {}, name == "LeakyRelu" ? 0.1 : 0);
}

Id Layers::unit(Id x, int64_t outputs, const Window& window, std::string_view activation) {
  return activate(batch_norm(conv(x, outputs, window)), activation);
}

Id Layers::fit(Id x, const Shape& wanted) {
  return shape(x) == wanted ? x : graph.add("Fit", {x}, numbers_of(wanted));
}

Id Layers::flatten(Id x) {
  return graph.add("Reshape", {x},
                   {shape(x)[0], static_cast<int64_t>(shape(x).elements()) / shape(x)[0]});
}

Id Layers::swap_last_axes(Id x) {
  Numbers axes(shape(x).size());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes.back(), axes[axes.size() - 2]);
  return graph.add("Permute", {x}, axes);
}

}  // namespace tensorhound::models
