// What the agent writes to shared memory as its process dies, for the engine to read. The process
// is untrusted: the reader checks every count and terminator.
#pragma once

#include <array>
#include <cstdint>

namespace tensorhound {

struct CrashRecord {
  struct Frame {
    uint64_t offset;               // from the object's load address, as in its symbol table
    std::array<char, 504> object;  // the path of the executable or shared library
  };

  int32_t signal;  // 0 while nothing is recorded
  int32_t error_number;
  uint32_t frame_count;
  std::array<Frame, 48> frames;  // innermost first
};

}  // namespace tensorhound
