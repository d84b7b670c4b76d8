// All places that a run has reached. Its jobs share one.
#pragma once

#include <mutex>
#include <span>
#include <unordered_set>
#include <vector>

#include "exec/coverage/place.h"

namespace tensorhound {

struct CoverageCount {
  uint64_t blocks = 0;
  uint64_t functions = 0;  // native ones, each instance of a template by itself
  uint64_t python_lines = 0;

  uint64_t places() const { return blocks + python_lines; }
  void add(const CoverageCount& other) {
    blocks += other.blocks;
    functions += other.functions;
    python_lines += other.python_lines;
  }
};

class CoverageMap {
 public:
  // Counts those that are new.
  CoverageCount add(std::span<const Place> places);
  // In the order in which they were reached.
  std::vector<Place> places() const;

 private:
  mutable std::mutex mutex_;
  std::unordered_set<uint64_t> keys_;
  std::vector<Place> places_;
};

}  // namespace tensorhound
