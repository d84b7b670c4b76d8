// All that an oracle may look at. An oracle is a pure function from these facts to a verdict, and
// never runs anything. If it asks for an outcome that has not been recorded, its verdict is void:
// triage/examination.h records what was missing, and asks it again.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "ir/api_description.h"
#include "ir/case.h"
#include "oracle/api_traits.h"
#include "oracle/verdict.h"
#include "spec/rules/contracts.h"

namespace tensorhound {

using Recording = std::deque<std::pair<Mode, Outcome>>;

// Null if the mode has not run.
inline const Outcome* outcome_in(const Recording& recording, const Mode& mode) {
  const auto found = std::ranges::find(recording, mode, &Recording::value_type::first);
  return found == recording.end() ? nullptr : &found->second;
}

class Facts {
 public:
  Facts(const Case& of, const ApiDescription& description, const ApiTraits& known,
        const Recording& recording)
      : test(of),
        api(description),
        api_traits(known),
        inputs(summarize_elements(of.program)),
        clauses(of.program.is_one_call() && !api.contracts.empty()
                    ? clauses_for(api.contracts, of.program.call_at(0))
                    : std::vector<AppliedClause>()),
        recording_(recording) {}

  // Of another case of the same program, with the same runs.
  Facts(const Case& of, const Facts& same)
      : test(of),
        api(same.api),
        api_traits(same.api_traits),
        inputs(same.inputs),
        clauses(same.clauses),
        recording_(same.recording_) {}

  // For another case of the same program. What that lacks is asked for with what this does.
  Verdict judged_as(const Case& other, const std::function<Verdict(Facts&)>& judge);

  // The modes have one host. An outcome that is missing reads as kNotRun.
  std::vector<const Outcome*> outcomes(std::span<const Mode> modes);
  const Outcome& outcome(const Mode& mode);
  const Outcome& got() { return outcome(test.tested); }
  const Outcome& want() { return outcome(*test.trusted); }

  bool is_promised(Promise promise) const;
  // The positions of the arguments of the case's one call that pass this test. None for several.
  std::vector<size_t> arguments_where(
      const std::function<bool(const Parameter&, const Value&)>& is_wanted) const;
  // Whether the plain call leaves other values in its inputs.
  bool writes_to_inputs();

  bool is_derivative() const { return test.tested.is_derivative(); }
  bool is_against_float64() const { return test.trusted == test.tested.then("in_float64"); }
  // How many terms one element of a result may be made of.
  double most_terms() const {
    return api_traits.is_elementwise() && !is_derivative() ? 1 : inputs.largest_tensor;
  }

  // The first modes that were asked for in vain. Later wishes may only follow from that gap.
  std::vector<Mode> take_missing() { return std::exchange(missing_, {}); }

  const Case& test;
  const ApiDescription& api;
  const ApiTraits& api_traits;
  const InputSummary inputs;
  const std::vector<AppliedClause>
      clauses;  // of the contracts, as they hold for the case's one call

 private:
  const Recording& recording_;
  std::vector<Mode> missing_;
};

}  // namespace tensorhound
