// What a sweep varies in the calls of one API. A factor is the dtype, the length, the values, the
// layout or one option, and each has a few levels. Only those that the rules allow are listed.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gen/drawer.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

// An index into Factors::levels().
using LevelId = size_t;
// The levels that a call has, at most one of each factor, in the order of the factors.
using Row = std::vector<LevelId>;

class Factors {
 public:
  // The options follow these.
  static constexpr size_t kDType = 0, kLength = 1, kValues = 2, kLayout = 3, kFirstOption = 4;
  // Of a level that makes a call's tier `edge`.
  static constexpr int kEdgeRarity = 8;

  struct Level {
    size_t factor;
    uint64_t code;
    std::string name;
    int rarity = 0;  // the lower, the sooner it is swept
    double least_elements = 0;
    std::vector<Call> examples{};
    bool repeats_the_default = false;  // the option is left out, or given as it would be anyway
  };

  // The rules must outlive it. A long tensor has at most `most_elements`.
  Factors(std::span<const RuleSet> rules, const ValueLimits& limits, double most_elements,
          uint64_t seed);

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Level>& levels() const { return levels_; }
  std::span<const LevelId> levels_of(size_t factor) const { return by_factor_[factor]; }

  Row row_of(const Call& call) const;
  // A call to start from. There is one as long as there is a level.
  const Call& some_call() { return random_.pick(starts_); }
  // Among a few of those. The function may change the call.
  bool has_a_call_that(const std::function<bool(Call&)>& fits);
  // The library has accepted it, which the rules alone do not promise.
  void offer(const Call& call);
  // False, and no change, unless it has found a call of that level which the rules accept.
  bool set(Call& call, LevelId id, double most_elements);

 private:
  struct Overload {
    const RuleSet* rules;
    size_t main = 0;  // the parameter whose tensor has the call's dtype, values and layout
    std::vector<std::optional<size_t>> options{};  // their parameters, by factor
  };

  void add_overload(const RuleSet& rules);
  void add_option(size_t factor);
  void add_level(Level level, const std::function<bool(Call&)>& give_it);
  const Overload* overload_of(const Call& call) const;
  template <typename CallType>
  auto* main_of(CallType& call, const Overload& overload) const;
  std::optional<uint64_t> code_of(const Call& call, size_t factor) const;
  bool change(Call& call, const Level& level, int attempt, double most_elements);
  bool give(Call& call, const Level& level, double most_elements);
  bool set_option(Call& call, size_t factor, const Value& value);
  bool set_dtype(Call& call, DType dtype, int attempt);
  bool set_length(Call& call, const Level& level, int attempt, double most_elements);
  bool mend(Call& call, size_t pinned_parameter);

  Drawer drawer_;
  Random random_;
  double most_elements_;
  std::vector<Overload> overloads_;
  std::vector<Call> starts_;
  std::vector<std::string> names_ = {"dtype", "length", "values", "layout"};
  std::vector<Level> levels_;
  std::vector<std::vector<LevelId>> by_factor_{kFirstOption};
};

}  // namespace tensorhound
