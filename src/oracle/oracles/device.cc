// Another device must agree with the CPU.

#include <algorithm>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Rounding decides whether a pivot of a singular matrix is exactly zero, and so whether it raises.
bool raises_nearby_too(Facts& facts, const Outcome& error) {
  if (!is_unexpected_error(facts, error)) return false;
  return !facts.inputs.coarsest ||
         std::ranges::none_of(
             facts.outcomes(nudges_of(facts.test.tested, facts, *facts.inputs.coarsest, 0)),
             [](const Outcome* nearby) { return returned(*nearby); });
}

// Where the CPU repeats itself, a device that does not has a race.
Verdict judge_beside_the_cpu(Facts& facts, Agreement agreement) {
  agreement.excuses_varying = false;
  Verdict verdict = agreement(facts);
  const auto* failure = std::get_if<Failure>(&verdict);
  const Mode& cpu = *facts.test.trusted;
  if (failure == nullptr || !failure->difference.is_in_numbers() ||
      repeats(facts, {cpu, cpu, on_clean_heap(cpu), on_soiled_heap(cpu)}, failure->want))
    return verdict;
  return Inconclusive{kVaries, true};
}

}  // namespace

Mode on_device(const Library& library, const std::string& device) {
  const Mode there{.host = Host::kDevice};
  const auto added = library.devices.find(split(device, ':').front());
  return added == library.devices.end() ? there.then("on_device", device)
                                        : there.then("on_added_device", device, added->second);
}

Checks device_checks(const ApiDescription& api, const OracleOptions& options) {
  if (options.device.empty()) return {};
  Mode there = on_device(api.library, options.device);
  const bool is_added = api.library.devices.contains(split(options.device, ':').front());
  if (has_parameter(api, "device") && !is_added) there.device_argument = options.device;
  // TensorFlow and JAX would take a GPU by themselves.
  const Mode here =
      api.library.prefers_devices ? on_device(api.library, "cpu") : Mode().on(Host::kDevice);
  const Check results = {
      .claim = {"device", "device", "differs on " + options.device,
                "The CPU gives `want`, and rounding the inputs does not explain the gap."},
      .tested = there,
      .trusted = here,
      .judge =
          [](Facts& facts) {
            return judge_beside_the_cpu(facts, {.is_wrong_to_raise = raises_nearby_too});
          },
      .cost = {.weight = 20, .most_seconds = 90},
      .demands = kAllDemands};
  // The library cannot differentiate on a device that it does not know.
  if (is_added) return {results};
  const auto of_gradient = [&](Mode mode) {
    const std::vector<Step> inner = gradient_of(differentiable_mode(api)).steps;
    mode.steps.insert(mode.steps.begin(), inner.begin(), inner.end());
    return mode;
  };
  Check gradients = results;
  gradients.claim.subject = "gradient";
  gradients.claim.title = "has another gradient on " + options.device;
  gradients.tested = of_gradient(there);
  gradients.trusted = of_gradient(here);
  gradients.judge = [=](Facts& facts) {
    return judge_beside_the_cpu(facts, {.premise = {there, here}});
  };
  gradients.scope.applies = [](auto&, auto& inputs, auto&) { return is_differentiable(inputs); };
  gradients.cost.weight = 6;
  return {results, gradients};
}

}  // namespace tensorhound
