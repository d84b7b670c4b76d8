// What a relation inserts: ModelMeta's seven structures, and chains of operators of each family.
// All have finite values and slopes, since zero times infinity would spoil the relation.
#pragma once

#include <array>
#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "gen/models/graph.h"
#include "support/random.h"

namespace tensorhound::models {

inline constexpr std::array<std::string_view, 7> kFixedStructures = {
    "dense",    "squeeze-excitation", "dense-layer", "inception", "inverted-residual",
    "residual", "drop-path"};
// The fixed ones, and then one for each Family.
inline constexpr size_t kStructureCount = kFixedStructures.size() + kFamilyCount;

// Where `programs` can grow structures from the framework's rules, those take the families' place,
// and are drawn as often as the fixed ones.
inline constexpr size_t kStructureCountWithGrown = 2 * kFixedStructures.size();

// Adds a structure that reads this input, and gives its result.
using StructureBuilder = std::function<Id(Graph&, Id)>;

// Those that are not to be used.
using Banned = std::set<const Operator*>;

Id add_structure(Graph& graph, size_t structure, Id input, const Banned& banned, Random& random);

// With numbers and weights drawn at random, and the input first brought into shape and range.
Id add_operator(Graph& graph, const Operator& op, Id input, Random& random);

// The operators that the structure draws from.
const std::vector<const Operator*>& operators_of(size_t structure);

}  // namespace tensorhound::models
