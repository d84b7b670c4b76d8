#pragma once

#include <functional>

#include "call/call.h"
#include "support/deadline.h"

namespace tensorhound {

// Tells which of these candidates is the first that still fails the same way, if any is. Trying
// several at once is cheap, since only a failure costs a process.
using FirstFailing = std::function<std::optional<size_t>(const std::vector<Call>& candidates)>;

// Applies simplifications until none keeps the failure, or the deadline passes.
Call shrink(Call call, const FirstFailing& first_failing, const Deadline& deadline);

}  // namespace tensorhound
