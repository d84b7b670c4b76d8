// The one printer of calls, programs and modes as Python. Its text is only ever run, never read
// back.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/library.h"
#include "ir/mode.h"
#include "ir/program.h"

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

// Defines `call`, a function of the program's inputs. Also `variant`, if one of the modes runs
// that.
std::string python_functions(const Program& program, std::span<const Mode> modes,
                             const Library& library);
// Defines `inputs`, which returns them. A model's are recipes, which its ways draw values from.
std::string python_inputs(const Program& program, const Dialect& dialect);
// Such as gradient(loss(call, 1)).
std::string to_python(const Mode& mode);

}  // namespace tensorhound
