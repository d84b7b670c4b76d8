#include "oracle/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "exec/outcome_kind.h"
#include "oracle/domain.h"
#include "oracle/exactness.h"
#include "oracle/severity.h"

namespace tensorhound {
namespace {

// A wrong reference may agree by luck on a few elements.
constexpr int kOrdinaryDraws = 12;

Inconclusive excused(std::string_view reason) { return {std::string(reason), true}; }

// After the first result may come aids to the gradient, which not every kernel needs.
bool is_left_out_on_one_side(const Comparison& comparison, const Difference& difference) {
  return difference.result > 0 &&
         std::ranges::any_of(std::array{&comparison.got(), &comparison.want()},
                             [&](const auto* side) {
                               return (*side)[difference.result].shape == std::vector<int64_t>{0};
                             });
}

bool is_repeatable(Facts& facts, const Mode& tested) {
  return std::ranges::all_of(std::array{*facts.test.trusted, tested}, [&](const Mode& mode) {
    return repeats(facts, {mode, mode, on_clean_heap(mode), on_soiled_heap(mode)},
                   facts.outcome(mode));
  });
}

// Gives the last reason, if it excused anything.
std::string_view apply_excuses(Facts& facts, const Excuse& excuse, Comparison& comparison) {
  std::string_view last;
  while (const std::optional<Difference> difference = comparison.difference_in_numbers()) {
    const std::string_view reason = excuse(facts, comparison, *difference);
    if (reason.empty()) break;
    last = reason;
    comparison.excuse(difference->result);
  }
  return last;
}

// Nothing if a difference is left.
std::optional<Verdict> explain(Facts& facts, const Agreement& agreement, Comparison& comparison) {
  std::string_view reason = apply_excuses(facts, agreement.excuse, comparison);
  if (!comparison.difference_in_numbers()) return excused(reason);
  if (const auto problem = measure_budgets(facts, agreement.spread, comparison)) return *problem;
  if (!comparison.difference_in_numbers() && reason.empty())
    return comparison.has_vacuous_budget() || agreement.spread.step > 0
               ? excused(agreement.spread.reason)
               : agreement_on(comparison.want(), true);
  for (const std::string_view later : {apply_excuses(facts, agreement.excuse, comparison),
                                       excuse_honest_losses(facts, agreement.spread, comparison)})
    reason = later.empty() ? reason : later;
  if (!comparison.difference_in_numbers()) return excused(reason);
  return std::nullopt;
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

// The shape may depend on the values, as the number of distinct ones does.
bool has_settled_shapes(Facts& facts, const Spread& spread, const Mode& tested) {
  const auto has_other_shapes = [&](const Outcome* nearby) {
    return returned(*nearby) && Comparison(nearby->results, facts.want().results, facts.inputs, {})
                                    .difference_in_shapes();
  };
  return std::ranges::none_of(facts.outcomes(nudges_of(
                                  *facts.test.trusted, facts,
                                  facts.inputs.coarsest.value_or(DType::kFloat64), spread.step)),
                              has_other_shapes) &&
         std::ranges::none_of(facts.outcomes(spread.estimates), has_other_shapes) &&
         is_repeatable(facts, tested);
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
  if (!all_returned(here) || any_differs(here, leniency)) return false;
  if (!facts.inputs.has_zeros && !facts.inputs.has_nonfinite) return true;
  // At zero or NaN, even a wrong factor gives the right result.
  for (Mode& mode : premise) mode = mode.then("on_values_between", 0, 0.1, 0.9);
  const std::vector<const Outcome*> elsewhere = facts.outcomes(premise);
  return !all_returned(elsewhere) || !any_differs(elsewhere, {0.1, 1});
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

// Which elements of a matrix a NaN reaches depends on the algorithm, unless it only compares them.
std::optional<Inconclusive> unfit_inputs(const Facts& facts) {
  if (facts.inputs.has_nonfinite_matrix && !facts.api_traits.is_elementwise() &&
      !facts.api_traits.only_compares())
    return Inconclusive{"a matrix that is not finite"};
  return std::nullopt;
}

Inconclusive without_result(const Outcome& outcome, std::string_view side, const Library& library) {
  switch (kind_of(outcome, library)) {
    case OutcomeKind::kRejected: return {fmt::format("the {} mode refuses the call", side)};
    case OutcomeKind::kTooCostly: return {"out of memory"};
    case OutcomeKind::kCrash:
    case OutcomeKind::kAssert: return {fmt::format("the {} mode fails", side), false, true};
    default: return {"out of time"};
  }
}

std::optional<Verdict> judge_endings(Facts& facts, const Agreement& agreement) {
  const Library& library = facts.api.library;
  const Outcome& want = facts.want();
  const bool is_refused = facts.test.trusted->host == Host::kOtherInstall &&
                          kind_of(want, library) == OutcomeKind::kRejected;
  if (!returned(want) && !is_refused) return without_result(want, "trusted", library);
  const Outcome& got = facts.got();
  if (const OutcomeKind kind = kind_of(got, library);
      kind == OutcomeKind::kCrash || kind == OutcomeKind::kAssert) {
    if (got.allocation_had_failed) return excused("out of memory");
    // A run of its own, since the trusted mode may be this one.
    if (!returned(facts.outcome({.host = facts.test.tested.host, .repeat = 1})))
      return Inconclusive{"the plain call fails too", true, true};
    return Failure{{Aspect::kFailure}, got, want};
  }
  if (returned(got) && returned(want)) return std::nullopt;
  const Outcome& raiser = returned(got) ? want : got;
  if (returned(got) != returned(want) && raiser.status == Status::kRaised &&
      kind_of(raiser, library) == OutcomeKind::kRejected && agreement.is_wrong_to_raise &&
      agreement.is_wrong_to_raise(facts, raiser))
    return Failure{{Aspect::kRaised}, got, want};
  return without_result(raiser, returned(got) ? "trusted" : "tested", library);
}

Verdict agreement_on(const std::vector<Result>& results, bool needs_numbers) {
  Inconclusive rest;
  for (const Result& result : results) {
    if (result.type.empty()) {
      // None stands for an optional result that was not asked for.
      if (result.class_name != "NoneType")
        rest.reason = fmt::format("a result of type {} cannot be compared", result.class_name);
    } else if (needs_numbers && !result.numbers) {
      rest.reason = "a result that is sparse or not numeric";
    } else {
      rest.was_compared = true;
    }
  }
  if (!rest.reason.empty()) return rest;
  return rest.was_compared ? Verdict(Agree()) : Inconclusive{"the call returns nothing"};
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
  // The function must have a value at the point, and on both sides of it.
  const Outcome& plain = facts.outcome({});
  return returned(plain) && !holds_nonfinite(plain.results) &&
         !holds_nonfinite(facts.want().results);
}

Verdict Agreement::judge_results(Facts& facts, const Mode& tested) const {
  Comparison comparison(facts.outcome(tested).results, facts.want().results, facts.inputs,
                        leniency);
  const auto failure = [&](const Difference& difference) {
    return Failure{difference, facts.outcome(tested), facts.want()};
  };
  if (const auto difference = comparison.difference_in_shapes()) {
    if (is_left_out_on_one_side(comparison, *difference)) return excused("an optional result");
    if (shapes != Mismatch::kIsWrong) return Inconclusive{"other shapes", !needs_trust};
    if (values == Values::kRounded && !has_settled_shapes(facts, spread, tested))
      return excused("the shape depends on the values");
    return failure(*difference);
  }
  if (const auto difference = comparison.difference_in_dtypes();
      difference && dtypes != Mismatch::kIsFine)
    return dtypes == Mismatch::kIsWrong ? Verdict(failure(*difference)) : excused("other dtypes");
  if (values == Values::kIgnored) return agreement_on(comparison.want(), false);
  std::optional<Difference> difference = values == Values::kExact
                                             ? comparison.difference_in_numbers()
                                             : difference_where_exact(facts, spread, comparison);
  if (!difference && !comparison.difference_in_numbers())
    return agreement_on(comparison.want(), true);
  if (needs_trust && !agree_on_ordinary_values(facts, tested, *facts.test.trusted))
    return Inconclusive{"the two differ on ordinary values too"};
  if (values == Values::kExact) return failure(*difference);
  if (difference) {
    if (const std::string_view reason = excuse(facts, comparison, *difference); !reason.empty())
      return excused(reason);
  } else {
    if (std::optional<Verdict> verdict = explain(facts, *this, comparison))
      return std::move(*verdict);
    difference = comparison.difference_in_numbers();
    difference->naive_cause = naive_cause_of(facts, spread, comparison, *difference);
    if (is_usual_loss_of_a_derivative(facts, comparison, *difference))
      return excused("cancellation");
  }
  if (const std::string_view reason = outside_the_domain(facts, comparison, *difference);
      !reason.empty())
    return excused(reason);
  return !excuses_varying || is_repeatable(facts, tested) ? Verdict(failure(*difference))
                                                          : excused("the result varies");
}

Verdict Agreement::operator()(Facts& facts) const {
  if (const auto reason = values == Values::kRounded ? unfit_inputs(facts) : std::nullopt)
    return *reason;
  const std::optional<Verdict> ending = judge_endings(facts, *this);
  const Verdict verdict = ending ? *ending : judge_results(facts, facts.test.tested);
  const auto* failure = std::get_if<Failure>(&verdict);
  // A crash is told apart by its stack, whatever else is wrong.
  return failure != nullptr && failure->difference.aspect != Aspect::kFailure &&
                 !holds(facts, premise, leniency)
             ? excused("a simpler check fails first")
             : verdict;
}

}  // namespace tensorhound
