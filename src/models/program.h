// A graph as Python, for python/tensorhound/worker/ways/model_common.py to run.
#pragma once

#include <string>
#include <string_view>

#include "models/framework.h"
#include "models/graph.h"

namespace tensorhound::models {

// Defines LEAVES, and a function named after each version.
std::string to_python(const Graph& graph, const Framework& framework,
                      std::initializer_list<Version> versions);

inline std::string_view name_of(Version version) {
  return version == Version::kMutant ? "mutant" : "original";
}

}  // namespace tensorhound::models
