// An API must agree with other code for the same function: the library's own decomposition, and
// what NumPy, SciPy, mpmath or another installed library have under its name.

#include <fmt/format.h>

#include <cmath>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// mpmath takes about a millisecond for a number, and far longer for a huge one.
constexpr double kMostExactElements = 16;
constexpr double kSecondsToImportLibraries = 10;
constexpr double kMostSecondsToImport = 60;
constexpr std::string_view kWhyTrusted =
    " gives `want`. It agrees on ordinary values, and no other reference sides with `got`.";

Mode by_reference(const std::string& name) {
  return Mode{.substitute = std::string(kArgumentsOnly)}.then("by_reference", name);
}

Mode by_library(const std::string& library, const ApiDescription& api) {
  return Mode{.host = Host::kOtherLibrary, .substitute = std::string(kArgumentsOnly)}.then(
      "by_" + library, lowercase(last_component(api.name)));
}

bool is_slow(const std::string& reference) { return reference.starts_with("mpmath."); }

// mpmath has only one zero, and the sign of a zero picks the side of a branch cut.
bool suits(const std::string& reference, const InputSummary& inputs) {
  return !is_slow(reference) ||
         (inputs.largest_tensor <= kMostExactElements && !inputs.has_extremes &&
          !inputs.has_nonfinite && !inputs.has_negative_zeros);
}

// Whether this reference means the same as the API, and gives the number that one side gave.
bool sides_with(Facts& facts, const Mode& third, const Outcome& side, const Difference& at) {
  const Result& result = side.results[at.result];
  const auto* numbers = numbers_like(result, facts.outcome(third).results, at.result);
  if (numbers == nullptr) return false;
  const double own = (*result.numbers)[at.number];
  const double other = (*numbers)[at.number];
  const bool is_alike = own == other || std::abs(own - other) <= at.tolerance ||
                        (std::isnan(own) && std::isnan(other));
  return is_alike && agree_on_ordinary_values(facts, facts.test.tested, third);
}

// Other libraries are asked only by each other, since they take seconds to import.
std::vector<Mode> third_opinions(const Facts& facts) {
  std::vector<Mode> modes;
  for (const std::string& reference : facts.api.references) {
    if (suits(reference, facts.inputs)) modes.push_back(by_reference(reference));
  }
  for (const std::string& library : facts.api.other_libraries) {
    if (facts.test.trusted->host == Host::kOtherLibrary)
      modes.push_back(by_library(library, facts.api));
  }
  std::erase(modes, *facts.test.trusted);
  return modes;
}

// Another reference that gives what the library gave shows that the first one is at fault, or that
// conventions differ.
Verdict with_third_opinion(Facts& facts, Verdict verdict, bool has_more_digits = false) {
  const auto* failure = std::get_if<Failure>(&verdict);
  if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
  const Difference& at = failure->difference;
  // A reference of more digits outweighs one that may well share the library's algorithm.
  if (has_more_digits && at.aspect == Aspect::kValue && at.is_imprecise()) return verdict;
  for (const Mode& third : third_opinions(facts)) {
    if (sides_with(facts, third, failure->got, at)) return Inconclusive{kReferencesDisagree, true};
  }
  return verdict;
}

Verdict judge_against_namesake(Facts& facts) {
  return Agreement{.dtypes = Mismatch::kIsFine,
                   .shapes = Mismatch::kIsIncomparable,
                   .spread = {.is_trusted_wide = true},
                   .needs_trust = true}(facts);
}

bool has_plain_arrays(const Call& call, const InputSummary& inputs, const ApiTraits& /*traits*/) {
  return inputs.coarsest && !inputs.has_empty && !inputs.has_dtype_argument &&
         !call.signature->constructor_arity;
}

// Of two libraries, either may be the wrong one, and each has its own rules for NaN.
Verdict judge_against_library(Facts& facts) {
  if (facts.inputs.has_nonfinite) return Inconclusive{kDoesNotApply};
  if (!returned(facts.want()))
    return without_result(facts.want(), kTrustedRefuses, facts.api.library);
  Verdict verdict = with_third_opinion(facts, judge_against_namesake(facts));
  const auto* failure = std::get_if<Failure>(&verdict);
  if (failure == nullptr || !failure->difference.is_in_numbers() || !facts.api.is_of_the_library)
    return verdict;
  for (const Mode& third : third_opinions(facts)) {
    if (sides_with(facts, third, failure->want, failure->difference)) return verdict;
  }
  return Inconclusive{kReferencesDisagree, true};
}

Check against_library(const std::string& library, const ApiDescription& api) {
  const std::string function = fmt::format("{}'s {}", library, lowercase(last_component(api.name)));
  return {.claim = {.oracle = "independent",
                    .title = "differs from " + function,
                    .reason = function + std::string(kWhyTrusted),
                    .reference = library},
          .trusted = by_library(library, api),
          .judge = judge_against_library,
          .scope = {.applies = has_plain_arrays, .prepare = widen, .sizes = Sizes::kSmall},
          .cost = {1, 0.003, kSecondsToImportLibraries, kMostSecondsToImport}};
}

// The precision oracle sees to the narrower dtypes. Float64 has no other truth than a reference.
Check against_reference(const std::string& reference, double weight) {
  const auto judge = [=](Facts& facts) -> Verdict {
    if (!suits(reference, facts.inputs)) return Inconclusive{kDoesNotApply};
    return with_third_opinion(facts, judge_against_namesake(facts), is_slow(reference));
  };
  const auto applies = [=](const Call& call, const InputSummary& inputs, const ApiTraits& known) {
    return has_plain_arrays(call, inputs, known) && suits(reference, inputs);
  };
  return {.claim = {.oracle = "independent",
                    .title = "differs from " + reference,
                    .reason = reference + std::string(kWhyTrusted),
                    .reference = split(reference, '.').front()},
          .trusted = by_reference(reference),
          .judge = judge,
          .scope = {.applies = applies,
                    .prepare = widen,
                    .sizes = is_slow(reference) ? Sizes::kSmall : Sizes::kMedium},
          .cost = {weight, is_slow(reference) ? 0.005 : 0.001}};
}

// The operators of the backward pass have decompositions of their own.
Check of_the_backward_pass(const Check& forward, const ApiDescription& api) {
  Check check = forward;
  check.claim.subject = "gradient";
  check.claim.title = "has a gradient that differs from its own decomposition's";
  check.tested = gradient_of(differentiable_mode(api));
  check.trusted = check.tested.then("by_backward_decompositions");
  check.judge = Agreement();
  check.scope.applies = [](auto&, auto& inputs, auto&) { return is_differentiable(inputs); };
  check.cost = {2, 0.003};
  return check;
}

}  // namespace

Checks independent_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  Checks checks = {
      {.claim =
           {.oracle = "independent",
            .subject = "decomposition",
            .title = "differs from its own decomposition",
            .reason =
                "The library's decomposition, which its compilers use in its place, gives `want`.",
            .reference = "decompositions"},
       .trusted = Mode().then("by_decompositions"),
       .judge = [](Facts& facts) { return with_third_opinion(facts, Agreement()(facts)); },
       .scope = {.applies = [](auto&, auto& inputs, auto&) { return inputs.tensors > 0; },
                 .prepare = make_contiguous,
                 .sizes = Sizes::kMedium},
       .cost = {6, 0.002}}};
  checks.push_back(of_the_backward_pass(checks.front(), api));
  // Where each shape is compiled, this is the one second opinion that costs no compile of its own.
  const double weight = api.library.compiles_each_shape ? 10 : 2;
  for (const std::string& reference : api.references)
    checks.push_back(against_reference(reference, weight));
  for (const std::string& library : api.other_libraries)
    checks.push_back(against_library(library, api));
  return checks;
}

}  // namespace tensorhound
