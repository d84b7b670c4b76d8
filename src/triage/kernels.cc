#include "triage/kernels.h"

#include "exec/outcome_kind.h"

namespace tensorhound {

std::vector<std::string> kernels_behind(const Program& program, const TestContext& context,
                                        const Deadline& deadline) {
  const ApiDescription& api = context.api;
  const bool lists_operators = api.is_of_the_library && api.library.ways.contains("operators_used");
  // The library's own functions end every kernel of a user, and so tell nothing about it.
  const Mode mode = lists_operators ? Mode().then("operators_used")
                                    : Mode().then("functions_used",
                                                  api.is_of_the_library ? "" : api.library.name);
  if (!can_run(mode, api.library)) return {};
  const Outcome outcome = context.executor.observe(program, {&mode, 1}, api, {deadline}).front();
  std::vector<std::string> kernels;
  for (const Result& result : outcome.results) {
    if (!result.text.empty()) kernels.push_back(result.text);
  }
  return kernels;
}

}  // namespace tensorhound
