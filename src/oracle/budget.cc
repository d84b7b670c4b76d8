#include "oracle/budget.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "oracle/check.h"

namespace tensorhound {
namespace {

constexpr int kNudgeSeeds = 6;
constexpr size_t kNudgesAtOnce = 4;
// A right result then lies outside about once in five million times, if its error is normal.
constexpr int kGridsOfAFormat = 32;
constexpr double kFormatErrorsAllowed = 3;
constexpr double kShareOfAnUnmeasuredError = 0.01;

// One side may round a number among the arguments to the dtype, and the other not.
void add_spread_of_scalars(Facts& facts, const Mode& truth, Comparison& comparison) {
  if (!facts.test.program.is_one_call()) return;
  const Call& call = facts.test.program.statements.front().call;
  const double epsilon = epsilon_of(comparison.precision());
  // Even a round threshold is missed by a step, where a small term vanishes beside a large one.
  const bool compares_a_sum = facts.inputs.tensors > 1 && facts.inputs.has_extremes &&
                              comparison.want().front().type.ends_with("bool");
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    for (const int direction : {1, -1, 0}) {
      Value moved = call.effective(index);
      for_each_leaf(moved, [&](Value& scalar) {
        double& real = scalar.real;
        if (scalar.kind != Kind::kFloat || !std::isnormal(real) ||
            (real * 16 == std::round(real * 16) && !compares_a_sum))
          return;
        // Only the rounded number itself can be equal to an element.
        const double step = std::ldexp(epsilon, std::ilogb(real));
        real = direction == 0 ? std::nearbyint(real / step) * step
                              : real * (1 + (direction * epsilon));
      });
      if (moved == call.effective(index) || !comparison.difference_in_numbers()) continue;
      const Outcome& nearby = facts.outcome(truth.with_argument(index, moved));
      if (returned(nearby)) comparison.add_spread(facts.outcome(truth).results, nearby.results);
    }
  }
}

// The mode, on inputs that are rounded as the contract says, to a grid that the seed shifts.
Mode on_a_grid(Mode mode, const Facts& facts, int seed) {
  for (const AppliedClause& applied : facts.clauses) {
    const NarrowFormat* format = applied.clause->format;
    if (format == nullptr) continue;
    const auto round_input = [&](int which) {
      mode = mode.then("on_grid", which, seed, format->share, format->share_of_largest);
    };
    const Mode of_weights =
        mode.then("with_weights_on_grid", seed, format->share, format->share_of_largest);
    if (applied.parameter) {
      for_each_leaf(facts.test.program.statements[0].call.arguments[*applied.parameter],
                    [&](const Value& leaf) {
                      if (leaf.kind == Kind::kReference)
                        round_input(static_cast<int>(index_of(leaf.integer)));
                    });
    } else {
      if (facts.api.has_weights && can_run(of_weights, facts.api.library)) mode = of_weights;
      round_input(-1);
    }
  }
  return mode;
}

void allow_for_formats(Facts& facts, Comparison& comparison) {
  if (!facts.is_promised(Promise::kRoundsTo)) return;
  for (int seed = 0; seed < kGridsOfAFormat && comparison.difference_in_numbers();) {
    std::vector<Mode> modes;
    while (modes.size() < kNudgesAtOnce)
      modes.push_back(on_a_grid(*facts.test.trusted, facts, seed++));
    for (const Outcome* rounded : facts.outcomes(modes))
      comparison.allow_as_much_as(facts.want().results, rounded->results, kFormatErrorsAllowed);
  }
}

// For a reference that has refused most nudges.
std::optional<Inconclusive> measure_by_scaling(Facts& facts, const Outcome& truth, bool is_wide,
                                               Comparison& comparison) {
  // Inputs at an end of what the reference takes can still move one way, all together.
  for (const double sign : {1, -1}) {
    const Mode scaled = facts.test.trusted->then("with_all_scaled",
                                                 1 + (sign * epsilon_of(comparison.precision())));
    const Outcome& nearby = facts.outcome(is_wide ? scaled.then("in_float64") : scaled);
    if (returned(nearby)) comparison.add_spread(truth.results, nearby.results);
  }
  // Beyond that it may be ill-conditioned, but hardly to its first digits.
  const std::vector<double> sizes = comparison.largest_of_each();
  comparison.excuse_where([&](const Difference& each) {
    return each.budget > 0 &&
           comparison.error_at(each) <= kShareOfAnUnmeasuredError * sizes[each.result];
  });
  return comparison.difference_in_numbers() ? std::nullopt
                                            : std::optional(Inconclusive{kUnmeasured, true});
}

}  // namespace

Mode truth_of(Facts& facts, const Spread& spread) {
  const Mode& trusted = *facts.test.trusted;
  // Without a real input, the library's default sets the dtype.
  const Mode widened =
      trusted.then(facts.inputs.coarsest ? "in_float64" : "with_float64_by_default");
  const bool is_as_wide = facts.inputs.coarsest
                              ? epsilon_of(*facts.inputs.coarsest) == epsilon_of(DType::kFloat64)
                              : !can_run(widened, facts.api.library);
  if (is_as_wide || spread.is_trusted_wide || spread.step > 0) return trusted;
  const Outcome& wide = facts.outcome(widened);
  const bool fits =
      returned(wide) &&
      !Comparison(wide.results, facts.want().results, facts.inputs, {}).difference_in_shapes();
  return fits || wide.status == Status::kNotRun ? widened : trusted;
}

std::vector<Mode> nudges_of(const Mode& mode, const Facts& facts, DType dtype, double step) {
  const double share = step > 0 ? 0 : epsilon_of(dtype);
  // An algorithm that mixes elements rounds each at the size of the largest.
  const double share_of_largest = facts.api_traits.is_elementwise() ? 0 : share / 2;
  std::vector<Mode> modes;
  for (int seed = 0; facts.inputs.coarsest && seed < kNudgeSeeds; ++seed) {
    for (const double sign : {1, -1})
      modes.push_back(
          mode.then("nudged", seed, sign * share, sign * share_of_largest, sign * step));
  }
  return modes;
}

std::optional<Inconclusive> measure_budgets(Facts& facts, const Spread& spread,
                                            Comparison& comparison) {
  const Mode truth_mode = truth_of(facts, spread);
  const Outcome& truth = facts.outcome(truth_mode);
  if (!returned(truth)) return Inconclusive{kUnmeasured, true};
  comparison.add_own_error(truth.results);
  allow_for_formats(facts, comparison);
  // The inputs are widened first, or a nudge would be rounded away.
  const bool is_wide = spread.is_trusted_wide || truth_mode != *facts.test.trusted;
  std::vector<Mode> modes = spread.estimates;
  for (const Mode& nudge :
       nudges_of(*facts.test.trusted, facts, comparison.precision(), spread.step))
    modes.push_back(is_wide ? nudge.then("in_float64") : nudge);
  // No rounding parts two equal elements, or moves a zero, so a count or a position may not either.
  const bool keeps_ties = (spread.is_against_reference || facts.api.is_of_the_library) &&
                          facts.test.program.is_one_call() &&
                          !facts.is_promised(Promise::kOpenTies) &&
                          (facts.inputs.has_ties || facts.inputs.has_zeros) &&
                          std::ranges::any_of(comparison.want(), holds_whole_numbers);
  const size_t moving_ties = modes.size();
  for (size_t index = spread.estimates.size(); keeps_ties && index < moving_ties; ++index) {
    Mode alike = modes[index];
    alike.steps[facts.test.trusted->steps.size()].way = "nudged_by_value";
    modes.push_back(std::move(alike));
  }
  size_t answers = 0;
  size_t seen = 0;
  for (size_t first = 0; first < modes.size() && comparison.difference_in_numbers();
       first += kNudgesAtOnce) {
    const auto some =
        std::span(modes).subspan(first, std::min(kNudgesAtOnce, modes.size() - first));
    for (const Outcome* nearby : facts.outcomes(some)) {
      const bool has_kept_ties = seen++ >= moving_ties;
      if (nearby->status == Status::kRaised) continue;
      if (!returned(*nearby)) return Inconclusive{kUnmeasured, true};
      comparison.add_spread(truth.results, nearby->results, !keeps_ties || has_kept_ties);
      ++answers;
    }
  }
  if (spread.step == 0) add_spread_of_scalars(facts, truth_mode, comparison);
  if (!comparison.difference_in_numbers() || 2 * answers >= modes.size()) return std::nullopt;
  if (!spread.is_against_reference) return Inconclusive{kUnmeasured, true};
  return measure_by_scaling(facts, truth, is_wide, comparison);
}

}  // namespace tensorhound
