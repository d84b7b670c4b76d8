// Spots, before anything runs, APIs that reach beyond their arguments, by the words in their names.
// That spares a library's many functions for files and settings their turns. Other code is run and
// watched whatever its name, unless the kernel cannot confine what the name suggests.
#pragma once

#include <optional>
#include <string>

#include "exec/worker_options.h"
#include "ir/api_description.h"

namespace tensorhound {

// What the API appears to do, and the word that says so.
std::optional<std::string> apparent_side_effect(const ApiDescription& api,
                                                const std::vector<Signature>& signatures,
                                                Confinement confinement);

}  // namespace tensorhound
