#include "gen/models/qr_dqn.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace tensorhound::models {
namespace {

constexpr size_t kQuantiles = 20;
constexpr size_t kHiddenUnits = 32;
constexpr size_t kMostRemembered = 1000;
constexpr size_t kBatch = 16;
constexpr int kUpdatesPerStep = 4;
constexpr size_t kStepsPerTarget = 10;
constexpr float kRate = 0.005F;
constexpr double kFirstEpsilon = 0.6;
constexpr double kEpsilonDecay = 0.93;
constexpr double kLastEpsilon = 0.05;

size_t best_among(const std::vector<float>& quantiles) {
  std::vector<float> sums(quantiles.size() / kQuantiles);
  for (size_t index = 0; index < quantiles.size(); ++index)
    sums[index / kQuantiles] += quantiles[index];
  return static_cast<size_t>(std::ranges::max_element(sums) - sums.begin());
}

// Of the quantile Huber loss, by one quantile.
float slope_at(size_t quantile, float value, std::span<const float> targets) {
  const float level = (static_cast<float>(quantile) + 0.5F) / kQuantiles;
  float slope = 0;
  for (const float target : targets)
    slope -= (target < value ? 1 - level : level) * std::clamp(target - value, -1.F, 1.F);
  return slope / kQuantiles;
}

}  // namespace

QrDqn::QrDqn(size_t row_width, float discount, uint64_t seed)
    : discount_(discount), random_(seed), online_({row_width, kHiddenUnits, kQuantiles}, random_) {}

size_t QrDqn::best(const Choices& choices) const { return best_among(quantiles(choices)); }

size_t QrDqn::choose(const Choices& choices) {
  const double epsilon = std::max(kLastEpsilon, kFirstEpsilon * std::pow(kEpsilonDecay, steps_));
  return random_.chance(epsilon) ? random_.below(choices.size() / online_.widths().front())
                                 : best(choices);
}

void QrDqn::learn(Transition transition) {
  const size_t place = steps_ % kMostRemembered;
  memory_.resize(std::max(memory_.size(), place + 1));
  memory_[place] = std::move(transition);
  futures_.erase(place);
  for (int update = 0; update < kUpdatesPerStep; ++update) replay();
  if (++steps_ % kStepsPerTarget != 0) return;
  target_ = online_;
  futures_.clear();
}

void QrDqn::replay() {
  std::vector<float> rows;
  std::vector<float> targets;
  for (size_t left = kBatch; left > 0; --left) {
    const size_t index = random_.below(memory_.size());
    const Transition& transition = memory_[index];
    rows.insert(rows.end(), transition.taken.begin(), transition.taken.end());
    const auto [future, is_new] = futures_.try_emplace(index, kQuantiles);
    if (is_new && !transition.next.empty()) {
      const std::vector<float> next = target_.forward(transition.next);
      std::copy_n(&next[best_among(next) * kQuantiles], kQuantiles, future->second.begin());
    }
    for (const float value : future->second)
      targets.push_back(transition.reward + (discount_ * value));
  }
  const auto loss = [&](std::span<const float> values, std::span<float> slopes) {
    for (size_t index = 0; index < values.size(); ++index)
      slopes[index] =
          slope_at(index % kQuantiles, values[index],
                   std::span(targets).subspan(index / kQuantiles * kQuantiles, kQuantiles));
  };
  online_.train(rows, loss, kRate);
}

}  // namespace tensorhound::models
