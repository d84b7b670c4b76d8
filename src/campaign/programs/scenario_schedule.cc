#include "campaign/programs/scenario_schedule.h"

#include <algorithm>

namespace tensorhound {
namespace {

std::vector<std::string> options_that_act_in(const Scenario& scenario, const Compiler& compiler) {
  std::vector<std::string> options = compiler.options;
  if (scenario.device.empty() || scenario.device == "cpu")
    options.insert(options.end(), compiler.cpu_options.begin(), compiler.cpu_options.end());
  if (!scenario.has_gradients)
    options.insert(options.end(), compiler.inference_options.begin(),
                   compiler.inference_options.end());
  return options;
}

}  // namespace

ScenarioSchedule::ScenarioSchedule(const Compiler& compiler, const Scenario& plain,
                                   bool has_gradients)
    : compiler_(compiler), kinds_{{plain, 42}} {
  const auto add = [&](double share, Shapes shapes, History history) -> Scenario& {
    Scenario& scenario = kinds_.emplace_back(Kind{plain, share}).scenario;
    scenario.shapes = shapes;
    scenario.history = history;
    return scenario;
  };
  if (has_gradients && !compiler.is_converter)
    add(22, Shapes::kStatic, History::kNone).has_gradients = true;
  if (compiler.has_symbolic_shapes) add(15, Shapes::kSymbolic, History::kNone);
  if (!compiler.recompiles) return;
  add(16, Shapes::kAutomatic, History::kOtherNumbers);
  add(5, Shapes::kAutomatic, History::kOtherSizes);
}

Scenario ScenarioSchedule::next(Random& random) {
  const auto kind = std::ranges::min_element(
      kinds_, {}, [](const Kind& each) { return each.spent / each.share; });
  last_ = static_cast<size_t>(kind - kinds_.begin());
  Scenario scenario = kind->scenario;
  if (scenario.has_gradients && compiler_.has_symbolic_shapes && random.chance(0.1))
    scenario.shapes = Shapes::kSymbolic;
  const std::vector<std::string> options = options_that_act_in(scenario, compiler_);
  // An option may have the compiler prepare its headers anew, which takes as long as several packs.
  if (!options.empty() && ++drawn_ > kinds_.size() &&
      random.chance(compiler_.is_converter ? 0.6 : 0.12))
    scenario.option = random.pick(options);
  return scenario;
}

}  // namespace tensorhound
