// Finds the first stage, and then the first part, of a compiler that makes a program fail.
#pragma once

#include <string>
#include <vector>

#include "oracle/programs/compiler_check.h"
#include "store/finding.h"
#include "triage/examination.h"

namespace tensorhound {

class Bisection {
 public:
  Bisection(const Compiler& compiler, const TestContext& context, const Deadline& deadline)
      : compiler_(compiler), context_(context), deadline_(deadline) {}

  // Moves the scenario to the earliest stage that fails, which is also the quickest to shrink with.
  void find_stage(Suspect& suspect, Scenario& scenario) const;
  // Makes the scenario as plain as the failure allows.
  void simplify(Suspect& suspect, Scenario& scenario) const;

  // Gives an error a quicker check, where that shows it too.
  void skip_kernels_if_possible(Suspect& suspect) const;
  // Those that act on the program, the earliest first: "KIND NAME", and perhaps " in FUNCTION".
  std::vector<std::string> parts_used(const Suspect& suspect) const;
  bool is_cured_without(const Suspect& suspect, const std::string& part) const;
  // Empty if there is none.
  std::string first_part_at_fault(const Suspect& suspect) const;

 private:
  bool adopt(Suspect& suspect, Scenario& scenario, const Scenario& other) const;

  const Compiler& compiler_;
  const TestContext& context_;
  Deadline deadline_;
};

// Whether failures of this kind by this part are one bug, whatever leads up to them. That holds for
// a rewrite, and for a pass that takes out a needed copy. Other parts serve many operators.
bool is_one_fault(const std::string& part, const std::string& subject);

// Gives a program's finding its API, title, identity and first suspect. `backend` is the compiler
// that the user named, and `stage` the one that the finding's case uses.
void name_cause(Finding& finding, const Suspect& suspect, const std::string& backend,
                const std::string& stage, const std::string& part);

// As a diagnosis holds it.
std::string gist_of_error(const Outcome& raised);

}  // namespace tensorhound
