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
  // The policy may have learned on other seeds. `grown` may be empty.
  ModelMutator(Graph seed, std::shared_ptr<Policy> policy, StructureBuilder grown,
               uint64_t random_seed);

  // The next mutants are this graph's.
  void start_from(Graph seed);
  // A child of parent(). Each must be followed by keep() or discard().
  Graph next(const Banned& banned);
  // The policy's reward is the new code that it has reached or, where that is unknown, its
  // diversity.
  void keep(Graph mutant, std::optional<uint64_t> new_places = std::nullopt);
  void discard();
  bool is_last_grown() const { return grown_ && last_.structure >= kFixedStructures.size(); }

  const Graph& parent() const { return parent_; }
  const DiversityMap& map() const { return map_; }

 private:
  Graph seed_;
  Graph parent_ = seed_;
  Random random_;
  std::shared_ptr<Policy> policy_;
  StructureBuilder grown_;
  Action last_{};
  DiversityMap map_;
};

}  // namespace tensorhound::models
