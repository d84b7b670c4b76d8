// A small fully connected neural network with ReLU between its layers, trained by Adam.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "support/random.h"

namespace tensorhound {

class Network {
 public:
  // Given the outputs for a batch, fills in the loss's derivative by each of them.
  using Loss = std::function<void(std::span<const float> outputs, std::span<float> slopes)>;

  // `widths` starts with the inputs and ends with the outputs.
  Network(std::vector<size_t> widths, Random& random);
  // Throws std::invalid_argument where the weights do not fit.
  Network(std::vector<size_t> widths, std::vector<float> weights);

  // Inputs and outputs are rows, one after another.
  std::vector<float> forward(std::span<const float> inputs) const;
  void train(std::span<const float> inputs, const Loss& loss, float rate);

  const std::vector<size_t>& widths() const { return widths_; }
  // For each layer, those of one input after another, and then its biases.
  const std::vector<float>& weights() const { return weights_; }

 private:
  std::vector<std::vector<float>> activations(std::span<const float> inputs) const;

  std::vector<size_t> widths_;
  std::vector<float> weights_;
  std::vector<float> mean_slopes_;
  std::vector<float> mean_squares_;
  int steps_ = 0;
};

}  // namespace tensorhound
