#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coverage/place.h"

namespace tensorhound {

enum class Status : uint8_t {
  kReturned,
  kRaised,
  kSignalled,
  kExited,
  kTimedOut,
  kFlooded,      // printed past the limit on output
  kSideEffect,   // touched files, the network, processes or global state
  kUnbuildable,  // the library could not make the arguments
  kNotRun,
};

struct NativeFrame {
  std::string object;  // the path of the executable or shared library
  uint64_t offset = 0;
};

// What happened to one call or script. Facts only; oracle/verdict.h says what they mean.
struct Outcome {
  Status status = Status::kReturned;
  std::string error_type{};
  // The exception's text, the side effect, or the last output of a process that died.
  std::string message{};
  int code = 0;           // the signal or the exit status
  bool was_slow = false;  // it ended, but took as long as a thousand usual calls
  bool allocation_had_failed = false;
  std::vector<NativeFrame> stack{};  // innermost first
  std::vector<Place> reached{};      // for the first time in this worker
};

}  // namespace tensorhound
