// From a graph, in which models are built and mutated, to the Program that is run, shrunk and
// stored.
#pragma once

#include "gen/models/graph.h"
#include "ir/program.h"

namespace tensorhound::models {

Program lower(const Graph& graph);

// What the last mutation added, by itself.
Graph newest_part(Graph graph);

}  // namespace tensorhound::models
