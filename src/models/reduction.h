// Cuts a graph down to the nodes that a symptom needs. Each step keeps every remaining relation
// true: it undoes a relation whole, picks another output, or makes an input of a value that no
// relation depends on.
#pragma once

#include <functional>

#include "models/graph.h"
#include "support/deadline.h"

namespace tensorhound::models {

using StillShows = std::function<bool(const Graph&)>;

Graph reduce(Graph graph, const StillShows& still_shows, const Deadline& deadline);

// What the last mutation added, by itself.
Graph newest_part(Graph graph);

}  // namespace tensorhound::models
