// Where one API has several faults, shrinking tends to slip from each to the one with the smallest
// case. The options without which a failure goes away tell them apart.
#pragma once

#include <vector>

#include "triage/examination.h"

namespace tensorhound {

class NeededOptions {
 public:
  // The suspect must be of one call. The check and the context must outlive this.
  NeededOptions(const Suspect& suspect, const TestContext& context, const Deadline& deadline);

  bool are_given_in(const Program& candidate) const;
  // Whether the candidate too fails only with each of them.
  bool are_needed_by(const Program& candidate) const;

 private:
  bool fails_without(const Program& program, size_t parameter) const;

  const Check& check_;
  const TestContext& context_;
  Deadline deadline_;
  std::vector<size_t> parameters_;
};

}  // namespace tensorhound
