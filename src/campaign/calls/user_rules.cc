#include "campaign/calls/user_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "exec/introspection.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

std::set<std::string> apis_in(const std::vector<RuleSet>& rules) {
  std::set<std::string> apis;
  for (const RuleSet& set : rules) apis.insert(set.signature->api);
  return apis;
}

}  // namespace

void refuse_mistyped_rules(const std::vector<RuleSet>& rules, const std::vector<std::string>& apis,
                           Executor& worker) {
  const std::set<std::string> named = apis_in(rules);
  std::vector<std::string> without_rules = apis;
  std::erase_if(without_rules, [&](const std::string& api) { return named.contains(api); });
  for (const std::string& api : named) {
    if (std::ranges::count(apis, api) > 0) continue;
    if (const std::string guess = did_you_mean(api, without_rules);
        !guess.empty() && is_missing(api, worker))
      throw UserError(
          fmt::format("--rules: there are rules for {}, which does not exist.{}", api, guess));
  }
}

void warn_of_unused_rules(const std::vector<RuleSet>& rules, const std::vector<std::string>& apis,
                          EventStream& events) {
  std::set<std::string> unused = apis_in(rules);
  for (const std::string& api : apis) unused.erase(api);
  if (unused.empty()) return;
  events.emit(
      Warned{fmt::format("--rules: the rules for {} go unused, since no target has that name",
                         first_few({unused.begin(), unused.end()}))});
}

}  // namespace tensorhound
