#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <system_error>

namespace tensorhound {

// A problem that the user can fix: wrong usage, input or set-up. The message names the cause and
// the next step. Any other exception that reaches main() is a failure of tensorhound itself.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The system would not give a descriptor, memory or a process. `error` is the errno.
[[noreturn]] inline void throw_system_limit(std::string_view what, int error) {
  throw UserError(fmt::format("cannot {}: {}. Check the limits that `ulimit -a` shows.", what,
                              std::generic_category().message(error)));
}

// One API cannot be tested, or must not be. The run goes on without it; what() is the reason.
class Untestable : public UserError {
 public:
  using UserError::UserError;
};

// Ctrl-C came during work that has no partial result to give.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace tensorhound
