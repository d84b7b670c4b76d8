#pragma once

#include <stdexcept>

namespace tensorhound {

// A problem that the user can fix: wrong usage, input or set-up. The message names the cause and
// the next step. Any other exception that reaches main() is a failure of tensorhound itself.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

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
