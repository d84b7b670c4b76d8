// Several programs as one, since much of a compile's time is the same however small the program.
#pragma once

#include <span>
#include <vector>

#include "exec/outcome.h"
#include "ir/program.h"

namespace tensorhound {

Program packed(std::span<const Program> programs);

// What each would have returned alone, from results in the order that compiler_check() describes.
// Those have up to three sections. Nothing if they are not as many as that asks for.
std::vector<Outcome> unpacked(const Outcome& outcome, std::span<const Program> programs,
                              int sections);

}  // namespace tensorhound
