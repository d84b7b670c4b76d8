// The one shrinker. It takes out statements, brings the input as near to everyday values as the
// failure allows, and then makes the arguments few and simple.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "ir/program.h"
#include "support/deadline.h"

namespace tensorhound {

// Tells which of these candidates is the first that still fails the same way, if any is. Trying
// several at once can be cheap, since only a failure costs a process.
using FirstFailing = std::function<std::optional<size_t>(std::span<const Program> candidates)>;

// Round numbers and short recipes make a script easier to read, and cost more trials.
enum class Polish : uint8_t { kNone, kNumbers };

// Applies simplifications until none keeps the failure, or the deadline passes.
Program shrink(Program program, const FirstFailing& first_failing, const Deadline& deadline,
               Polish polish = Polish::kNone);

// The calls of programs that have one each.
std::vector<Call> calls_of(std::span<const Program> programs);

}  // namespace tensorhound
