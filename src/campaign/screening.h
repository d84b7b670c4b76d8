// Spots, before anything runs, APIs that reach beyond their arguments. It goes by the words in
// their names; the worker catches at run time what the words miss.
#pragma once

#include <optional>
#include <string>

#include "ir/api_description.h"

namespace tensorhound {

// What the API appears to do, and the word that says so.
std::optional<std::string> apparent_side_effect(const ApiDescription& api,
                                                const std::vector<Signature>& signatures);

}  // namespace tensorhound
