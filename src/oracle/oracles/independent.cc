// An API must agree with other code for the same function: the library's own decomposition, and
// what NumPy, SciPy or mpmath have under its name.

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

Mode by_reference(const std::string& name) {
  return Mode{.substitute = std::string(kArgumentsOnly)}.then("by_reference", name);
}

bool is_slow(const std::string& reference) { return reference.starts_with("mpmath."); }

bool suits(const std::string& reference, const InputSummary& inputs) {
  return !is_slow(reference) || (inputs.largest_tensor <= kMostExactElements &&
                                 !inputs.has_extremes && !inputs.has_nonfinite);
}

// Another reference that means the same, and gives what the library gave, shows that the first one
// is at fault, or that conventions differ.
Verdict with_third_opinion(Facts& facts, Verdict verdict, bool has_more_digits = false) {
  const auto* failure = std::get_if<Failure>(&verdict);
  if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
  const Difference& at = failure->difference;
  const Result& got = failure->got.results[at.result];
  for (const std::string& reference : facts.api.references) {
    const Mode third = by_reference(reference);
    if (third == *facts.test.trusted || !suits(reference, facts.inputs)) continue;
    const auto* numbers = numbers_like(got, facts.outcome(third).results, at.result);
    if (numbers == nullptr) continue;
    const double own = (*got.numbers)[at.number];
    const double other = (*numbers)[at.number];
    const bool is_alike = own == other || std::abs(own - other) <= at.tolerance ||
                          (std::isnan(own) && std::isnan(other));
    // A reference of more digits outweighs one that may well share the library's algorithm.
    const bool is_outweighed = has_more_digits && at.aspect == Aspect::kValue && at.is_imprecise();
    if (is_alike && !is_outweighed && agree_on_ordinary_values(facts, facts.test.tested, third))
      return Inconclusive{"references disagree", true};
  }
  return verdict;
}

Check against_reference(const std::string& reference) {
  const Agreement agreement{.dtypes = Mismatch::kIsFine,
                            .shapes = Mismatch::kIsIncomparable,
                            .spread = {.is_trusted_wide = true},
                            .needs_trust = true};
  const auto judge = [=](Facts& facts) -> Verdict {
    if (!suits(reference, facts.inputs)) return Inconclusive{"the check does not apply"};
    return with_third_opinion(facts, agreement(facts), is_slow(reference));
  };
  const auto applies = [=](const Call& call, const InputSummary& inputs,
                           const ApiTraits& /*traits*/) {
    return inputs.coarsest && !inputs.has_empty && !inputs.has_dtype_argument &&
           !call.signature->constructor_arity && suits(reference, inputs);
  };
  // The precision oracle sees to the narrower dtypes. Float64 has no other truth than this.
  const auto prepare = [](Call& call, const ApiTraits& known, Random& random) {
    make_contiguous(call, known, random);
    if (known.takes_float64) set_float_dtypes(call, DType::kFloat64);
  };
  return {.claim = {.oracle = "independent",
                    .title = "differs from " + reference,
                    .reason = fmt::format("{} gives `want`. It agrees on ordinary values, and no "
                                          "other reference sides with `got`.",
                                          reference),
                    .reference = split(reference, '.').front()},
          .trusted = by_reference(reference),
          .judge = judge,
          .scope = {.applies = applies,
                    .prepare = prepare,
                    .sizes = is_slow(reference) ? Sizes::kSmall : Sizes::kMedium},
          .cost = {2, is_slow(reference) ? 0.005 : 0.001}};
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
       .cost = {4, 0.002}}};
  for (const std::string& reference : api.references)
    checks.push_back(against_reference(reference));
  return checks;
}

}  // namespace tensorhound
