#pragma once

#include <string_view>

namespace tensorhound {

// The folders under which a script looks for the user's modules, one a line.
inline constexpr std::string_view kRootsVariable = "TENSORHOUND_ROOTS";

}  // namespace tensorhound
