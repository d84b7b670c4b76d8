// Gap: something that a run was to show, and did not.
#pragma once

#include <string>

namespace tensorhound {

// Why a gap fails a run.
inline constexpr const char* kAlways = "always";
inline constexpr const char* kBecauseNamed = "named";
inline constexpr const char* kBecauseOwnCode = "own code";
inline constexpr const char* kBecauseWorkedBefore = "worked before";
inline constexpr const char* kBecauseStrict = "--strict";

// What only `fuzz --since` misses. Such a gap is one of that change, and no later run inherits it.
inline constexpr const char* kMissingImport = "import";
inline constexpr const char* kMissingChange = "change";

struct Gap {
  std::string target;   // an API, a model, or the command where the whole run lacks it
  std::string missing;  // "turn", "call", "comparison", "canary", or a mode's or an oracle's name
  std::string cause;    // with the next step
  std::string counts = kAlways;  // empty for a library's API that only a glob or a module names
  bool is_known = false;         // the baseline accepts it; this is not stored

  // As a baseline holds it.
  std::string line() const { return "gap|" + target + "|" + missing; }
};

}  // namespace tensorhound
