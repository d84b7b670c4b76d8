// A check runs a program in two modes that must agree, or in one that must end well. An oracle is a
// family of checks, in one file of oracle/oracles.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "exec/worker_options.h"
#include "oracle/facts.h"
#include "support/random.h"

namespace tensorhound {

enum class Sizes : uint8_t { kSmall, kMedium, kAny, kLarge };

// The calls that a check is for.
struct Applicability {
  std::function<bool(const Call&, const InputSummary&, const ApiTraits&)> applies = [](auto&...) {
    return true;
  };
  // Brings a call into that range.
  std::function<void(Call&, const ApiTraits&, Random&)> prepare = [](auto&...) {};
  bool is_exact = false;  // no rounding is involved, and random results do not matter
  bool needs_elementwise_api = false;
  bool takes_rejected_calls = false;
  Sizes sizes = Sizes::kAny;
  bool takes_random_apis = false;  // since it can tell whether the API is meant to be random
  bool may_never_work = false;  // an error is a fault even if the tested mode has always raised it
  bool takes_text = false;
  bool takes_float8 = false;
  // The API's rules say nothing of the call, as where the API never gets it as it is.
  bool is_outside_the_rules = false;
  // Its faults lie in ranks and options more than in dtypes and lengths, and each call is dear.
  bool seeks_variety = false;
  // It gets no share of the time, but some of the calls that have raised each error.
  bool is_for_rejected_calls = false;
};

struct Cost {
  double weight = 1;         // its share of the time
  double seconds = 0.0005;   // roughly, for one call
  double start_seconds = 0;  // once in a job, for all the checks of its host
  double most_seconds = 2;   // for one run
  // Where most of that time goes to compiling: the sets of values that a call may then get, and the
  // calls that may share one compile.
  size_t values_per_shape = 1;
  size_t calls_at_once = 1;
};

// What a check holds the tested results to, and so the canaries that it must catch.
struct Demands {
  bool values = true;
  bool shapes = false;
  bool dtypes = false;
  // It looks at the arguments after the call, which say nothing of what an API returns.
  bool is_of_arguments = false;
};
inline constexpr Demands kAllDemands = {true, true, true};

struct Check {
  Claim claim;
  Mode tested{};
  std::optional<Mode> trusted = Mode();
  std::function<Verdict(Facts&)> judge;
  Applicability scope{};
  Cost cost{};
  Demands demands{};
  // A cheaper mode that has the first look. The judge asks for the tested one only if that fails.
  std::optional<Mode> screen{};
  // Modes that do only the first part of the tested one's work, from the least on.
  std::vector<Mode> stages{};
  // What follows a call that builds an object, and which of those statements are compared.
  std::vector<Statement> history{};
  std::vector<ValueId> outputs{};

  Case case_of(Program program) const;
  bool applies(const Call& call, const ApiTraits& api_traits) const;
  // Tells it from the other checks.
  std::string key() const;
};

using Checks = std::vector<Check>;

struct OracleOptions {
  std::vector<std::string> chosen{};  // all that apply, where this is empty
  std::string device{};
  Install against{};
  std::string reference{};        // a dotted name
  double most_elements = 0x1p25;  // of one tensor
  double memory_bytes = 0;        // that a call may take
  std::string paired_weights{};   // OWN=THEIRS,..., where a layer and its reference differ in names
  std::string compiler{};         // in place of the library's usual one
  // The other install is an earlier revision, so only what has got worse matters.
  bool is_against_a_base = false;
  bool is_for_recorded_calls = false;  // which keep their sizes and their values

  bool includes(std::string_view oracle) const {
    return chosen.empty() || std::ranges::count(chosen, oracle) > 0;
  }
  // Whether a flag names this oracle, or gives what only it uses.
  bool asks_for(std::string_view oracle) const {
    return includes(oracle) && (!chosen.empty() || is_given(oracle));
  }
  bool is_given(std::string_view oracle) const {
    return (oracle == "reference" && !reference.empty()) ||
           (oracle == "compile" && !compiler.empty()) || (oracle == "device" && !device.empty()) ||
           (oracle == "version" && !against.empty());
  }
  bool compares() const {
    return chosen.empty() || std::ranges::count(chosen, "crash") < std::ssize(chosen);
  }
};

// Whether the library has all the ways that the mode's steps name.
bool can_run(const Mode& mode, const Library& library);

}  // namespace tensorhound
