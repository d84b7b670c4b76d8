// How often programs with each trait have failed. A failure in a pack costs several compiles, and
// one more of a kind that keeps failing would tell nothing new.
#pragma once

#include <map>
#include <string>

#include "ir/program.h"

namespace tensorhound {

// A trait is an API together with one thing about its call: a dtype, a layout, an option that it is
// given, or the API that made its operand. It serves one thread.
class FailureRates {
 public:
  void note_run(const Program& program);
  void note_failure(const Program& program);
  // The highest among the program's traits, from 0 to 1. One failure of a trait does not count yet.
  double of(const Program& program) const;

 private:
  struct Counts {
    double runs = 0;
    double failures = 0;
  };

  std::map<std::string, Counts> counts_;
};

}  // namespace tensorhound
