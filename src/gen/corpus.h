// The calls of one API that reached new code, as starting points for mutation.
#pragma once

#include "ir/call.h"
#include "support/random.h"

namespace tensorhound {

class Corpus {
 public:
  void add(Call call);
  bool empty() const { return entries_.empty(); }
  // Favours calls that have had few turns, which the newest have.
  const Call& pick(Random& random);

 private:
  struct Entry {
    Call call;
    size_t turns = 0;
  };

  std::vector<Entry> entries_;
};

}  // namespace tensorhound
