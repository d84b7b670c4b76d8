// The built-in architectures. Their depth and wiring are the published ones; their widths are
// scaled.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gen/models/graph.h"

namespace tensorhound::models {

// At this size, layers have their published widths.
inline constexpr int64_t kFullSize = 16;

std::vector<std::string> seed_names();
// The name must be one of those.
Graph build_seed(std::string_view name, int64_t size);

}  // namespace tensorhound::models
