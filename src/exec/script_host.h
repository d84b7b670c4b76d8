// Runs scripts as a user would, but confined: each in a new interpreter, or in a fork of one that
// has only made their first imports. Importing a library takes far longer than most scripts.
#pragma once

#include <memory>
#include <string>

#include "exec/jailed_process.h"
#include "exec/outcome.h"
#include "support/deadline.h"

namespace tensorhound {

class ScriptHost {
 public:
  // Of `interpreter.command`, only the program is given.
  ScriptHost(JailedProcess::Options interpreter, std::string imports);

  const std::string& imports() const { return imports_; }
  // Without `imports`, the interpreter is a new one.
  Outcome run(const std::string& source, const Deadline& deadline);

 private:
  void start();

  JailedProcess::Options interpreter_;
  std::string imports_;
  Descriptor script_;
  Descriptor control_;
  std::unique_ptr<JailedProcess> process_;
};

// The outcome of a process that has ended with this status of waitpid().
Outcome from_wait_status(int status, const std::string& output);

}  // namespace tensorhound
