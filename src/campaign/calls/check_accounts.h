// What is known of each check's cost and yield.
#pragma once

#include <map>
#include <string>

#include "campaign/canary_keeper.h"

namespace tensorhound {

// What a job knows of one check. It outlasts an API's turn, since compiling takes longer than one.
struct CheckAccount {
  double credit = 0;  // in seconds; the check runs while this is above zero
  bool has_run = false;
  // It has got both modes to return. Until then, an error may be the set-up's.
  bool has_worked = false;
};

struct CheckAccounts {
  CanaryKeeper canaries;
  std::map<std::string, CheckAccount> by_check{};
  // The checks that need a worker of their own save up together for its start.
  std::map<Host, double> start_debts{};
};

// What one check has yielded for the current API.
struct CheckYield {
  CheckAccount* account = nullptr;
  double runs = 1;
  double fruitful_runs = 1;  // that led to a verdict; a failure that is already known is none
  bool applies = true;
  bool is_warm = false;
  size_t samples = 0;
  double seconds_per_sample = 0;  // lately
  double seconds = 0;

  double share() const { return 0.1 + (fruitful_runs / runs); }
};

using CheckYields = std::map<const Check*, CheckYield>;

inline Host dearest_host_of(const Check& check) {
  return std::max(check.tested.host, check.trusted ? check.trusted->host : Host::kMain);
}

// Where the clock may not decide, a call of so many elements costs as much as two small ones.
inline constexpr double kElementsOfALargeCall = 2048;

}  // namespace tensorhound
