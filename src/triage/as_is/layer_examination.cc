#include "triage/as_is/layer_examination.h"

#include <algorithm>

#include "exec/outcome_kind.h"
#include "support/text.h"
#include "triage/identity.h"

namespace tensorhound {
namespace {

constexpr size_t kLeastShakenRuns = 2;
constexpr size_t kMostShakenRuns = 12;
constexpr double kShareOfTheLimitThatIsClear = 0.25;

// A few draws can leave an element with far too small a budget. Were it enough that nothing fails,
// some healthy value of a large model would end just under the limit.
bool is_near_the_limit(const ExaminedRun& examined) {
  const double limit = budgets_allowed_in(precision_of(*examined.run.mode));
  return !examined.failures().empty() ||
         std::ranges::any_of(examined.values, [&](const JudgedValue& each) {
           return each.budgets > kShareOfTheLimitThatIsClear * limit;
         });
}

std::string problem_of(const Outcome& outcome) {
  if (outcome.status == Status::kNotRun) return "time ran out";
  if (ended_the_process(outcome)) return "it ends with " + describe_death(outcome);
  return printable((outcome.error_type.empty() ? "" : outcome.error_type + ": ") + gist_of(outcome),
                   300);
}

}  // namespace

std::vector<JudgedValue> ExaminedRun::failures(bool counts_overflow) const {
  std::vector<JudgedValue> failed;
  std::ranges::copy_if(values, std::back_inserter(failed), [&](const JudgedValue& each) {
    return is_failure(each.verdict) && (!each.overflows || counts_overflow || !each.value.is_tap);
  });
  return failed;
}

ExaminedRun examine_layers(RealModel& model, const ModelRun& run, const Deadline& deadline) {
  const SampledRuns runs = model.compare(run, deadline);
  ExaminedRun examined{run, runs.tested};
  examined.tested.results.clear();
  if (!returned(runs.tested) || !returned(runs.trusted)) {
    examined.problem = problem_of(returned(runs.tested) ? runs.trusted : runs.tested);
    examined.is_in_doubt = ended_the_process(runs.tested) || runs.tested.broke_the_device;
    return examined;
  }
  std::vector<Outcome> shaken;
  if (run.is_lossy) return {run, examined.tested, "", judge_layers(run, runs, shaken)};
  const bool is_identical = are_identical(runs.tested.results, runs.trusted.results);
  examined.values = judge_layers(run, runs, shaken);
  for (size_t seed = 0; seed < kMostShakenRuns && !is_identical &&
                        (seed < kLeastShakenRuns || is_near_the_limit(examined));
       ++seed) {
    Outcome nearby = model.shaken(run, seed, epsilon_of(precision_of(*run.mode)), deadline);
    if (nearby.status != Status::kRaised && !returned(nearby))
      return {run, examined.tested, problem_of(nearby), {}, !examined.failures().empty()};
    if (returned(nearby)) shaken.push_back(std::move(nearby));
    examined.values = judge_layers(run, runs, shaken);
  }
  if (!is_identical && 2 * shaken.size() < kMostShakenRuns && !examined.failures().empty())
    return {run, examined.tested, "most nearby inputs are refused", {}, true};
  plant_canaries(run, runs, shaken, examined.values);
  return examined;
}

std::vector<WrongLayer> wrong_layers_in(const ExaminedRun& watched, bool counts_overflow) {
  std::vector<WrongLayer> wrong;
  std::vector<std::string> places;
  for (const JudgedValue& failed : watched.failures(counts_overflow)) {
    // A layer's gradient is wrong because its result is.
    if (std::ranges::count(places, failed.value.where) > 0) continue;
    places.push_back(failed.value.where);
    const auto alike = std::ranges::find(
        wrong, failed.value.layer, [](const WrongLayer& each) { return each.judged.value.layer; });
    if (alike != wrong.end()) {
      ++alike->like_it;
    } else {
      wrong.push_back({watched.run, failed});
    }
  }
  return wrong;
}

std::vector<WrongLayer> wrong_layers_behind(const ExaminedRun& whole, const ExaminedRun& watched,
                                            RealModel& model, const Deadline& deadline) {
  if (std::vector<WrongLayer> wrong = wrong_layers_in(watched, true); !wrong.empty())
    return {wrong.front()};
  WrongLayer first{whole.run, whole.failures().front()};
  // Leaving `low` values alone is known to be right, and `high` of them to be wrong.
  size_t low = 0;
  auto high =
      static_cast<size_t>(1 + std::ranges::count_if(watched.values, [](const JudgedValue& each) {
                            return each.value.is_tap && !each.value.is_gradient;
                          }));
  while (low + 1 < high && !deadline.passed()) {
    const size_t middle = (low + high) / 2;
    const ExaminedRun partly = examine_layers(model, whole.run.watching_from(middle), deadline);
    if (!partly.problem.empty()) break;
    const std::vector<JudgedValue> failed = partly.failures();
    (failed.empty() ? low : high) = middle;
    if (failed.empty()) continue;
    first = {partly.run, failed.front()};
    // A gradient shows it only at the far end of what was left alone.
    if (!first.judged.value.is_gradient) continue;
    first.judged.value.where = partly.values.front().value.where;
    first.judged.value.layer = partly.values.front().value.layer;
    first.boundary = partly.values.front().value.key;
  }
  return {first};
}

}  // namespace tensorhound
