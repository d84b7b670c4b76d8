// Gets a check's verdict on a case, by running what its oracle asks for.
#pragma once

#include <vector>

#include "exec/executor.h"
#include "oracle/check.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

// What is under test, and what runs it. For a model, the API's name is the model's.
struct TestContext {
  const ApiDescription& api;
  Executor& executor;
  ApiTraits& api_traits;
  std::span<const RuleSet> rules{};
};

// Adds what this accepted call shows to the API's traits.
void survey_call(const Call& call, const TestContext& context, const Deadline& deadline);

// Whether the call leaves other values in its tensors.
bool writes_to_its_inputs(const Call& call, const ApiDescription& api, Executor& executor,
                          const Deadline& deadline);

bool has_only_empty_results(const Outcome& outcome);

// A case on its way to a verdict. Trials of one program may share a recording, and so their runs.
struct Trial {
  const Check& check;
  const Case& test;
  Recording& recording;
  // If this mode is in the recording, its outcome answers for each run of the tested one.
  const Mode* stand_in = nullptr;
  double most_seconds = check.cost.most_seconds;  // for one run

  Verdict verdict{};
  size_t runs = 0;     // that it was the first to ask for
  double seconds = 0;  // roughly, of those
};

// Gives each trial its verdict. What their oracles ask for goes to a worker together, in rounds.
// Those that share a recording must be next to each other.
void examine_all(std::span<Trial> trials, const TestContext& context, const Deadline& deadline);

// Runs the modes that the oracle asks for and the recording lacks, until it needs no more.
Verdict examine(const Check& check, const Case& test, const TestContext& context,
                const Deadline& deadline, Recording& recording);

// A case that has failed its check.
struct Suspect {
  Check check;
  Case test;
  Failure failure;

  const Claim& claim() const { return failure.claim ? *failure.claim : check.claim; }
};

// The same examination, for those who only want a failure.
std::optional<Suspect> suspect_in(const Check& check, Program program, const TestContext& context,
                                  const Deadline& deadline);

// Of one call. A NaN may only be what tells one element from the others.
Suspect on_finite_values_if_possible(Suspect suspect, const TestContext& context,
                                     const Deadline& deadline);

// Stops at the first call that ends the process. If the output then speaks of a lack of memory,
// this makes sure that the words are that call's own.
std::vector<Outcome> run_until_death(std::span<const Call> calls, const Library& library,
                                     Executor& executor, RunLimits limits);

}  // namespace tensorhound
