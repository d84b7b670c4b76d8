// Where the other tests come from. Each source adds what it can before the deadline.
#pragma once

#include <cstdint>
#include <string>

#include "llm/chat.h"
#include "localize/failure.h"

namespace tensorhound {

struct Gathering {
  Failure& failure;
  Spectra& spectra;
  Deadline deadline;
  uint64_t seed;
};

// mutation.cc: edits of the script, stacked, with the mutator chosen by MCMC.
void gather_mutants(const Gathering& gathering);
// mutation.cc: rewrites of the script by a language model.
void gather_rewrites(const Gathering& gathering, Chat& model);
// single_calls.cc: generated calls, near those of the script and of other APIs.
void gather_generated_calls(const Gathering& gathering);
// single_calls.cc: the calls in the library's docs and in its own test samples.
void gather_written_calls(const Gathering& gathering);
// single_calls.cc. Throws UserError if pytest cannot run them.
void gather_test_suite(const Gathering& gathering, const std::string& path);

}  // namespace tensorhound
