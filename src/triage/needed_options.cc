#include "triage/needed_options.h"

#include <algorithm>

namespace tensorhound {

NeededOptions::NeededOptions(const Suspect& suspect, const TestContext& context,
                             const Deadline& deadline)
    : check_(suspect.check), context_(context), deadline_(deadline) {
  const Call call = suspect.test.program.call_at(0);
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    const Value& value = call.arguments[index];
    // Numbers are often tied to sizes, which would then have to stay too.
    const bool is_a_switch = value.kind == Kind::kBool || value.kind == Kind::kString;
    if (parameter.is_optional && is_a_switch && value != parameter.default_value &&
        !fails_without(suspect.test.program, index))
      parameters_.push_back(index);
  }
}

bool NeededOptions::fails_without(const Program& program, size_t parameter) const {
  Call call = program.call_at(0);
  call.arguments[parameter] = {};
  return suspect_in(check_, program_of(call), context_, deadline_).has_value();
}

bool NeededOptions::are_given_in(const Program& candidate) const {
  const Call call = candidate.call_at(0);
  return std::ranges::all_of(parameters_,
                             [&](size_t index) { return call.arguments[index].is_given(); });
}

bool NeededOptions::are_needed_by(const Program& candidate) const {
  return std::ranges::none_of(parameters_,
                              [&](size_t index) { return fails_without(candidate, index); });
}

}  // namespace tensorhound
