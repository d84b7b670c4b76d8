// The kinds of call that a kernel is known to take. A reference also takes calls that nobody means,
// such as scalars for vectors, so an error is only held against a kernel on a call of such a kind.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/call.h"

namespace tensorhound {

class AcceptedKinds {
 public:
  void add(const Call& call);
  // A kernel takes some calls of other ranks by luck, so only those of its examples then count.
  void add_example(const Call& call);
  // It may differ from the accepted calls in its sizes, elements, layouts, flags and strings, and
  // in the precision of its real numbers. It may not broadcast where none of them does.
  bool has_one_like(const Call& call) const;

 private:
  // By the kind of its tensors, for each axis a bit for each other one that was always as long.
  std::map<std::string, std::vector<uint64_t>> ties_;
  std::set<std::vector<size_t>> ranks_of_examples_;
  std::map<size_t, std::set<double>> numbers_;  // by parameter
};

}  // namespace tensorhound
