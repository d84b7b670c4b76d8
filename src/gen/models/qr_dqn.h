// Quantile-regression deep Q-learning (Dabney et al., 2018).
//
// The network reads one row that describes a state together with an action, and gives the quantiles
// of the return. So what it learns of one action carries over to those that are like it.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "support/network.h"

namespace tensorhound::models {

class QrDqn {
 public:
  // A row for each action that the state offers, one after another.
  using Choices = std::vector<float>;

  struct Transition {
    std::vector<float> taken;
    float reward;
    Choices next;  // empty where the episode has ended
  };

  QrDqn(size_t row_width, float discount, uint64_t seed);

  // Mostly the best action, and less often a random one as it learns.
  size_t choose(const Choices& choices);
  void learn(Transition transition);

  std::vector<float> quantiles(const Choices& choices) const { return online_.forward(choices); }
  size_t best(const Choices& choices) const;

 private:
  void replay();

  float discount_;
  Random random_;
  Network online_;
  Network target_ = online_;
  std::vector<Transition> memory_;
  // By transition: the quantiles of its next state, while the target network stays as it is.
  std::map<size_t, std::vector<float>> futures_;
  size_t steps_ = 0;
};

}  // namespace tensorhound::models
