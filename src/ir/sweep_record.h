// What is kept of an API's sweep from run to run, and what users are told of it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tensorhound {

// Digests of cells, in rising order.
struct SweptCells {
  std::vector<uint32_t> covered{};
  std::vector<uint32_t> ruled_out{};  // no call has them, or the library refuses those that do
};

struct SweepSummary {
  uint64_t cells = 0;  // without those that are ruled out
  uint64_t covered = 0;
  // By "dtype", "length", "values", "layout" and "implementation", those that had a verdict.
  std::map<std::string, std::vector<std::string>> levels{};
  std::vector<std::string> unvaried{};  // parameters
};

}  // namespace tensorhound
