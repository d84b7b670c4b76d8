// The native part of the worker, loaded with ctypes. It has a C interface and uses neither
// Python's ABI nor libstdc++, so one build serves every interpreter.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

// Records the native stack in this CrashRecord when a fatal signal arrives, then dies of it.
void tensorhound_watch_signals(void* record);

// Puts a one-shot breakpoint on every function of the chosen objects. A function's first call puts
// one on each of its basic blocks. Hits go to the CoverageLog, each with the number at
// `current_call`. `choices` are lines of "+GLOB" or "-GLOB" over real paths; the first match
// decides. Returns null, or why breakpoints cannot be used here.
const char* tensorhound_cover(void* log, const int64_t* current_call, const char* choices);
// Does the same for objects that were loaded since. Cheap where there are none.
void tensorhound_cover_new_objects();
// Takes out the breakpoints that other processes have logged, so that no child pays for them again.
void tensorhound_settle();
// Puts back the breakpoints of the log's entries from this one on. Returns where the log ends.
uint32_t tensorhound_rearm(uint32_t first);

// Adds a line of Python to the log, in order with the native hits.
void tensorhound_log_line(const char* path, uint32_t line, uint32_t function);
}
#pragma GCC visibility pop

namespace tensorhound {

// For a SIGTRAP: true if it came from one of our breakpoints, and the program can go on.
bool pass_breakpoint(void* context);
// In a forked child, whose parent may have had a thread inside the above.
void reset_after_fork();
void watch_traps();

}  // namespace tensorhound
