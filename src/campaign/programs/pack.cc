#include "campaign/programs/pack.h"

#include <algorithm>

namespace tensorhound {

Program packed(std::span<const Program> programs) {
  Program pack{.is_for_compilers = true};
  for (const Program& program : programs) pack.append(program);
  return pack;
}

std::vector<Outcome> unpacked(const Outcome& outcome, std::span<const Program> programs,
                              int sections) {
  if (programs.size() == 1) return {outcome};
  std::vector<Outcome> outcomes(programs.size());
  std::span<const Result> rest = outcome.results;
  for (int section = 0; section < sections; ++section) {
    for (size_t index = 0; index < programs.size(); ++index) {
      const size_t count =
          section == 1 ? programs[index].inputs.size() : programs[index].outputs.size();
      if (count > rest.size()) return {};
      std::ranges::copy(rest.first(count), std::back_inserter(outcomes[index].results));
      rest = rest.subspan(count);
    }
  }
  return rest.empty() ? outcomes : std::vector<Outcome>();
}

}  // namespace tensorhound
