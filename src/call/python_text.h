// Prints a call as Python source.
#pragma once

#include <string>
#include <vector>

#include "call/call.h"
#include "call/library.h"

namespace tensorhound {

struct PythonCall {
  std::vector<std::string> assignments;  // one for each argument that holds tensors
  std::string expression;
};

PythonCall to_python(const Call& call, const Dialect& dialect);

}  // namespace tensorhound
