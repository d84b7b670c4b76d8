// Tests as fault localisation sees them: where each went, and how it ended.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "exec/coverage/place.h"

namespace tensorhound {

enum class Source : uint8_t { kHuman, kFuzzer, kRules, kLlm };
inline constexpr std::array<std::string_view, 4> kSourceNames = {"human", "fuzzer", "rules", "llm"};

enum class Ending : uint8_t {
  kPasses,
  kFails,      // the way the script does
  kUndecided,  // it may have run the fault with nothing to notice, so it only breaks ties
};

struct Test {
  Source source;
  Ending ending;
  bool is_near;  // a variation of the failing script, and not a test of something else
  std::vector<uint32_t> places{};  // as indices into Spectra::places
  bool is_a_stage = false;         // the script itself, with only the first part of its compiler
};

// Only what the failing script reached can be at fault, so nothing else is kept.
class Spectra {
 public:
  // In order of first execution.
  explicit Spectra(std::span<const Place> failing);

  const std::vector<Place>& places() const { return places_; }
  const std::vector<Test>& tests() const { return tests_; }
  std::vector<uint32_t> indices_of(std::span<const Place> reached) const;
  void add(Source source, Ending ending, bool is_near, std::span<const Place> reached);
  void mark_last_as_a_stage() { tests_.back().is_a_stage = true; }

  // For each unrelated test, the functions that it entered, of all the library.
  const std::vector<std::vector<Place>>& unrelated_functions(Source source) const {
    return unrelated_functions_[static_cast<size_t>(source)];
  }

 private:
  std::vector<Place> places_;
  std::unordered_map<uint64_t, uint32_t> indices_;
  std::vector<Test> tests_;
  std::array<std::vector<std::vector<Place>>, kSourceNames.size()> unrelated_functions_;
};

}  // namespace tensorhound
