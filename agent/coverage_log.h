// What the agent writes to shared memory as breakpoints are hit. It outlives a crash. The process
// is untrusted: readers check every count, index and terminator.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace tensorhound {

struct CoverageLog {
  // Offsets are from the object's load address, as in its symbol table.
  struct Hit {
    uint32_t block;
    uint32_t function;
    int32_t call;
    uint32_t object;
  };

  static constexpr uint32_t kMostObjects = 256;
  static constexpr uint32_t kMostHits = uint32_t{1} << 22;

  std::atomic<uint32_t> object_count;
  std::atomic<uint32_t> hit_count;
  std::array<std::array<char, 1024>, kMostObjects> objects;  // real paths
  std::array<Hit, kMostHits> hits;
};

}  // namespace tensorhound
