// Tests an API on the user's examples as they were given, then on the same shapes with other
// values, and then on the shapes near them. None of this needs rules.
#pragma once

#include "campaign/calls/check_runner.h"
#include "campaign/calls/reference_gate.h"
#include "campaign/subject.h"

namespace tensorhound {

class ExampleRunner {
 public:
  // The gate is null where there is no reference.
  ExampleRunner(const Subject& subject, ApiTraits& traits, Executor& watched, ReferenceGate* gate,
                EventStream& events, uint64_t seed)
      : subject_(subject),
        traits_(traits),
        watched_(watched),
        gate_(gate),
        events_(events),
        random_(seed) {}

  // Makes each call once, to see which of them run.
  void admit(const Deadline& deadline);
  std::span<const Call> calls() const { return calls_; }

  // An example that gets no verdict from the reference is a gap.
  void compare_with_reference(CheckRunner& checks, const Deadline& deadline);
  void compare_by_each(CheckRunner& checks, const Deadline& deadline);
  // Against the reference, on other values and layouts, and then on other shapes.
  void compare_nearby(CheckRunner& checks, const Deadline& deadline);

 private:
  bool runs_beside_the_reference(const Call& call, const Deadline& deadline);
  Outcome outcome_of(const Call& call, const Deadline& deadline);
  void compare(std::span<const Call> calls, CheckRunner& checks, CheckRunner::Reach reach,
               const Deadline& deadline);
  void tell(const Comparisons& comparisons, double seconds = 0);

  const Subject& subject_;
  ApiTraits& traits_;
  Executor& watched_;
  ReferenceGate* gate_;
  EventStream& events_;
  Random random_;
  std::vector<Call> calls_;
};

}  // namespace tensorhound
