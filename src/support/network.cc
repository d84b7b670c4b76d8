#include "support/network.h"

#include <Eigen/Core>
#include <cmath>
#include <stdexcept>

namespace tensorhound {
namespace {

using Matrix = Eigen::Map<Eigen::MatrixXf>;
using ConstMatrix = Eigen::Map<const Eigen::MatrixXf>;

constexpr float kSlopeDecay = 0.9F;
constexpr float kSquareDecay = 0.999F;

size_t weight_count(const std::vector<size_t>& widths) {
  size_t count = 0;
  for (size_t layer = 1; layer < widths.size(); ++layer)
    count += (widths[layer - 1] + 1) * widths[layer];
  return count;
}

}  // namespace

Network::Network(std::vector<size_t> widths, Random& random) : widths_(std::move(widths)) {
  for (size_t layer = 1; layer < widths_.size(); ++layer) {
    const double bound = std::sqrt(3 / static_cast<double>(widths_[layer - 1] + 1));
    for (size_t left = widths_[layer - 1] * widths_[layer]; left > 0; --left)
      weights_.push_back(static_cast<float>(bound * ((2 * random.unit()) - 1)));
    weights_.resize(weights_.size() + widths_[layer]);
  }
}

Network::Network(std::vector<size_t> widths, std::vector<float> weights)
    : widths_(std::move(widths)), weights_(std::move(weights)) {
  if (widths_.size() < 2 || widths_.front() == 0 || weights_.size() != weight_count(widths_))
    throw std::invalid_argument("the weights do not fit the layers");
}

std::vector<std::vector<float>> Network::activations(std::span<const float> inputs) const {
  const auto rows = static_cast<Eigen::Index>(inputs.size() / widths_.front());
  std::vector<std::vector<float>> layers = {{inputs.begin(), inputs.end()}};
  const float* weights = weights_.data();
  for (size_t layer = 1; layer < widths_.size(); ++layer) {
    const auto from = static_cast<Eigen::Index>(widths_[layer - 1]);
    const auto to = static_cast<Eigen::Index>(widths_[layer]);
    Matrix output(layers.emplace_back(to * rows).data(), to, rows);
    output.noalias() =
        ConstMatrix(weights, to, from) * ConstMatrix(layers[layer - 1].data(), from, rows);
    output.colwise() += Eigen::Map<const Eigen::VectorXf>(weights + (to * from), to);
    if (layer + 1 < widths_.size()) output = output.cwiseMax(0);
    weights += (from + 1) * to;
  }
  return layers;
}

std::vector<float> Network::forward(std::span<const float> inputs) const {
  return std::move(activations(inputs).back());
}

void Network::train(std::span<const float> inputs, const Loss& loss, float rate) {
  const auto rows = static_cast<Eigen::Index>(inputs.size() / widths_.front());
  const std::vector<std::vector<float>> layers = activations(inputs);
  Eigen::MatrixXf above = Eigen::MatrixXf::Zero(static_cast<Eigen::Index>(widths_.back()), rows);
  loss(layers.back(), {above.data(), layers.back().size()});

  std::vector<float> slopes(weights_.size());
  auto start = std::ssize(weights_);
  for (size_t layer = widths_.size() - 1; layer > 0; --layer) {
    const auto from = static_cast<Eigen::Index>(widths_[layer - 1]);
    const Eigen::Index to = above.rows();
    start -= (from + 1) * to;
    const ConstMatrix below(layers[layer - 1].data(), from, rows);
    Matrix(slopes.data() + start, to, from).noalias() = above * below.transpose();
    Matrix(slopes.data() + start + (to * from), to, 1) = above.rowwise().sum();
    if (layer == 1) break;
    const Eigen::MatrixXf passed =
        ConstMatrix(weights_.data() + start, to, from).transpose() * above;
    above = (below.array() > 0).select(passed, 0);
  }

  mean_slopes_.resize(weights_.size());
  mean_squares_.resize(weights_.size());
  const auto steps = static_cast<float>(++steps_);
  const float step =
      rate * std::sqrt(1 - std::pow(kSquareDecay, steps)) / (1 - std::pow(kSlopeDecay, steps));
  for (size_t index = 0; index < weights_.size(); ++index) {
    // The tiny term keeps the means of a dead unit from decaying into slow subnormal numbers.
    const float slope = slopes[index] + 1e-15F;
    mean_slopes_[index] += (1 - kSlopeDecay) * (slope - mean_slopes_[index]);
    mean_squares_[index] += (1 - kSquareDecay) * ((slope * slope) - mean_squares_[index]);
    weights_[index] -= step * mean_slopes_[index] / (std::sqrt(mean_squares_[index]) + 1e-8F);
  }
}

}  // namespace tensorhound
