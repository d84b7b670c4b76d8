// The first stage of learning: from no valid call to a few.
#pragma once

#include "learn/error_guided_search.h"
#include "learn/experiments.h"

namespace tensorhound {

class FirstCalls {
 public:
  explicit FirstCalls(Experiments& experiments)
      : experiments_(experiments), search_(experiments.declared(), experiments.drawer()) {}

  // Runs calls that someone wrote, scaled down to the limits. Those that pass widen the declared
  // types, and the search starts from the others. Returns how many passed.
  size_t try_seeds(const std::vector<Call>& seeds);
  void search();
  // Docs often leave out an API's strings, but its complaint about a wrong one tends to list them.
  // The words that are not options are narrowed away like any other value that never passes.
  bool adopt_strings_from_errors();

  // The search goes on once there are rules, since those can fence off a region that only several
  // changes at once lead to. This gives a plain call that they do not accept, if it finds one.
  Call propose_elsewhere(const RuleSet& rules);
  void note_rejections(const std::vector<Call>& calls, const std::vector<Outcome>& outcomes);

  bool has_any() const { return !experiments_.evidence().accepted().empty(); }
  // Whether enough plain calls passed to learn the rules from those.
  bool has_enough_plain() const;
  std::string commonest_error() const;

 private:
  struct Error {
    size_t count = 0;
    std::string message;
    Call call;
  };

  void widen(Signature wider);

  Experiments& experiments_;
  ErrorGuidedSearch search_;
  std::map<std::string, Error> errors_;
};

}  // namespace tensorhound
