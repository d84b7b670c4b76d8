// What an outcome says about the call and about the library.
#pragma once

#include <string>

#include "exec/outcome.h"
#include "ir/library.h"

namespace tensorhound {

enum class OutcomeKind : uint8_t {
  kAccepted,
  kRejected,
  kTooCostly,  // ran out of memory or flooded the output, which is no bug
  kNoEvidence,
  // Findings. None of them says whether the input was valid.
  kCrash,
  kAssert,
  kHang,
};

struct NamedFrame {
  std::string object;    // the file's name, without its folder
  std::string function;  // empty where no symbol covers it

  // Whether either name starts with one of these.
  bool is_among(const std::vector<std::string>& prefixes) const;
};

// From the agent's record, or else from a sanitizer's report in the output.
std::vector<NamedFrame> named_stack(const Outcome& outcome);

inline bool is_finding(OutcomeKind kind) { return kind >= OutcomeKind::kCrash; }

OutcomeKind kind_of(const Outcome& outcome, const Library& library);

// The text with its numbers, lists and type names masked, so that one check in the library gives
// one text whatever the arguments were.
std::string mask_message(std::string_view message);

// The start of an error's message, fit to show beside a rule.
std::string gist_of(const Outcome& outcome);

// The phrases are in lower case, and the text may be in any.
bool mentions_any(const std::string& text, std::initializer_list<std::string_view> phrases);

// Sentences for the user, if the worker's confinement may have caused this error; else empty.
std::string advice_on_confinement(const std::string& error);
std::string advice_on_import(const std::string& error);

// Whether the error's class, or the check that raised it, is one by which the library says that it
// lacks this case, as opposed to its being broken.
bool admits_a_gap(const Outcome& rejection);

}  // namespace tensorhound
