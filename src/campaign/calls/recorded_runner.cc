#include "campaign/calls/recorded_runner.h"

#include <algorithm>

#include "exec/outcome_kind.h"
#include "gen/examples.h"
#include "gen/sizes.h"
#include "oracle/oracles.h"

namespace tensorhound {
namespace {

constexpr size_t kSurveysOfRecordedCalls = 8;
constexpr uint64_t kNearCallsAtOnce = 16;
constexpr const char* kNoCheckApplies = "no check applies to it";

bool holds_an_unknown(const Arguments& arguments) {
  return !std::ranges::all_of(arguments.positional, &Value::is_given) ||
         !std::ranges::all_of(arguments.keywords,
                              [](const auto& keyword) { return keyword.second.is_given(); });
}

}  // namespace

bool makes_the_call_as_it_is(const Mode& mode) {
  constexpr std::array<std::string_view, 15> kWays = {"on_device",
                                                      "on_added_device",
                                                      "compiled",
                                                      "compiled_by",
                                                      "loss",
                                                      "gradient",
                                                      "reverse_slope",
                                                      "on_contiguous",
                                                      "fenced",
                                                      "on_heap_of",
                                                      "with_threads",
                                                      "inputs_after",
                                                      "shares_memory",
                                                      "writes_outside_its_tensors",
                                                      "with_compiled_layer"};
  return mode.substitute.empty() && std::ranges::count(mode.steps, "loss", &Step::way) <= 1 &&
         std::ranges::all_of(mode.steps, [&](const Step& step) {
           return &step == mode.conversion() || std::ranges::count(kWays, step.way) > 0;
         });
}

// Who names a device or a compiler wants to hear of that.
bool RecordedRunner::decides(const Check& check) const {
  const bool is_any_given =
      std::ranges::any_of(oracle_names(), std::bind_front(&OracleOptions::is_given, &oracles_));
  return is_any_given ? oracles_.is_given(check.claim.oracle)
                      : check.demands.values && !check.demands.is_of_arguments;
}

// Other uses of a library's API, such as under vmap, say nothing of this workload. Whoever has
// written the operator wants to hear of those too.
bool RecordedRunner::is_wanted(const Check& check, const Entry& entry) const {
  const bool is_asked_for = oracles_.asks_for(check.claim.oracle);
  // Compiling takes seconds a call.
  if (check.screen || check.scope.is_for_rejected_calls ||
      (check.tested.host == Host::kCompiler && !is_asked_for))
    return false;
  if (check.tested.is_derivative() && !entry.has_backward) return false;
  const auto is_of_the_call = [&](const Check& other) {
    return other.claim.oracle == check.claim.oracle && makes_the_call_as_it_is(other.tested);
  };
  return makes_the_call_as_it_is(check.tested) || !context_.api.is_of_the_library ||
         (is_asked_for && std::ranges::none_of(checks_.checks(), is_of_the_call));
}

std::vector<RecordedRunner::Entry> RecordedRunner::entries_of(
    std::span<const RecordedCall> recorded) const {
  std::vector<Entry> entries;
  for (const auto& [written, called_at, has_backward] : recorded) {
    if (holds_an_unknown(written.invoke)) continue;
    if (std::optional<Call> call = subject_.bound(written))
      entries.push_back({std::move(*call), has_backward, called_at});
  }
  return entries;
}

void RecordedRunner::make(Entry& entry, const Deadline& deadline) {
  if (!context_.api.library.dialect.tiled.empty()) make_periodic(entry.call);
  failures_.set_callers({{entry.call.arguments, entry.called_at}});
  // The calls of one workload are much alike, so a crash would have all the others skipped.
  if (!entry.called_at.empty()) watched_.forget_failures();
  for (const Outcome& outcome :
       watched_.run({&entry.call, 1}, std::array{Intent::kValid}, {deadline})) {
    const OutcomeKind kind = kind_of(outcome, context_.api.library);
    entry.is_accepted = returned(outcome);
    if (is_finding(kind) || (entry.is_accepted && !oracles_.compares())) {
      entry.problem.clear();
    } else if (kind == OutcomeKind::kRejected) {
      entry.problem = "it is refused with values drawn from its ranges; record with --elements";
    } else if (!entry.is_accepted && !deadline.passed()) {
      entry.problem = "it is too large for a worker";
    }
  }
  if (!entry.is_accepted || !oracles_.compares()) return;
  context_.api_traits.add_types_of(entry.call);
  if (context_.api_traits.surveyed < kSurveysOfRecordedCalls)
    survey_call(entry.call, context_, deadline);
}

std::optional<Sample> RecordedRunner::sample_of(Entry& entry, const Check& check) {
  if (!entry.is_accepted || !is_wanted(check, entry)) return std::nullopt;
  Sample sample{entry.call, {&check}};
  check.scope.prepare(sample.call, context_.api_traits, random_);
  const bool has_new_views =
      summarize_types(sample.call).has_views && sample.call.arguments != entry.call.arguments;
  if ((has_new_views && !entry.called_at.empty()) ||
      !check.applies(sample.call, context_.api_traits) ||
      !SampleSupply::has_size_for(check, sample.call))
    return std::nullopt;
  if (!context_.api.library.dialect.tiled.empty()) make_periodic(sample.call);
  sample.listener = [this, &entry](const Check& judged, const Verdict& verdict) {
    const auto* open = std::get_if<Inconclusive>(&verdict);
    if (decides(judged) && !entry.problem.empty())
      entry.problem = open != nullptr ? open->reason : "";
  };
  return sample;
}

void RecordedRunner::run(std::vector<Sample> samples, FailureReporter::Callers callers,
                         const Deadline& deadline) {
  if (deadline.passed() || samples.empty()) return;
  const Stopwatch clock;
  if (!makes_the_call_as_it_is(samples.front().checks.front()->tested)) callers.clear();
  failures_.set_callers(std::move(callers));
  const Comparisons made = checks_.run_as_they_are(std::move(samples), watched_, deadline);
  events_.emit(ResultsCompared{context_.api.name, made, clock.seconds()});
  watched_.restart_clock();
}

// The checks of the worker at hand share their runs. Any other has its own time for starting.
void RecordedRunner::compare(Entry& entry, const Deadline& deadline) {
  std::vector<Sample> samples;
  for (const Check& check : checks_.checks()) {
    std::optional<Sample> sample =
        check.cost.calls_at_once == 1 ? sample_of(entry, check) : std::nullopt;
    if (!sample) continue;
    const auto same = std::ranges::find_if(samples, [&](const Sample& other) {
      const Check& lead = *other.checks.front();
      return other.call.arguments == sample->call.arguments &&
             makes_the_call_as_it_is(check.tested) == makes_the_call_as_it_is(lead.tested) &&
             std::max(dearest_host_of(check), dearest_host_of(lead)) == Host::kMain;
    });
    if (same == samples.end()) {
      samples.push_back(std::move(*sample));
    } else {
      same->checks.push_back(&check);
    }
  }
  for (const Sample& sample : samples)
    run({sample}, {{sample.call.arguments, entry.called_at}}, deadline);
}

void RecordedRunner::compare_in_packs(std::span<Entry> entries, const Check& check,
                                      const Deadline& deadline) {
  std::vector<Sample> samples;
  FailureReporter::Callers callers;
  for (Entry& entry : entries) {
    if (std::optional<Sample> sample = sample_of(entry, check)) {
      callers.emplace_back(sample->call.arguments, entry.called_at);
      samples.push_back(std::move(*sample));
    }
    if (samples.size() == check.cost.calls_at_once || &entry == &entries.back())
      run(std::exchange(samples, {}), std::exchange(callers, {}), deadline);
  }
}

void RecordedRunner::run_all(std::span<Entry> entries, const Deadline& deadline) {
  // Asking whether it works element by element would take long on large calls.
  context_.api_traits.mixes_elements = true;
  for (Entry& entry : entries) {
    if (!deadline.passed()) make(entry, deadline);
  }
  for (Entry& entry : entries) compare(entry, deadline);
  for (const Check& check : checks_.checks()) {
    if (check.cost.calls_at_once > 1) compare_in_packs(entries, check, deadline);
  }
  failures_.set_callers({});
}

void RecordedRunner::judge(std::span<const RecordedCall> recorded, const Deadline& deadline) {
  std::vector<Entry> entries = entries_of(recorded);
  run_all(entries, deadline);
  RecordedCounts counts{.calls = recorded.size()};
  if (entries.size() < recorded.size())
    counts.unjudged["no call can express its arguments"] = recorded.size() - entries.size();
  for (Entry& entry : entries) {
    // Some of its checks may not have run.
    if (entry.is_accepted && deadline.passed()) {
      entry.problem = kRunEndedFirst;
    } else if (entry.problem == kRunEndedFirst && entry.is_accepted) {
      entry.problem = context_.api_traits.is_repeatable() ? kNoCheckApplies : kVaries;
    }
    ++(entry.problem.empty() ? counts.judged : counts.unjudged[entry.problem]);
  }
  events_.emit(RecordedJudged{context_.api.name, counts, context_.api.is_own_code});
}

void RecordedRunner::hunt_near(std::span<const RecordedCall> recorded, uint64_t seed,
                               uint64_t most_calls, const Deadline& deadline) {
  const std::vector<Entry> origins = entries_of(recorded);
  Drawer drawer(seed, subject_.limits);
  for (uint64_t left = origins.empty() ? 0 : most_calls; left > 0 && !deadline.passed();) {
    std::vector<Entry> entries;
    for (uint64_t count = std::min(left, kNearCallsAtOnce); count > 0; --count, --left) {
      const Entry& origin = drawer.random().pick(origins);
      Call call = on_other_data(origin.call, drawer);
      const RuleSet* rules = rules_of(call, subject_.rules);
      if (rules == nullptr || rules->accepts(call))
        entries.push_back({std::move(call), origin.has_backward});
    }
    run_all(entries, deadline);
  }
}

}  // namespace tensorhound
