// The figures by which people decide to ship a model.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "campaign/models/as_is.h"

namespace tensorhound {

nlohmann::ordered_json figures_to_json(std::span<const ModelValue> values);
// Those of the first outputs of each mode, and of the layers that add most to a lossy copy's error.
void print_figures(std::span<const models::ModeTally> modes);

}  // namespace tensorhound
