// Runs a check on a call. A difference counts only once every innocent explanation has been tried,
// by running: randomness, uninitialised memory, ill conditioning, kinks, ties.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "execute/executor.h"
#include "oracle/check.h"
#include "oracle/comparison.h"

namespace tensorhound {

using Executors = std::function<Executor&(Side)>;

struct Discrepancy {
  Difference difference;
  std::string way;  // that gave `got`
  Outcome got;
  Outcome want;
};

struct Examination {
  bool was_compared = false;
  std::optional<Discrepancy> discrepancy{};
  std::string inconclusive{};  // why some or all of the results were not compared
};

// The call as Python functions, without ways.
Probe probe_of(const Call& call, const ApiDescription& api, const std::string& variant = "");

class Examiner {
 public:
  Examiner(const ApiDescription& api, Executors executors, Nature& nature)
      : api_(api), executors_(std::move(executors)), nature_(nature) {}

  // Adds what this accepted call shows to the API's nature.
  void survey(const Call& call, const Deadline& deadline);
  bool applies(const Check& check, const Call& call) const;
  Examination examine(const Check& check, const Call& call, const Deadline& deadline);

  void forget_state(const Check& check) { executors_(check.side).forget_state(); }

 private:
  class Trial;

  const ApiDescription& api_;
  Executors executors_;
  Nature& nature_;
};

}  // namespace tensorhound
