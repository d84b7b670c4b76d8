#include "oracle/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "exec/outcome_kind.h"
#include "oracle/answers.h"
#include "oracle/exactness.h"
#include "oracle/losses.h"
#include "oracle/scopes.h"
#include "oracle/severity.h"

namespace tensorhound {
namespace {

// A wrong reference may agree by luck on a few elements.
constexpr int kOrdinaryDraws = 12;

Inconclusive excused(std::string_view reason) { return {std::string(reason), true}; }

// Where the contract lets a side leave a result out, that result is not compared.
std::vector<Result> without_optional_results(const Facts& facts, std::vector<Result> got,
                                             const std::vector<Result>& want) {
  const auto is_left_out = [](const Result& result) {
    return result.type.empty() || std::ranges::count(result.shape, 0) > 0;
  };
  for (const AppliedClause& applied : facts.clauses) {
    for (const auto& [result, axis] : applied.parts) {
      if (applied.clause->promise == Promise::kOptional &&
          result < std::min(got.size(), want.size()) &&
          (is_left_out(got[result]) || is_left_out(want[result])))
        got[result] = want[result];
    }
  }
  return got;
}

bool is_repeatable(Facts& facts, const Mode& tested) {
  return std::ranges::all_of(std::array{*facts.test.trusted, tested}, [&](const Mode& mode) {
    return repeats(facts, {mode, mode, on_clean_heap(mode), on_soiled_heap(mode)},
                   facts.outcome(mode));
  });
}

// Nothing if a difference is left.
std::optional<Verdict> explain(Facts& facts, const Agreement& agreement, Comparison& comparison) {
  std::string_view reason;
  const Mask mask = agreement.masking(facts, comparison);
  comparison.excuse_where([&](const Difference& each) {
    const std::string_view own = mask(each);
    if (!own.empty()) reason = own;
    return !own.empty();
  });
  if (!comparison.difference_in_numbers()) return excused(reason);
  if (const auto problem = measure_budgets(facts, agreement.spread, comparison)) return *problem;
  if (!comparison.difference_in_numbers() && reason.empty())
    return comparison.has_vacuous_budget() || agreement.spread.step > 0
               ? excused(agreement.spread.reason)
               : agreement_on(comparison.want(), true);
  const std::string_view loss = excuse_honest_losses(facts, agreement.spread, comparison);
  if (!comparison.difference_in_numbers()) return excused(reason.empty() ? loss : reason);
  return std::nullopt;
}

// A reference often computes in a wider dtype and leaves its result so. A kernel often keeps its
// totals in float32, and its indices in 32 bits.
std::optional<Difference> difference_in_odd_dtypes(const Facts& facts,
                                                   const Comparison& comparison) {
  for (size_t result = 0; result < comparison.got().size(); ++result) {
    const auto got = dtype_named(comparison.got()[result].type);
    const auto want = dtype_named(comparison.want()[result].type);
    if (!got || !want || got == want) continue;
    const bool is_of_an_input = std::ranges::any_of(
        facts.test.program.inputs, [&](const Input& input) { return input.tensor.dtype == got; });
    const bool is_usual = traits(*want).holds_whole_numbers()
                              ? traits(*got).holds_whole_numbers()
                              : traits(*got).category == traits(*want).category &&
                                    (is_of_an_input || got == DType::kFloat32);
    if (!is_usual) return Difference{Aspect::kDType, result};
  }
  return std::nullopt;
}

// None counts as another shape, but for a derivative, where it stands for zeros.
std::optional<Difference> difference_in_structure(const Facts& facts,
                                                  const Comparison& comparison) {
  if (const auto shapes = comparison.difference_in_shapes()) return shapes;
  for (size_t result = 0; result < comparison.got().size() && !facts.is_derivative(); ++result) {
    if (comparison.got()[result].class_name == "NoneType" &&
        !comparison.want()[result].type.empty())
      return Difference{Aspect::kShape, result};
  }
  return std::nullopt;
}

// A warning that ordinary values do not bring is the library's own word that this result is in
// doubt.
bool is_warned_of(Facts& facts) {
  const Mode counted = Mode().then("count_of_warnings").on(facts.test.tested.host);
  if (facts.api.is_own_code || !facts.test.program.is_one_call() || !facts.inputs.coarsest ||
      !facts.test.trusted->substitute.empty() || !can_run(counted, facts.api.library))
    return false;
  const auto count_in = [&](const Mode& mode) {
    const std::vector<Result>& results = facts.outcome(mode).results;
    return results.size() == 1 && results[0].numbers ? results[0].numbers->at(0) : 0;
  };
  const double here = count_in(counted);
  return here > 0 && here > count_in(counted.then("on_values_between", 0, 0.1, 0.9));
}

// Why the difference that is left is no fault; empty if it is one.
std::string_view failed_control(Facts& facts, const Agreement& agreement, const Mode& tested,
                                const Comparison& comparison, const Difference& difference) {
  if (has_no_value_to_differentiate(facts, comparison, difference)) return kNoSlope;
  if (is_too_large_to_align(facts, comparison, difference)) return kDoesNotApply;
  if (lacks_the_rank_it_needs(facts)) return kUndefined;
  if (is_warned_of(facts)) return kWarns;
  return !agreement.excuses_varying || is_repeatable(facts, tested) ? "" : kVaries;
}

// A finding shows the results as they were given, of which only this element is known to be wrong.
Difference as_given(Difference at, const Comparison& aligned, const Comparison& given) {
  if (are_identical(aligned.got(), given.got())) return at;
  if (aligned.got_at(at) != given.got_at(at) && !(given.error_at(at) > at.tolerance))
    at = given.difference_in_numbers().value_or(at);
  at.widest_tolerance = HUGE_VAL;
  return at;
}

// The chain rule adds terms that cancel, so half of a derivative's digits are as many as are due.
// In 16 bits its terms also underflow at ordinary sizes.
bool is_usual_loss_of_a_derivative(const Facts& facts, const Comparison& comparison,
                                   const Difference& at) {
  if (!facts.is_derivative() || !at.is_imprecise()) return false;
  const double epsilon = epsilon_of(comparison.precision_of(at.result));
  const bool is_small = comparison.error_at(at) <=
                        std::sqrt(epsilon) * std::max(1.0, comparison.largest_of(at.result));
  const bool cancels = at.naive_cause == NaiveCause::kLostDigits;
  return epsilon > epsilon_of(DType::kFloat32) ? cancels || is_small : cancels && is_small;
}

// A length may depend on the values, as the number of distinct ones does, or on chance.
bool has_settled_shapes(Facts& facts, const Spread& spread, const Mode& tested, size_t result) {
  const auto rank_in = [&](const Outcome& run) {
    return result < run.results.size() ? run.results[result].shape.size() : 0;
  };
  const bool is_of_rank = rank_in(facts.outcome(tested)) != rank_in(facts.want());
  const auto keep = [&](const std::vector<Mode>& modes, const Outcome& first) {
    return std::ranges::none_of(facts.outcomes(modes), [&](const Outcome* other) {
      return returned(*other) && (!is_of_rank || rank_in(*other) != rank_in(first)) &&
             Comparison(other->results, first.results, facts.inputs, {}).difference_in_shapes();
    });
  };
  const Mode& trusted = *facts.test.trusted;
  const DType dtype = facts.inputs.coarsest.value_or(DType::kFloat64);
  return keep(nudges_of(trusted, facts, dtype, spread.step), facts.want()) &&
         keep(spread.estimates, facts.want()) && (is_of_rank || is_repeatable(facts, tested));
}

Verdict judge_differing_numbers(Facts& facts, const Agreement& agreement, const Mode& tested,
                                const Comparison& given) {
  Comparison aligned(aligned_with_trusted(facts, given.got()), given.want(), facts.inputs,
                     agreement.leniency);
  std::optional<Difference> difference = difference_where_exact(facts, agreement.spread, aligned);
  if (!difference || !agreement.masking(facts, aligned)(*difference).empty()) {
    if (!aligned.difference_in_numbers()) return agreement_on(aligned.want(), true);
    if (std::optional<Verdict> verdict = explain(facts, agreement, aligned))
      return std::move(*verdict);
    difference = aligned.difference_in_numbers();
    difference->naive_cause = naive_cause_of(facts, agreement.spread, aligned, *difference);
    if (is_usual_loss_of_a_derivative(facts, aligned, *difference)) return excused(kRounding);
  }
  const std::string_view reason = failed_control(facts, agreement, tested, aligned, *difference);
  if (!reason.empty()) return excused(reason);
  return Failure{as_given(*difference, aligned, given), facts.outcome(tested), facts.want()};
}

// What a simpler check would put down to rounding, no check but this one can report.
bool differ_only_by_rounding(Facts& facts, const std::vector<Mode>& premise) {
  return std::ranges::all_of(std::span(premise).first(premise.size() - 1), [&](const Mode& mode) {
    const Agreement plainly = {
        .dtypes = Mismatch::kIsFine,
        .spread = {.is_trusted_wide = premise.back() == mode.then("in_float64")}};
    const auto judge = [&](Facts& simpler) -> Verdict {
      // Another order, sign or position may be right, but it rightly has another gradient too.
      const std::vector<Result>& got = simpler.got().results;
      if (got.size() != simpler.want().results.size() ||
          !are_identical(aligned_with_trusted(simpler, got), got))
        return Inconclusive{kOtherMeaning};
      return plainly(simpler);
    };
    const Verdict verdict = facts.judged_as({facts.test.program, mode, premise.back()}, judge);
    const auto* open = std::get_if<Inconclusive>(&verdict);
    return open == nullptr ? !is_failure(verdict) : open->reason == kRounding;
  });
}

bool holds(Facts& facts, std::vector<Mode> premise, const Leniency& leniency) {
  const auto any_differs = [&](const std::vector<const Outcome*>& all, const Leniency& allowed) {
    return std::ranges::any_of(all, [&](const Outcome* each) {
      return Comparison(each->results, all.back()->results, facts.inputs, allowed)
          .difference()
          .has_value();
    });
  };
  const auto all_returned = [](const std::vector<const Outcome*>& all) {
    return std::ranges::all_of(all, [](const Outcome* each) { return returned(*each); });
  };
  const std::vector<const Outcome*> here = facts.outcomes(premise);
  if (!all_returned(here)) return false;
  const bool is_rounded = any_differs(here, leniency);
  if (is_rounded && (leniency.relative > 0 || !differ_only_by_rounding(facts, premise)))
    return false;
  if (!facts.inputs.has_zeros && !facts.inputs.has_nonfinite) return true;
  // At zero or NaN, even a wrong factor gives the right result.
  for (Mode& mode : premise) mode = mode.then("on_values_between", 0, 0.1, 0.9);
  const std::vector<const Outcome*> elsewhere = facts.outcomes(premise);
  if (!all_returned(elsewhere)) return true;
  return is_rounded ? differ_only_by_rounding(facts, premise) : !any_differs(elsewhere, {0.1, 1});
}

}  // namespace

bool agree_on_ordinary_values(Facts& facts, const Mode& tested, const Mode& trusted) {
  constexpr std::array<std::pair<double, double>, 3> kRanges = {{{0.1, 0.9}, {-3, 3}, {1.1, 6}}};
  if (!facts.inputs.coarsest) return false;
  const double relative =
      budgets_allowed_in(*facts.inputs.coarsest) * epsilon_of(*facts.inputs.coarsest) / 4;
  int agreements = 0;
  for (int seed = 0; seed < kOrdinaryDraws; ++seed) {
    const auto [low, high] = kRanges[static_cast<size_t>(seed) % kRanges.size()];
    const Outcome& got = facts.outcome(tested.then("on_values_between", seed, low, high));
    if (got.status == Status::kRaised) continue;
    const Outcome& want = facts.outcome(trusted.then("on_values_between", seed, low, high));
    if (!returned(got) || !returned(want) ||
        Comparison(got.results, want.results, facts.inputs, {relative}).difference())
      return false;
    agreements += got.results.empty() || !got.results.front().numbers ? 0 : 1;
  }
  return 3 * agreements >= kOrdinaryDraws;
}

Inconclusive without_result(const Outcome& outcome, const char* refusal, const Library& library) {
  switch (kind_of(outcome, library)) {
    case OutcomeKind::kRejected: return {refusal};
    case OutcomeKind::kTooCostly: return {kOutOfMemory};
    case OutcomeKind::kCrash:
    case OutcomeKind::kAssert: return {kReportedElsewhere, false, true};
    default: return {kOutOfTime};
  }
}

std::optional<Verdict> judge_endings(Facts& facts, const Agreement& agreement) {
  const Library& library = facts.api.library;
  const Outcome& want = facts.want();
  const bool is_refused = facts.test.trusted->host == Host::kOtherInstall &&
                          kind_of(want, library) == OutcomeKind::kRejected;
  if (!returned(want) && !is_refused) return without_result(want, kTrustedRefuses, library);
  const Outcome& got = facts.got();
  if (const OutcomeKind kind = kind_of(got, library);
      kind == OutcomeKind::kCrash || kind == OutcomeKind::kAssert) {
    if (got.allocation_had_failed) return excused(kOutOfMemory);
    // A run of its own, since the trusted mode may be this one.
    if (!returned(facts.outcome({.host = facts.test.tested.host, .repeat = 1})))
      return Inconclusive{kReportedElsewhere, true, true};
    return Failure{{Aspect::kFailure}, got, want};
  }
  if (returned(got) && returned(want)) return std::nullopt;
  const Outcome& raiser = returned(got) ? want : got;
  if (returned(got) != returned(want) && raiser.status == Status::kRaised &&
      kind_of(raiser, library) == OutcomeKind::kRejected && agreement.is_wrong_to_raise &&
      agreement.is_wrong_to_raise(facts, raiser))
    return Failure{{Aspect::kRaised}, got, want};
  return without_result(raiser, returned(got) ? kTrustedRefuses : kTestedRefuses, library);
}

Verdict agreement_on(const std::vector<Result>& results, bool needs_numbers) {
  Inconclusive rest;
  for (const Result& result : results) {
    if (result.type.empty()) {
      // None stands for an optional result that was not asked for.
      if (result.class_name != "NoneType")
        rest.reason = fmt::format(kResultOfType, result.class_name);
    } else if (needs_numbers && !result.numbers) {
      rest.reason = kNoNumbers;
    } else {
      rest.was_compared = true;
    }
  }
  if (!rest.reason.empty()) return rest;
  return rest.was_compared ? Verdict(Agree()) : Inconclusive{kReturnsNothing};
}

bool repeats(Facts& facts, std::vector<Mode> modes, const Outcome& first) {
  for (size_t index = 0; index < modes.size(); ++index) modes[index].repeat = index + 1;
  return std::ranges::all_of(facts.outcomes(modes), [&](const Outcome* again) {
    return returned(*again) && are_identical(again->results, first.results);
  });
}

bool is_unexpected_error(const Facts& facts, const Outcome& error) {
  return !facts.inputs.has_extremes && !facts.inputs.has_nonfinite && !admits_a_gap(error);
}

bool is_accident_of_differentiating(Facts& facts, const Outcome& error) {
  // Backward kernels often lack the narrow dtypes, and each library says so in its own way.
  const bool is_narrow =
      epsilon_of(facts.inputs.coarsest.value_or(DType::kFloat64)) > epsilon_of(DType::kFloat32);
  if (is_narrow || error.origin == ErrorOrigin::kOwnCheck || !is_unexpected_error(facts, error))
    return false;
  // The function must have a value at the point, and on both sides of it. One that writes to an
  // input is rightly refused, unless it was given copies.
  const Outcome& plain = facts.outcome({});
  return returned(plain) && !holds_nonfinite(plain.results) &&
         !holds_nonfinite(facts.want().results) &&
         (may_write(facts.api) || !facts.writes_to_inputs());
}

Verdict Agreement::judge_results(Facts& facts, const Mode& tested) const {
  const Outcome& got = facts.outcome(tested);
  const Outcome& want = facts.want();
  const Comparison given(without_optional_results(facts, got.results, want.results), want.results,
                         facts.inputs, leniency);
  if (values != Values::kIgnored &&
      (is_left_undefined(facts) || (unless && facts.is_promised(*unless))))
    return Inconclusive{kUndefined};
  const std::optional<Difference> of_shapes = difference_in_structure(facts, given);
  if (of_shapes && shapes != Mismatch::kIsWrong) return Inconclusive{kOtherMeaning, !needs_trust};
  if (of_shapes &&
      (values != Values::kRounded || has_settled_shapes(facts, spread, tested, of_shapes->result)))
    return Failure{*of_shapes, got, want};
  if (dtypes != Mismatch::kIsFine && got.results.size() == want.results.size()) {
    if (const auto difference = dtypes == Mismatch::kIsWrongIfOdd
                                    ? difference_in_odd_dtypes(facts, given)
                                    : given.difference_in_dtypes())
      return dtypes == Mismatch::kIsIncomparable ? Verdict(excused(kOtherMeaning))
                                                 : Failure{*difference, got, want};
  }
  if (of_shapes) return excused(kIllConditioned);
  if (values == Values::kIgnored) return agreement_on(given.want(), false);
  if (facts.is_promised(Promise::kRandom)) return Inconclusive{kVaries};
  if (facts.is_promised(Promise::kUnspecified)) return Inconclusive{kUndefined};
  if (!given.difference_in_numbers() &&
      (values == Values::kExact || !difference_where_exact(facts, spread, given)))
    return agreement_on(given.want(), true);

  if (needs_trust && !agree_on_ordinary_values(facts, tested, *facts.test.trusted))
    return Inconclusive{kOtherMeaning};
  if (values == Values::kExact) return Failure{*given.difference_in_numbers(), got, want};
  return judge_differing_numbers(facts, *this, tested, given);
}

Verdict Agreement::operator()(Facts& facts) const {
  const std::optional<Verdict> ending = judge_endings(facts, *this);
  const Verdict verdict = ending ? *ending : judge_results(facts, facts.test.tested);
  const auto* failure = std::get_if<Failure>(&verdict);
  // A crash is told apart by its stack, whatever else is wrong.
  return failure != nullptr && failure->difference.aspect != Aspect::kFailure &&
                 !holds(facts, premise, leniency)
             ? excused(kReportedElsewhere)
             : verdict;
}

}  // namespace tensorhound
