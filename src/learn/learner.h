// Learns the rules of one overload from the library itself:
//  1. Get first valid calls, from seeds and from a search guided by error messages.
//  2. In rounds, revise the rules and test them from both sides. A rejected call that obeys them
//     tightens them; an accepted call that breaks one loosens them. Plain calls come first.
//  3. Cover what no candidate explains exactly with preferred rules, and grade them all.
// Effort is counted in calls, so that a seed repeats it unless the deadline is tight.
#pragma once

#include <functional>

#include "exec/executor.h"
#include "gen/drawer.h"
#include "ir/library.h"
#include "learn/consultation.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

// How an error starts that an API's reference has raised, before the API itself got the call.
inline constexpr std::string_view kInTheReference = "in the reference, ";

// What is known of an API before it is run. None of it is trusted.
struct Leads {
  std::string doc{};
  std::vector<Call> seeds{};
  // Dearer to get, so asked for only where no valid call is found otherwise.
  std::function<std::vector<Call>()> more_seeds{};
  std::vector<std::string> suggestions{};  // rules that held of another release
  Chat* model = nullptr;
  std::vector<std::string> shape_notes{};  // as rules
  bool may_be_fused = false;               // and so tie many axes together
  // As rules. They would narrow the first calls, so they only help a search that is stuck.
  std::vector<std::string> doc_notes{};
  std::vector<std::string> given_rules{};  // that the executor holds calls to
};

struct Learned {
  std::optional<RuleSet> rules;  // nothing where no valid call was found
  std::string commonest_error;   // in that case
  bool was_cut_short = false;
  Contribution from_model{};
  std::string
      advice{};  // where no valid call was found: what stood in the way, and what would help
};

Learned learn(const SignaturePtr& signature, const Library& library, const ValueLimits& limits,
              Executor& executor, uint64_t seed, const Deadline& deadline, const Leads& leads = {});

}  // namespace tensorhound
