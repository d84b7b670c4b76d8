// What running an API has shown about it: whether it is random, and whether it mixes elements.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "exec/outcome.h"
#include "ir/mode.h"
#include "oracle/accepted_kinds.h"
#include "oracle/input_summary.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

struct ApiTraits {
  struct Surveys {
    size_t all = 0;
    size_t random = 0;
  };

  size_t surveyed = 0;
  size_t random = 0;
  size_t filled = 0;     // calls with elements in their results
  size_t unwritten = 0;  // those whose elements were all just what the heap held
  size_t elementwise = 0;
  size_t without_result = 0;
  bool mixes_elements = false;
  bool takes_tensors = false;
  bool takes_float64 = false;
  bool takes_sparse = false;
  bool takes_quantized = false;
  bool takes_float8 = false;
  std::map<std::string, Surveys> without_option{};  // of the calls that left it at its default
  AcceptedKinds accepted{};                         // only beside a reference
  std::shared_ptr<const RuleSet> of_examples{};     // no check applies to a call that breaks these

  bool is_repeatable() const { return 16 * random <= surveyed && !leaves_results_unwritten(); }
  // A random API may be so only with an option, such as a rate of dropout.
  bool is_repeatable(const Call& call) const;
  bool leaves_results_unwritten() const { return 4 * unwritten > filled; }
  bool returns_nothing() const { return surveyed > 0 && without_result == surveyed; }
  bool is_elementwise() const { return !mixes_elements && elementwise >= 6; }

  // Of an accepted call.
  void add_types_of(const Call& call);
  // The modes in which to run an accepted call, and then what came of them.
  std::vector<Mode> survey_modes(const InputSummary& inputs) const;
  void add_survey(const Call& call, const InputSummary& inputs, std::span<const Outcome> seen);
};

inline Mode on_clean_heap(const Mode& mode) { return mode.then("on_heap_of", 0); }
inline Mode on_soiled_heap(const Mode& mode) { return mode.then("on_heap_of", 0x41); }
// Whether a number is made of the bytes of on_soiled_heap().
bool shows_the_heap(const Outcome& outcome);

}  // namespace tensorhound
