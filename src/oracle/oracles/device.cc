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
Verdict judge_beside_the_cpu(Facts& facts) {
  Verdict verdict =
      Agreement{.is_wrong_to_raise = raises_nearby_too, .excuses_varying = false}(facts);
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
  if (has_parameter(api, "device") &&
      !api.library.devices.contains(split(options.device, ':').front()))
    there.device_argument = options.device;
  // TensorFlow and JAX would take a GPU by themselves.
  return {{.claim = {"device", "device", "differs on " + options.device,
                     "The CPU gives `want`, and rounding the inputs does not explain the gap."},
           .tested = there,
           .trusted = api.library.prefers_devices ? on_device(api.library, "cpu")
                                                  : Mode().on(Host::kDevice),
           .judge = judge_beside_the_cpu,
           .cost = {.weight = 20, .most_seconds = 90},
           .demands = kAllDemands}};
}

}  // namespace tensorhound
