#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "exec/coverage/place.h"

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

// What the class of an error, and the place that raised it, say of it. From worker/refusals.py.
enum class ErrorOrigin : uint8_t {
  kOther,      // an operator that was given the wrong operands, say
  kOwnCheck,   // a check in the tested code itself, or in its library's code for derivatives
  kStatedGap,  // the way in which a library says that it lacks this case
};

inline constexpr std::string_view kSanitizerMarker = "AddressSanitizer: ";

struct NativeFrame {
  std::string object;  // the path of the executable or shared library
  uint64_t offset = 0;
};

// One of the values that a call returned.
struct Result {
  std::string type{};  // a dtype's name, "Python int" or the like; empty for any other object
  std::vector<int64_t> shape{};
  // Real and imaginary parts alternate. Of a very large tensor, only a sample; not there for what
  // has no elements to read.
  std::optional<std::vector<double>> numbers{};
  std::string class_name{};  // in Python
  // What a double cuts off of each integer. Empty unless one of them is that large.
  std::vector<double> remainders{};

  std::string text{};  // of a string
  // Where the worker chose the sample, the index of each of its elements in the flat tensor.
  std::vector<int64_t> places{};

  double remainder_at(size_t number) const { return remainders.empty() ? 0 : remainders[number]; }
};

// What happened to one call or script. Facts only; exec/outcome_kind.h says what they mean.
struct Outcome {
  Status status = Status::kReturned;
  std::string error_type{};
  // The exception's text, the side effect, or the last output of a process that died.
  std::string message{};
  int code = 0;                              // the signal or the exit status
  ErrorOrigin origin = ErrorOrigin::kOther;  // only of a program
  bool was_slow = false;                     // it ended, but took as long as a thousand usual calls
  bool was_lazy = false;                     // it returned an iterator, which was then read
  bool allocation_had_failed = false;
  bool broke_the_device =
      false;                // it raised, and no call in its process could use the device again
  double long_seconds = 0;  // what it took, if that was so long that the engine noticed
  double seconds = 0;       // of a program that returned
  // Where a user's own code raised: the statement, and what it asks for, in the rule language.
  std::string statement{};
  std::vector<std::string> demands{};
  std::vector<Result> results{};     // only of a program
  std::vector<NativeFrame> stack{};  // innermost first
  std::vector<Place> traceback{};    // likewise, of a traced script that raised
  std::vector<Place> reached{};      // for the first time in this worker
};

inline bool returned(const Outcome& outcome) { return outcome.status == Status::kReturned; }

}  // namespace tensorhound
