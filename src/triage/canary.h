// A canary is a result of the tested side that is spoilt on purpose. A judge that lets it pass
// would have let a real fault pass, so its agreement shows nothing.
#pragma once

#include "support/random.h"
#include "triage/examination.h"

namespace tensorhound {

// Those up to kStale keep the dtype and the shape.
enum class Canary : uint8_t { kElement, kSign, kStale, kDType, kShape };
inline constexpr size_t kCanaryKinds = 5;

// Nothing where these results cannot be plainly wrong in that way. A stale one is one of `earlier`.
std::optional<std::vector<Result>> spoilt(std::vector<Result> results, Canary canary,
                                          std::span<const std::vector<Result>> earlier,
                                          Random& random);

// Whether the check fails if the tested mode gives these results, each time that it runs on this
// case. The recording is that of an agreement, and gains the further runs that the judge asks for.
bool is_caught(std::vector<Result> results, const Check& check, const Case& test,
               const TestContext& context, const Deadline& deadline, Recording& recording);

}  // namespace tensorhound
