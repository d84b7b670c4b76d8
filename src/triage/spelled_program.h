// A finding's program, its inputs and its modes, written in a library's idioms.
#pragma once

#include <string>
#include <vector>

#include "ir/api_description.h"
#include "store/finding.h"
#include "triage/idioms.h"

namespace tensorhound {

class SpelledProgram {
 public:
  // `own_text` is the program as the idioms' printer gave it, if they have one.
  SpelledProgram(const Finding& finding, const ApiDescription& api, const Idioms& idioms,
                 std::string own_text);

  // Also notes what `definitions` must hold for this mode.
  SpelledMode spell(const Mode& mode, size_t result);

  // From the imports to the inputs.
  std::string definitions() const;
  // The lines that make the inputs again, if a run may have changed them.
  std::string fresh_inputs() const;

  const Idioms& idioms() const { return idioms_; }

 private:
  std::string functions() const;

  const Finding& finding_;
  const Program& program_;
  const ApiDescription& api_;
  const Idioms& idioms_;
  std::string own_text_;
  std::vector<std::string> names_;
  std::vector<Mode> modes_;
  std::vector<SpelledMode> spelled_;
};

}  // namespace tensorhound
