// A model must not be far slower, or take far more memory, than its sizes lead one to expect.

#include <algorithm>
#include <span>

#include "oracle/agreement.h"
#include "oracle/model_oracles.h"

namespace tensorhound {
namespace {

// A step is slow beyond so many times its estimate, plus what a busy machine can add.
constexpr double kSlowFactor = 20;
constexpr double kSlackSeconds = 0.01;
constexpr double kSecondsPerProduct = 5e-10;
constexpr double kProductsPerInputElement = 30;
constexpr int kTimedSteps = 6;

// After ten steps of warming up, memory must grow in both of the next tens.
constexpr size_t kLeakWindow = 10;
constexpr double kLeakedBytesPerStep = 2048;

constexpr double kPeakFactor = 20;
constexpr double kPeakSlackBytes = 128 << 20;

const std::vector<double>& reading(const Outcome& training, Reading which) {
  return *training.results[which].numbers;
}

// Other work only ever adds time.
double step_seconds(const Outcome& training) {
  return std::ranges::min(reading(training, kSeconds));
}

using Limit = double (CostScale::*)(const Program&) const;

Check cost_check(const CostScale& scale, Limit limit, Claim claim, const Setting& setting,
                 Mode measure) {
  claim.subject = setting.name();
  claim.reason = "The limit is many times what the sizes and a trivial model lead one to expect.";
  const auto judge = [scale, limit](Facts& facts) -> Verdict {
    const Outcome& got = facts.got();
    if (!returned(got)) return without_result(got, kTestedRefuses, facts.api.library);
    const double most = (scale.*limit)(facts.test.program);
    const bool is_over = !got.results.empty() && got.results.front().numbers > std::vector{most};
    return is_over ? Verdict(Failure{{.aspect = Aspect::kCost, .tolerance = most}, got}) : Agree();
  };
  return {.claim = std::move(claim),
          .tested = std::move(measure),
          .trusted = std::nullopt,
          .judge = judge,
          .cost = setting.cost()};
}

}  // namespace

bool has_readings(const Outcome& training) {
  return returned(training) && training.results.size() >= kProbes &&
         std::ranges::all_of(std::span(training.results).first(kOutputs), [](const Result& result) {
           return result.numbers && !result.numbers->empty();
         });
}

CostScale CostScale::of(const Program& trivial, const Outcome& training) {
  const std::vector<double>& bytes = reading(training, kBytes);
  const double growth = std::min(bytes.back() - bytes.at(2 * kLeakWindow),
                                 bytes.at(2 * kLeakWindow) - bytes.at(kLeakWindow));
  return {step_seconds(training) / static_cast<double>(trivial.statements.size()),
          reading(training, kPeak).front(), growth / kLeakWindow};
}

double CostScale::seconds_allowed(const Program& model) const {
  double estimate = 0;
  for (const Input& input : model.inputs)
    estimate += seconds_per_node +
                (kSecondsPerProduct * kProductsPerInputElement * input.tensor.shape.elements());
  for (const size_t index : model.live()) {
    const Layer& layer = *model.statements[index].layer;
    estimate += (seconds_per_node * layer.set_up_cost) + (kSecondsPerProduct * layer.products);
  }
  return kSlackSeconds + (kSlowFactor * estimate);
}

// A framework that keeps a little for every operation would otherwise bury the leaks that matter.
double CostScale::growth_allowed(const Program& model) const {
  return std::max(
      kLeakedBytesPerStep,
      2 * idle_growth * static_cast<double>(2 + model.inputs.size() + model.live().size()));
}

double CostScale::peak_allowed(const Program& model) const {
  double elements = 0;
  for (const Input& input : model.inputs) elements += input.tensor.shape.elements();
  for (const size_t index : model.live())
    elements += model.statements[index].layer->result.shape.elements();
  return idle_peak + kPeakSlackBytes + (kPeakFactor * sizeof(float) * elements);
}

std::optional<Check> CostScale::suspect_cost(const Program& model, const Program& newest,
                                             const Setting& setting, const Outcome& training,
                                             const Outcome* parent) const {
  const double peak = reading(training, kPeak).front();
  if (idle_peak >= 0 && peak > peak_allowed(model) &&
      (parent == nullptr || peak > reading(*parent, kPeak).front() + kPeakSlackBytes)) {
    // A compiler's own memory is no fault of the model.
    if (setting.mode.compiles()) return std::nullopt;
    Mode measure = setting.training().then("peak_bytes");
    measure.needs_fresh_process = true;  // which remembers only its highest peak
    return cost_check(*this, &CostScale::peak_allowed,
                      {.oracle = "peak",
                       .title = "takes far too much memory",
                       .kind = "memory",
                       .symptom = "TOO MUCH MEMORY",
                       .unit = "bytes at the peak"},
                      setting, measure);
  }
  if (step_seconds(training) >
      (parent != nullptr ? 1.3 * step_seconds(*parent) : 0) + seconds_allowed(newest))
    return cost_check(*this, &CostScale::seconds_allowed,
                      {.oracle = "time",
                       .title = "is slow",
                       .kind = "slow",
                       .symptom = "TOO SLOW",
                       .unit = "seconds a step"},
                      setting, setting.training(kTimedSteps).then("fastest_step"));
  const std::vector<double>& bytes = reading(training, kBytes);
  if (bytes.back() - bytes[bytes.size() / 2] > 2 * growth_allowed(model))
    return cost_check(*this, &CostScale::growth_allowed,
                      {.oracle = "leak",
                       .title = "leaks memory",
                       .kind = "memory",
                       .symptom = "MEMORY LEAK",
                       .unit = "bytes of growth a step"},
                      setting, setting.training(kLeakSteps).then("growth_per_step", kLeakWindow));
  return std::nullopt;
}

}  // namespace tensorhound
