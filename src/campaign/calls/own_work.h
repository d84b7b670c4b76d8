// Finds a kernel that leaves all its work to its reference. It may do so for some inputs.
#pragma once

#include <vector>

#include "triage/examination.h"

namespace tensorhound {

class OwnWorkWatch {
 public:
  void offer(const Call& accepted);

  // If it does so for each example. Without those, the first plain calls that it took stand in.
  std::optional<Suspect> suspect(std::span<const Call> examples, const OracleOptions& options,
                                 const TestContext& context, const Deadline& deadline) const;

 private:
  std::vector<Call> plain_calls_;
};

}  // namespace tensorhound
