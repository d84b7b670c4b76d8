// The mutants of one seed. Mutations pile up for a few rounds, and then start again from the seed.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "gen/models/policy.h"
#include "gen/models/structures.h"

namespace tensorhound::models {

// Each leaves a probe, and a worker reports only so many results.
inline constexpr size_t kMostRounds = 9;

class ModelMutator {
 public:
  ModelMutator(Graph seed, std::string_view policy, uint64_t random_seed);

  // A child of parent(). Each must be followed by keep() or discard().
  Graph next(const Banned& banned);
  void keep(Graph mutant);
  void discard();

  const Graph& parent() const { return parent_; }
  const DiversityMap& map() const { return map_; }

 private:
  Graph seed_;
  Graph parent_ = seed_;
  Random random_;
  std::unique_ptr<Policy> policy_;
  DiversityMap map_;
};

}  // namespace tensorhound::models
