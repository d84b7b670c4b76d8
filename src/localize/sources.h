// Where the other tests come from. Each source adds what it can before the deadline.
#pragma once

#include <cstdint>
#include <string>

#include "learn/llm/chat.h"
#include "localize/suspects.h"

namespace tensorhound {

struct TestSearch {
  FailingScript& failure;
  Spectra& spectra;
  Deadline deadline;
  uint64_t seed;

  // With this share of the time that is left.
  TestSearch within(double share) const {
    return {failure, spectra, deadline.within(share * deadline.seconds_left()), seed};
  }
};

// mutation.cc: edits of the script, stacked, with the mutator chosen by MCMC.
void gather_mutants(const TestSearch& search);
// mutation.cc: rewrites of the script by a language model.
void gather_rewrites(const TestSearch& search, Chat& model);
// switches.cc: the script itself at each earlier stage of its compiler, and then without each part.
CompilerBlame gather_switched_runs(const TestSearch& search);
// switches.cc: the library's ordinary uses of its compiler.
void gather_ordinary_compiles(const TestSearch& search);
// neighbours.cc: of a compiled finding, its case with other dtypes and as shrinking would have it.
void gather_case_variations(const TestSearch& search);
// neighbours.cc: the calls that shrinking meets on its way from this one. Each differs in one thing
// from a call that fails. For a wrong result, the oracles say how each has ended.
void gather_neighbours(const TestSearch& search, const ApiDescription& api, const Call& call);
// single_calls.cc: generated calls, near those of the script and of other APIs.
void gather_generated_calls(const TestSearch& search);
// single_calls.cc: the calls in the library's docs and in its own test samples.
void gather_written_calls(const TestSearch& search);
// single_calls.cc. Throws UserError if pytest cannot run them.
void gather_test_suite(const TestSearch& search, const std::string& path);

}  // namespace tensorhound
