#include "oracle/oracles.h"

#include <array>

namespace tensorhound {
namespace {

constexpr size_t kValuesPerCompiledShape = 512;

struct Oracle {
  const char* name;
  Checks (*checks)(const ApiDescription&, const OracleOptions&);
};

constexpr std::array kOracles = {
#define TENSORHOUND_ORACLE(name) Oracle{#name, name##_checks},
#include "oracle/oracles.inc"
#undef TENSORHOUND_ORACLE
};

}  // namespace

std::vector<std::string> oracle_names() {
  std::vector<std::string> names = {"crash"};
  for (const Oracle& oracle : kOracles) names.emplace_back(oracle.name);
  return names;
}

Checks checks_for(const ApiDescription& api, const OracleOptions& options) {
  Checks checks;
  for (const Oracle& oracle : kOracles) {
    for (Check& check : options.includes(oracle.name) ? oracle.checks(api, options) : Checks()) {
      const bool uses_the_object = !check.history.empty() || check.claim.oracle == "distribution";
      if (api.object.is_only_built && !uses_the_object) continue;
      if (!options.reference.empty() && !api.is_of_the_library)
        defer_to_reference(check, options.reference);
      if (api.library.compiles_each_shape)
        check.cost.values_per_shape =
            std::max(check.cost.values_per_shape, kValuesPerCompiledShape);
      if (options.is_for_recorded_calls) check.cost.values_per_shape = 1;
      if (can_run(check.tested, api.library) &&
          can_run(check.trusted.value_or(Mode()), api.library))
        checks.push_back(std::move(check));
    }
  }
  return checks;
}

}  // namespace tensorhound
