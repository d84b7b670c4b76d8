// A program as Python functions, which the worker runs and scripts hold.
#pragma once

#include <span>
#include <string>

#include "ir/library.h"
#include "ir/mode.h"
#include "ir/program.h"

namespace tensorhound {

// Defines `call`, a function of the program's inputs. Also `variant`, if one of the modes runs
// that.
std::string python_functions(const Program& program, std::span<const Mode> modes,
                             const Library& library);
// Defines `inputs`, which returns them. A model's are recipes, which its ways draw values from.
std::string python_inputs(const Program& program, const Dialect& dialect);
// The lines that assign them, for a program that is no model.
std::string input_assignments(const Program& program, const Dialect& dialect);
std::vector<std::string> input_names_of(const Program& program, const Dialect& dialect);

// A statement of a program that is to be compiled, as Layer::spelling. {N} is operands_of()[N].
std::string spelling_of(const Program& program, size_t statement, const Dialect& dialect);

// The lines with which python_functions() starts for a program that is to be compiled with layers.
std::string python_layers(const Program& program, const Dialect& dialect);

}  // namespace tensorhound
