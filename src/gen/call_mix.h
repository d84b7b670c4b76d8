// The stream of calls for one API: all its overloads, valid and not.
#pragma once

#include <deque>

#include "gen/corpus.h"
#include "gen/generator.h"

namespace tensorhound {

enum class Intent : uint8_t { kValid, kBreaksOneRule, kWild };
inline constexpr std::array<std::string_view, 3> kIntentNames = {"valid", "breaks-one-rule",
                                                                 "wild"};

struct IntendedCall {
  Call call;
  Intent intent;
};

// All but the first are baselines to measure it against.
enum class Search : uint8_t { kGuided, kUnguided, kSolverOnly, kTypesOnly };
inline constexpr std::array<std::string_view, 4> kSearchNames = {"guided", "unguided", "z3",
                                                                 "random"};

class CallMix {
 public:
  // `declared` are the signatures from introspection. A few wild calls come straight from them, to
  // reach overloads and types for which no valid call is known.
  CallMix(std::vector<RuleSet> rules, const std::vector<SignaturePtr>& declared,
          const ValueLimits& limits, double invalid_share, uint64_t seed,
          Search search = Search::kUnguided);

  bool can_make_valid_calls() const { return !ruled_.empty(); }
  bool can_make_calls() const { return !ruled_.empty() || !unruled_.empty(); }

  // From now on half of the calls obey only the required rules. What the learner merely prefers
  // may rule out a whole use of the API, such as a mask in place of indices.
  void ignore_preferences_at_times(const ValueLimits& limits);
  IntendedCall next();
  // The call reached new code, so a guided search will look near it.
  void reward(Call call);

 private:
  void add(std::deque<Generator>& generators, RuleSet rules, const ValueLimits& limits);
  std::optional<IntendedCall> near_corpus(bool is_valid);

  std::deque<RuleSet> rules_;
  std::deque<Generator> ruled_;
  std::deque<Generator> loosely_ruled_;
  std::deque<Generator> unruled_;
  double invalid_share_;
  Search search_;
  Corpus corpus_;
  Random random_;
};

}  // namespace tensorhound
