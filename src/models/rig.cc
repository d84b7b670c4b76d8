#include "models/rig.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "oracle/verdict.h"
#include "support/text.h"

namespace tensorhound::models {
namespace {

constexpr double kSecondsPerRun = 60;
constexpr double kSecondsToCompile = 600;
constexpr size_t kCalibrationNodes = 40;

// A step is slow beyond so many times its estimate, plus what a busy machine can add.
constexpr double kSlowFactor = 20;
constexpr double kSlackSeconds = 0.01;
constexpr double kSecondsPerProduct = 5e-10;
constexpr int kTimedSteps = 6;

// After ten steps of warming up, memory must grow in both of the next tens.
constexpr size_t kLeakWindow = 10;
constexpr int kLeakSteps = (3 * kLeakWindow) + 1;
constexpr double kLeakedBytesPerStep = 2048;

constexpr double kPeakFactor = 20;
constexpr double kSlackBytes = 128 << 20;

bool has_readings(const Outcome& outcome) {
  return returned(outcome) && outcome.results.size() >= kProbes &&
         std::ranges::all_of(std::span(outcome.results).first(kOutputs), [](const Result& result) {
           return result.numbers && !result.numbers->empty();
         });
}

const std::vector<double>& reading(const Outcome& outcome, Reading which) {
  return *outcome.results[which].numbers;
}

// Other work only ever adds time.
double step_seconds(const Outcome& outcome) { return std::ranges::min(reading(outcome, kSeconds)); }

double growth_per_step(const Outcome& outcome) {
  const std::vector<double>& bytes = reading(outcome, kBytes);
  return std::min(bytes.back() - bytes.at(2 * kLeakWindow),
                  bytes.at(2 * kLeakWindow) - bytes.at(kLeakWindow)) /
         kLeakWindow;
}

// Of the results that both have, and with no costs among them.
Comparison comparison_of(const Outcome& got, const Outcome& want) {
  std::array sides = {got.results, want.results};
  for (std::vector<Result>& results : sides) {
    results.resize(std::min(got.results.size(), want.results.size()));
    std::fill_n(results.begin(), static_cast<size_t>(kOutputs), Result());
  }
  return {std::move(sides[0]),
          std::move(sides[1]),
          {.largest_magnitude = 1e-2, .coarsest = DType::kFloat32},
          {.relative = 1e-3}};
}

double bytes_allowed(const Graph& graph) {
  double elements = 0;
  for (const Id id : graph.live()) elements += graph[id].shape.elements();
  return kSlackBytes + (kPeakFactor * sizeof(float) * elements);
}

// Beside what any node costs.
double products_in(const Graph& graph, const Node& node) {
  const double elements = std::max(
      node.shape.elements(), node.inputs.empty() ? 0 : graph[node.inputs.front()].shape.elements());
  const Form form = node.op->form;
  if (form == Form::kConv || form == Form::kDeconv || form == Form::kLinear) {
    const Shape& weight = graph[node.inputs[1]].shape;
    return elements * (30 + (weight.elements() / static_cast<double>(weight[0])));
  }
  if (form == Form::kMatMul)
    return elements * static_cast<double>(30 + numbers_of(graph[node.inputs.front()].shape).back());
  return elements * (form == Form::kOpaque ? 3000 : 30);
}

}  // namespace

std::string Launch::expression() const {
  return fmt::format("observe({}, LEAVES, {}, {}, {}, ({}, {}))", name_of(version),
                     quote(setting.mode.name), quote(setting.device), steps, data, nudge);
}

Rig::Rig(const Framework& framework, ApiDescription description, Executor& executor,
         const std::string& device)
    : framework_(framework),
      description_(std::move(description)),
      executor_(executor),
      plain_{framework.modes.front(), device} {}

Outcome Rig::run(const Graph& graph, const Launch& launch, const Deadline& deadline) {
  const Probe probe = {description_.name,
                       fmt::to_string(fmt::join(description_.setup_lines, "\n")),
                       to_python(graph, framework_, {launch.version}),
                       {},
                       {"lambda: " + launch.expression()}};
  Outcome outcome =
      executor_
          .observe(probe,
                   {deadline, launch.setting.mode.compiles() ? kSecondsToCompile : kSecondsPerRun})
          .front();
  if (outcome.status == Status::kReturned && !has_readings(outcome))
    outcome.status = Status::kUnbuildable;
  return outcome;
}

Outcome Rig::calibrate() {
  Graph chain;
  Id x = chain.add_leaf("Input", {2, 8});
  while (chain.nodes.size() <= kCalibrationNodes)
    x = chain.add("Reshape", {x}, {chain[x].shape[1], chain[x].shape[0]});
  chain.outputs = {x};
  Outcome outcome = run(chain, {.setting = plain_, .steps = kLeakSteps}, {});
  if (!has_readings(outcome)) return outcome;
  seconds_per_node_ = step_seconds(outcome) / kCalibrationNodes;
  idle_peak_ = reading(outcome, kPeak).front();
  idle_growth_ = growth_per_step(outcome);
  return outcome;
}

// A framework that keeps a little for every operation would otherwise bury the leaks that matter.
double Rig::growth_allowed(const Graph& graph) const {
  return std::max(kLeakedBytesPerStep,
                  2 * idle_growth_ * static_cast<double>(2 + graph.live().size()));
}

double Rig::seconds_allowed(const Graph& graph, size_t from_round) const {
  double estimate = 0;
  for (const Id id : graph.live()) {
    const Node& node = graph[id];
    // Kernels with windows, and those that we do not know, take long to set up.
    if (node.round >= from_round)
      estimate += (seconds_per_node_ * (node.op->form >= Form::kConv ? 10 : 1)) +
                  (kSecondsPerProduct * products_in(graph, node));
  }
  return kSlackSeconds + (kSlowFactor * estimate);
}

std::optional<Symptom> Rig::screen_costs(const Graph& graph, const Outcome& run,
                                         const Outcome* parent) const {
  const std::vector<double>& bytes = reading(run, kBytes);
  if (reading(run, kPeak).front() > idle_peak_ + bytes_allowed(graph) &&
      (parent == nullptr ||
       reading(run, kPeak).front() > reading(*parent, kPeak).front() + kSlackBytes))
    return Symptom::kHighPeak;
  if (step_seconds(run) > (parent != nullptr
                               ? (1.3 * step_seconds(*parent)) + seconds_allowed(graph, graph.round)
                               : seconds_allowed(graph, 0)))
    return Symptom::kSlowness;
  if (bytes.back() - bytes[bytes.size() / 2] > 2 * growth_allowed(graph)) return Symptom::kLeak;
  return std::nullopt;
}

bool Rig::look_alike(const Outcome& got, const Outcome& want) {
  const Comparison comparison = comparison_of(got, want);
  return !comparison.difference_in_shapes() && !comparison.difference_in_numbers();
}

std::optional<Complaint> Rig::compare(const Graph& graph, Complaint complaint,
                                      const Deadline& deadline) {
  complaint.reference = complaint.launch;
  if (complaint.symptom == Symptom::kBrokenRelation) {
    complaint.reference.version = Version::kOriginal;
  } else {
    complaint.reference.setting = plain_;
  }
  complaint.want = run(graph, complaint.reference, deadline);
  if (!has_readings(complaint.want)) return std::nullopt;
  Comparison comparison = comparison_of(complaint.got, complaint.want);
  for (const int nudge : {1, -1, 3, -3}) {
    if (comparison.difference_in_shapes() || !comparison.difference_in_numbers()) break;
    Launch nudged = complaint.reference;
    nudged.nudge = nudge;
    const Outcome nearby = run(graph, nudged, deadline);
    if (!has_readings(nearby)) return std::nullopt;
    comparison.allow_spread_to(nearby.results);
  }
  const std::optional<Difference> difference = comparison.difference_in_shapes()
                                                   ? comparison.difference_in_shapes()
                                                   : comparison.difference_in_numbers();
  if (!difference) return std::nullopt;
  complaint.difference = *difference;
  return complaint;
}

std::optional<Complaint> Rig::examine(const Graph& graph, Symptom symptom, const Setting& setting,
                                      int data, const Deadline& deadline) {
  Complaint complaint{symptom, {.setting = setting, .data = data}, {}};
  if (symptom == Symptom::kLeak) complaint.launch.steps = kLeakSteps;
  if (symptom == Symptom::kSlowness) complaint.launch.steps = kTimedSteps;
  // A process remembers only its highest peak.
  if (symptom == Symptom::kHighPeak) executor_.forget_state();
  complaint.got = run(graph, complaint.launch, deadline);
  if (!has_readings(complaint.got)) {
    const Verdict verdict = judge(complaint.got, description_.library);
    const bool has_failed = verdict == Verdict::kRejected || is_finding(verdict);
    return symptom == Symptom::kFailure && has_failed ? std::optional(complaint) : std::nullopt;
  }
  switch (symptom) {
    case Symptom::kFailure: return std::nullopt;
    case Symptom::kLeak:
      complaint.measured = growth_per_step(complaint.got);
      complaint.limit = growth_allowed(graph);
      break;
    case Symptom::kHighPeak:
      complaint.measured = reading(complaint.got, kPeak).front();
      complaint.limit = idle_peak_ + bytes_allowed(graph);
      break;
    case Symptom::kSlowness:
      complaint.measured = step_seconds(complaint.got);
      complaint.limit = seconds_allowed(graph, 0);
      break;
    default: return compare(graph, std::move(complaint), deadline);
  }
  return complaint.measured > complaint.limit ? std::optional(complaint) : std::nullopt;
}

}  // namespace tensorhound::models
