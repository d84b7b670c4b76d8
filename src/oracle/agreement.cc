#include "oracle/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "exec/outcome_kind.h"

namespace tensorhound {
namespace {

constexpr size_t kNudgesAtOnce = 4;
// Beyond this, a NaN or an infinity from finite inputs may be a long sum or product overflowing.
constexpr double kMostElementsWithoutOverflow = 4;

Inconclusive excused(std::string_view reason) { return {std::string(reason), true}; }

// Such a cast is undefined: one kernel wraps around, and another stops at the end of the range.
bool may_be_cast_out_of_range(const InputSummary& inputs, const Comparison& comparison,
                              const Difference& difference) {
  const std::optional<DType> dtype = dtype_named(comparison.want()[difference.result].type);
  if (!dtype || !inputs.coarsest || !inputs.has_dtype_argument) return false;
  return std::ranges::any_of(
      std::array{&comparison.got(), &comparison.want()}, [&](const auto* side) {
        const double number = (*(*side)[difference.result].numbers)[difference.number];
        return number == traits(*dtype).lowest || number == traits(*dtype).highest;
      });
}

// After the first result may come aids to the gradient, which not every kernel needs.
bool is_left_out_on_one_side(const Comparison& comparison, const Difference& difference) {
  return difference.result > 0 &&
         std::ranges::any_of(std::array{&comparison.got(), &comparison.want()},
                             [&](const auto* side) {
                               return (*side)[difference.result].shape == std::vector<int64_t>{0};
                             });
}

// Any two elements move apart in one of these, and all move together in the first. One is
// chequered, whatever the length of a row, since moving whole rows and columns leaves a matrix as
// singular as it was.
std::vector<Mode> nudges(const Facts& facts, const Spread& spread) {
  if (!facts.inputs.coarsest) return {};
  const double share = spread.step ? 0 : 2 * epsilon_of(*facts.inputs.coarsest);
  std::vector<uint64_t> masks = {0, 0b10, 0b100, 0xffff};
  for (uint64_t bit = 1; bit < static_cast<uint64_t>(facts.inputs.elements); bit *= 2)
    masks.push_back(bit | 1);
  std::vector<Mode> modes;
  for (const uint64_t mask : masks) {
    for (const double sign : {1, -1})
      modes.push_back(
          facts.test.trusted->then("nudged", mask, sign * share, sign * spread.step.value_or(0)));
  }
  return modes;
}

bool is_repeatable(Facts& facts, const Mode& tested) {
  return std::ranges::all_of(std::array{*facts.test.trusted, tested}, [&](const Mode& mode) {
    return repeats(facts, {mode, mode, on_clean_heap(mode), on_soiled_heap(mode)},
                   facts.outcome(mode));
  });
}

// Nothing if the spread could be measured.
std::optional<Inconclusive> allow_for_spread(Facts& facts, const Spread& spread,
                                             Comparison& comparison) {
  std::vector<Mode> modes = spread.estimates;
  std::ranges::move(nudges(facts, spread), std::back_inserter(modes));
  size_t answers = 0;
  for (size_t first = 0; first < modes.size() && comparison.difference_in_numbers();
       first += kNudgesAtOnce) {
    const auto some =
        std::span(modes).subspan(first, std::min(kNudgesAtOnce, modes.size() - first));
    for (const Outcome* outcome : facts.outcomes(some)) {
      if (outcome->status == Status::kRaised) continue;
      if (!returned(*outcome)) return excused("a nearby input gives no result");
      comparison.allow_spread_to(outcome->results);
      ++answers;
    }
  }
  if (!comparison.difference_in_numbers()) return excused(spread.reason);
  if (2 * answers < modes.size()) return excused("most nearby inputs are refused");
  comparison.excuse_rough_results(spread.rough_share);
  if (!comparison.difference_in_numbers()) return excused("ill-conditioned");
  return std::nullopt;
}

// Nothing if a difference is left.
std::optional<Inconclusive> apply_excuses(const Facts& facts, const Excuse& excuse,
                                          Comparison& comparison) {
  std::string_view reason;
  while (const std::optional<Difference> difference = comparison.difference_in_numbers()) {
    reason = excuse(facts, comparison, *difference);
    if (reason.empty()) return std::nullopt;
    comparison.excuse(difference->result);
  }
  return excused(reason);
}

// The shape may depend on the values, as the number of distinct ones does.
bool has_settled_shapes(Facts& facts, const Spread& spread, const Mode& tested) {
  const auto has_other_shapes = [&](const Outcome* nearby) {
    return returned(*nearby) && Comparison(nearby->results, facts.want().results, facts.inputs, {})
                                    .difference_in_shapes();
  };
  return std::ranges::none_of(facts.outcomes(nudges(facts, spread)), has_other_shapes) &&
         is_repeatable(facts, tested);
}

bool holds(Facts& facts, const std::vector<Mode>& premise, const Leniency& leniency) {
  const std::vector<const Outcome*> all = facts.outcomes(premise);
  return std::ranges::all_of(all, [&](const Outcome* each) {
    return returned(*each) &&
           !Comparison(each->results, all.back()->results, facts.inputs, leniency).difference();
  });
}

}  // namespace

std::string_view usual_excuse(const Facts& facts, const Comparison& comparison,
                              const Difference& difference) {
  const InputSummary& inputs = facts.inputs;
  const Result& want = comparison.want()[difference.result];
  const bool is_elementwise = facts.api_traits.is_elementwise();
  if (inputs.has_repeated_indices &&
      mentions_any(facts.api.doc, {"nondeterministic", "non-deterministic", "undefined"}))
    return "repeated indices";
  if (holds_whole_numbers(want) && want.type != "bool") {
    if (inputs.has_nonfinite) return "integers from NaN or infinity";
    if (!is_elementwise && (want.type == "int64" || want.type == "int32") && inputs.has_ties)
      return "ties";
    return may_be_cast_out_of_range(inputs, comparison, difference) ? "a cast out of range" : "";
  }
  if (mentions_any(facts.api.doc,
                   {"specific order", "particular order", "any order", "arbitrary order"}) &&
      comparison.is_reordered_up_to(difference.result))
    return "another order";
  if (difference.aspect == Aspect::kSpecial) {
    const bool is_narrow = traits(inputs.coarsest.value_or(DType::kFloat32)).exponent_bits < 8;
    const bool is_long = !is_elementwise && inputs.largest_tensor > kMostElementsWithoutOverflow;
    return !inputs.has_nonfinite && (is_narrow || is_long) ? "overflow on the way" : "";
  }
  return comparison.want().size() > 1 && comparison.differs_only_in_signs(difference.result)
             ? "other signs"
             : "";
}

// Libraries document that intermediate results may overflow, and promise nothing of matrices that
// are not finite.
std::optional<Inconclusive> unfit_inputs(const Facts& facts) {
  if (facts.inputs.has_extremes) return Inconclusive{"extreme inputs"};
  if (!facts.inputs.has_nonfinite || facts.api_traits.is_elementwise()) return std::nullopt;
  const std::string& doc = facts.api.doc;
  if (facts.inputs.has_nonfinite_matrix || mentions_any(doc.substr(0, doc.find('.')), {"matri"}))
    return Inconclusive{"a matrix that is not finite"};
  return std::nullopt;
}

Inconclusive without_result(const Outcome& outcome, std::string_view side, const Library& library) {
  switch (kind_of(outcome, library)) {
    case OutcomeKind::kRejected: return {fmt::format("the {} mode refuses the call", side)};
    case OutcomeKind::kTooCostly: return {"out of memory"};
    case OutcomeKind::kCrash:
    case OutcomeKind::kAssert: return {fmt::format("the {} mode fails", side)};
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
      return excused("the plain call fails too");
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
      rest.reason = "a result that is too large, sparse or not numeric";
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

Verdict Agreement::judge_results(Facts& facts, const Mode& tested) const {
  Comparison comparison(facts.outcome(tested).results, facts.want().results, facts.inputs,
                        leniency);
  const auto failure = [&](const Difference& difference) {
    return Failure{difference, facts.outcome(tested), facts.want()};
  };
  if (const auto difference = comparison.difference_in_shapes()) {
    if (is_left_out_on_one_side(comparison, *difference)) return excused("an optional result");
    if (shapes != Mismatch::kIsWrong) return excused("other shapes");
    if (values == Values::kRounded && !has_settled_shapes(facts, spread, tested))
      return excused("the shape depends on the values");
    return failure(*difference);
  }
  if (const auto difference = comparison.difference_in_dtypes();
      difference && dtypes != Mismatch::kIsFine)
    return dtypes == Mismatch::kIsWrong ? Verdict(failure(*difference)) : excused("other dtypes");
  if (values == Values::kIgnored) return agreement_on(comparison.want(), false);
  if (!comparison.difference_in_numbers())
    return comparison.skips_a_result_near_overflow() ? excused("a result near overflow")
                                                     : agreement_on(comparison.want(), true);
  if (values == Values::kRounded) {
    if (const auto reason = apply_excuses(facts, excuse, comparison)) return *reason;
    if (const auto reason = allow_for_spread(facts, spread, comparison)) return *reason;
    if (const auto reason = apply_excuses(facts, excuse, comparison)) return *reason;
    if (!is_repeatable(facts, tested)) return excused("the result varies");
  }
  return failure(*comparison.difference_in_numbers());
}

Verdict Agreement::operator()(Facts& facts) const {
  if (const auto reason = values == Values::kRounded ? unfit_inputs(facts) : std::nullopt)
    return *reason;
  if (std::optional<Verdict> verdict = judge_endings(facts, *this)) return std::move(*verdict);
  const Verdict verdict = judge_results(facts, facts.test.tested);
  return is_failure(verdict) && !holds(facts, premise, leniency)
             ? excused("a simpler check fails first")
             : verdict;
}

}  // namespace tensorhound
