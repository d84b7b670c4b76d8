// The blocks, functions and files that the failing script ran, each with what speaks against it
// apart from the spectra.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "localize/failing_script.h"

namespace tensorhound {

struct SuspectFunction {
  std::string name;
  std::string file;
  std::vector<uint32_t> blocks{};       // indices of the failing script's places
  std::optional<size_t> stack_depth{};  // 0 is the innermost function that belongs to an operator
  bool ran_only_in_checks = true;
  bool ran_only_once = true;
  bool is_plumbing = false;
  // Where the compiler is at fault.
  bool is_outside_the_compiler = false;
  bool is_named_for_a_call = false;  // of the script, as a lowering or a decomposition is
  bool is_a_cure = false;            // the script passes when it is turned off
};

// What the script has done with less of its compiler.
struct CompilerBlame {
  bool is_at_fault = false;
  std::string stage{};               // the first that fails
  std::vector<std::string> cures{};  // the parts without which it passes

  // Empty where the compiler is not at fault, or no switch tells more.
  std::string cause() const {
    if (!is_at_fault) return "";
    if (!cures.empty()) return cures.front();
    return stage.empty() ? "" : "stage " + stage;
  }
};

struct Suspects {
  std::vector<SuspectFunction> functions;
  std::vector<int> lines;  // of each place; 0 where it is not known
  bool is_wrong_result = false;
  CompilerBlame blame{};
};

Suspects name_suspects(FailingScript& failure, const Spectra& spectra, const CompilerBlame& blame);

// Without the suffix of a kernel that is compiled once for each instruction set.
std::string native_file_name(std::string file);

}  // namespace tensorhound
