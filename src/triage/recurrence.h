// Whether a failure shows again, and how often. One that comes and goes is a bug all the same, and
// often the worst kind: a race.
#pragma once

#include "store/rate.h"
#include "triage/examination.h"

namespace tensorhound {

struct Recurrence {
  Rate rate{};
  std::optional<Failure> latest{};
  double seconds_per_try = 0;
  bool has_varying_want = false;  // so the trusted side is no judge of this case
  bool needs_repeats = false;     // one call alone does not fail, so any number of them may pass

  // How often a script should try the case.
  size_t loops() const;
};

// Starts in a fresh process. A failure that always shows takes a moment, and any other some
// seconds.
Recurrence measure_recurrence(const Suspect& suspect, const TestContext& context,
                              const Deadline& deadline);

// What two failures share if they are the same one. Shrinking must not trade a wrong number for a
// wrong dtype, or one crash for another.
std::string essence_of(const Failure& failure, const Program& program, const ApiDescription& api);

}  // namespace tensorhound
