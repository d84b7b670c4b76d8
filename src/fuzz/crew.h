// The workers of one job beside its main one, each started on first use, and the time that each
// check has earned. Both outlast an API's turn, since starting and compiling take longer than one.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "execute/worker.h"
#include "oracle/check.h"

namespace tensorhound {

class Crew {
 public:
  Crew(Worker& main, OracleOptions options) : main_(main), options_(std::move(options)) {}

  Worker& main() { return main_; }
  Executor& at(Side side, const Library& library);
  // Throws UserError if the device, the other install or the reference cannot be used.
  void check_set_up(const ApiDescription& api);
  // In seconds; a check runs while this is above zero.
  double& credit(const Check& check);
  // Whether the check has ever got both ways to return. Until then, an error may be the set-up's.
  bool& has_worked(const Check& check) { return has_worked_[check.key()]; }

 private:
  Worker& main_;
  OracleOptions options_;
  std::map<std::pair<Side, std::string>, std::unique_ptr<Worker>> others_;
  std::map<std::string, double> credits_;
  std::map<std::string, bool> has_worked_;
};

}  // namespace tensorhound
