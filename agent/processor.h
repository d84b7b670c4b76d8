// All that coverage needs to know of the processor. A port fills in processor.cc, and widens the
// breakpoint where one byte cannot trap.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorhound {

bool is_processor_supported();
uint8_t breakpoint();

// Of the breakpoint that raised SIGTRAP, given the handler's context.
uintptr_t trap_address(const void* context);
void resume_at(void* context, uintptr_t address);

struct Instruction {
  enum class Flow : uint8_t { kGoesOn, kPadding, kBranches, kJumps, kJumpsThroughTable, kStops };

  size_t length = 0;  // 0 where the bytes are no instruction
  Flow flow = Flow::kGoesOn;
  bool reads_nearby_data = false;
  int64_t target = 0;  // of the jump or the data, from the end of the instruction
};

// Safe in a signal handler.
Instruction decode(const uint8_t* bytes, size_t room);

}  // namespace tensorhound
