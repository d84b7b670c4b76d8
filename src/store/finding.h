#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/case.h"
#include "ir/diagnosis.h"
#include "ir/tier.h"
#include "store/rate.h"

namespace tensorhound {

enum class FindingState : uint8_t {
  kPending,       // seen and saved, but no script has shown it yet
  kConfirmed,     // its script fails with its symptom
  kUnreproduced,  // it was pending, and proved no bug of its own, or did not show in a later run
  kFixed,         // it was confirmed, and a later run saw its script pass
};
inline constexpr std::array<std::string_view, 4> kFindingStateNames = {"pending", "confirmed",
                                                                       "unreproduced", "fixed"};

inline std::string_view name_of(FindingState state) {
  return kFindingStateNames[static_cast<size_t>(state)];
}

// One bug, however many calls and APIs reach it.
struct Finding {
  std::string id{};              // a short handle, derived from the fingerprint
  std::string fingerprint{};     // versioned, and free of addresses and line numbers
  std::string fingerprint_v1{};  // coarser; baselines of version 1 hold these
  std::string api{};
  std::string kind{};
  std::string oracle = "crash";
  std::string input = "unknown";
  FindingState state = FindingState::kPending;
  std::string symptom{};  // how its script fails: "SIGSEGV", an assert's marker, "timeout"
  std::string title{};
  std::vector<std::string> stack{};  // innermost first
  std::string library{};             // name and version
  // Format 1 kept only the call, and nothing of a model.
  std::optional<Case> test{};
  std::string script{};
  std::string got{};  // of a comparison: the suspect value, the trusted one, and why it is trusted
  std::string want{};
  std::string reason{};
  std::vector<std::string> suspects{};  // functions, likeliest first, where it was localised
  std::string severity{};               // "wrong" or "imprecise", where a number is at fault
  Rate rate{};
  std::vector<std::string> needs{};  // of its input; store/needs.h
  Diagnosis diagnosis{};
  std::vector<std::string> called_at{};  // FILE:LINE of each recorded call that shows it as it is

  // These are not stored.
  bool is_known = false;      // it is in the baseline, or in the base
  bool is_in_base = false;    // the revision of --since has it too
  bool is_unchecked = false;  // an earlier run found it, and this one could not try it
  bool is_tolerated = false;  // its tier is past --fail-on

  bool is_open() const { return state <= FindingState::kConfirmed; }
  bool is_settled() const {
    return state == FindingState::kConfirmed || state == FindingState::kFixed;
  }
  bool is_of_a_model() const { return !test || test->program.is_model(); }
  bool is_of_one_call() const { return test && test->program.is_one_call(); }
  bool is_of_a_compiled_program() const { return test && test->program.is_for_compilers; }
  std::vector<std::string> apis() const { return test ? test->program.apis() : std::vector{api}; }
  // Whether the stored call shows the bug when it is simply made.
  bool fails_by_itself() const {
    return oracle == "crash" || symptom.starts_with("AddressSanitizer");
  }
};

Tier tier_of(const Finding& finding);

// Such a crash depends on where things happen to lie in memory, more than any other.
inline bool is_heap_corruption(const Finding& finding) {
  return finding.diagnosis.sign == Sign::kHeapCorruption;
}

}  // namespace tensorhound
