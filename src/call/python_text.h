// Prints a call as Python source.
#pragma once

#include <string>
#include <vector>

#include "call/call.h"
#include "call/library.h"

namespace tensorhound {

// A user's module may have the name of something that scripts define, such as `call`. It is then
// imported under another name, which this gives.
std::string python_name(const std::string& dotted_name, const Dialect& dialect);
std::vector<std::string> import_lines(const std::string& module, const Dialect& dialect);

// On one line, with its tensors in place.
std::string to_python_expression(const Call& call, const Dialect& dialect);

struct PythonCall {
  std::vector<std::string> assignments;  // one for each argument that holds tensors
  std::string expression;
};

PythonCall to_python(const Call& call, const Dialect& dialect);

// A call as a function of its tensors.
struct PythonFunction {
  std::vector<std::string> parameters;
  std::vector<Tensor> inputs;  // one for each of those
  std::string construction;    // the arguments of a class, without brackets
  std::string arguments;
};

PythonFunction to_python_function(const Call& call, const Dialect& dialect);
std::string to_python(const Tensor& tensor, const Dialect& dialect);

}  // namespace tensorhound
