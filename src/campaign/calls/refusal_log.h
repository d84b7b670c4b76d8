// The errors that a kernel has raised on calls that its reference takes. Learning turns each into a
// rule, after which no such call is made again, so those that may be accidents are kept here.
#pragma once

#include <map>
#include <vector>

#include "campaign/events.h"
#include "oracle/accepted_kinds.h"

namespace tensorhound {

class RefusalLog {
 public:
  void add(const Call& call, const Outcome& error);

  // For each error, the smallest few calls that are like accepted ones. Those are given only once.
  std::vector<Call> take_likely_accidents(const AcceptedKinds& accepted);
  // Those that were met since the last time.
  CountsByName take_limits() { return std::exchange(limits_, {}); }

 private:
  struct Error {
    std::string text;
    std::vector<Call> calls{};
    size_t count = 0;
    bool is_of_a_name = false;
    bool was_taken = false;
  };

  std::map<std::string, Error> errors_;
  CountsByName limits_;
  Random random_{0};
};

}  // namespace tensorhound
