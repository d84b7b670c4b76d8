// The first stage of learning: from no valid call to a few.
#pragma once

#include "learn/error_guided_search.h"
#include "learn/experiments.h"
#include "learn/stated_rules.h"

namespace tensorhound {

class FirstCalls {
 public:
  explicit FirstCalls(Experiments& experiments)
      : experiments_(experiments), search_(experiments.declared(), experiments.drawer()) {}

  // Runs calls that someone wrote, scaled down to the limits. Those that pass widen the declared
  // types, and the search starts from the others. Returns how many passed.
  size_t try_seeds(const std::vector<Call>& seeds);
  // Most calls that it tries from now on obey these rules.
  void follow(const std::vector<std::string>& shape_notes) { noted_.add(shape_notes); }
  void follow_when_stuck(std::vector<std::string> notes) { late_notes_ = std::move(notes); }

  // Makes calls that obey these rules, even if the search has run out of time or patience.
  void try_rules(const std::vector<std::string>& rules);

  void search();
  // Docs often leave out an API's strings, but its complaint about a wrong one tends to list them.
  // The words that are not options are narrowed away like any other value that never passes.
  bool adopt_strings_from_errors();

  // The search goes on once there are rules, since those can fence off a region that only several
  // changes at once lead to. This gives a plain call that they do not accept, if it finds one.
  Call propose_elsewhere(const RuleSet& rules);
  void note_rejections(const std::vector<Call>& calls, const std::vector<Outcome>& outcomes);

  bool has_any() const { return !experiments_.evidence().accepted().empty(); }
  const RuleSet& asserted(const SignaturePtr& signature) { return asserted_.over(signature); }
  bool was_stuck() const { return was_stuck_; }
  // Whether enough plain calls passed to learn the rules from those.
  bool has_enough_plain() const;
  std::string commonest_error() const;
  // The check that no call got past, and the example that would help. Empty if nothing was
  // rejected.
  std::string advice() const;

 private:
  // Returns how many calls it made.
  size_t try_batch();

  struct Error {
    size_t count = 0;
    std::string message;
    Call call;
    std::string statement;
    size_t plain_count = 0;
    size_t first_seen = 0;  // among the rejections
  };

  Call propose();
  void try_unstated_values();

  void widen(Signature wider);

  Experiments& experiments_;
  ErrorGuidedSearch search_;
  std::map<std::string, Error> errors_;
  size_t rejections_ = 0;
  StatedRules asserted_;
  StatedRules noted_;  // with the asserted ones
  std::vector<std::string> late_notes_;
  bool was_stuck_ = false;
};

}  // namespace tensorhound
