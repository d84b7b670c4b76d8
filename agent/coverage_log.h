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
    uint32_t object;  // from kMostObjects on, a Python file, and the offsets are lines
  };

  using Path = std::array<char, 1024>;  // a real path

  static constexpr uint32_t kMostObjects = 256;
  static constexpr uint32_t kMostHits = uint32_t{1} << 22;

  std::atomic<uint32_t> object_count;
  std::atomic<uint32_t> hit_count;
  std::atomic<uint32_t> source_count;
  std::atomic<uint32_t> lost_count;  // of the hits and the paths that found no room
  std::array<Path, kMostObjects> objects;
  std::array<Path, 4096> sources;
  std::array<Hit, kMostHits> hits;
};

}  // namespace tensorhound
