// The calls of one API that fuzzing has brought lately, and the choice of one for a check.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "triage/examination.h"

namespace tensorhound {

class CallPool {
 public:
  CallPool(const TestContext& context, Random& random) : context_(context), random_(random) {}

  void add(const Call& call, bool was_accepted, double most_elements);
  bool has_accepted_calls() const { return !accepted_.empty(); }
  // An accepted call in which no tensor is empty.
  bool has_calls_with_elements() const;
  const Call& some_accepted_call() { return random_.pick(accepted_); }

  // One that the check applies to. Above 0, `length` is that of one of its axes.
  std::optional<Call> choose(const Check& check, int64_t length, double most_elements);
  // The same call with other elements, which the rules accept if a few tries find such.
  Call with_other_values(const Call& call, bool may_change_scalars);

  // Each costs a new process, so calls of that dtype become rare in that check.
  void note_death(const Check& check, const Call& call);
  bool is_likely_fatal(const Check& check, const Call& call);

 private:
  TestContext context_;
  Random& random_;
  std::vector<Call> accepted_;
  std::vector<Call> rejected_;
  std::map<std::pair<const Check*, std::optional<DType>>, double> deaths_;
};

}  // namespace tensorhound
