#include "gen/call_mix.h"

#include "gen/edges.h"
#include "ir/subscripts.h"

namespace tensorhound {
namespace {

// Shares of the calls that are not meant to be valid.
constexpr double kBreakingShare = 0.55;
constexpr double kUnruledShare = 0.08;
constexpr double kCornerShare = 0.2;
constexpr double kGuidedShareOfInvalid = 0.25;
// Of those that are.
constexpr double kGuidedShare = 0.5;

}  // namespace

CallMix::CallMix(std::vector<RuleSet> rules, const std::vector<SignaturePtr>& declared,
                 const ValueLimits& limits, double invalid_share, uint64_t seed, Search search)
    : invalid_share_(invalid_share), search_(search), random_(seed) {
  for (RuleSet& set : rules) add(ruled_, std::move(set), limits);
  for (const SignaturePtr& signature : declared) add(unruled_, {signature}, limits);
}

void CallMix::add(std::deque<Generator>& generators, RuleSet rules, const ValueLimits& limits) {
  generators.emplace_back(rules_.emplace_back(std::move(rules)), limits, random_.next());
  if (!generators.back().can_generate()) generators.pop_back();
}

void CallMix::ignore_preferences_at_times(const ValueLimits& limits) {
  ValueLimits plain = limits;
  plain.is_plain = true;
  for (RuleSet set : std::vector(rules_.begin(), rules_.end())) {
    if (std::erase_if(set.rules,
                      [](const Rule& rule) { return rule.strength != Strength::kRequire; }) > 0)
      add(loosely_ruled_, std::move(set), plain);
  }
}

void CallMix::reward(Call call) {
  if (search_ == Search::kGuided) corpus_.add(std::move(call));
}

std::optional<IntendedCall> CallMix::near_corpus(bool is_valid) {
  const Call& parent = corpus_.pick(random_);
  for (Generator& generator : is_valid ? ruled_ : unruled_) {
    if (!generator.signature().is_same_overload(*parent.signature)) continue;
    if (!is_valid) return IntendedCall{generator.wild_near(parent), Intent::kWild};
    if (std::optional<Call> call = generator.valid_near(parent))
      return IntendedCall{std::move(*call), Intent::kValid};
  }
  return std::nullopt;
}

IntendedCall CallMix::next() {
  if (search_ == Search::kTypesOnly && !unruled_.empty())
    return {random_.pick(unruled_).drawn(), Intent::kWild};
  if (!loosely_ruled_.empty() && random_.chance(0.5))
    return {random_.pick(loosely_ruled_).valid(), Intent::kWild};
  const bool is_valid = !ruled_.empty() && !random_.chance(invalid_share_);
  if (!corpus_.empty() && random_.chance(is_valid ? kGuidedShare : kGuidedShareOfInvalid)) {
    if (std::optional<IntendedCall> call = near_corpus(is_valid)) return std::move(*call);
  }
  if (ruled_.empty()) {
    Generator& generator = random_.pick(unruled_);
    return {random_.chance(0.5) ? generator.valid() : generator.wild(), Intent::kWild};
  }
  Generator& generator = random_.pick(ruled_);
  if (is_valid) {
    std::optional<Call> solved = search_ == Search::kSolverOnly ? generator.solved() : std::nullopt;
    return {solved ? std::move(*solved) : generator.valid(), Intent::kValid};
  }
  if (!unruled_.empty() && random_.chance(kUnruledShare)) {
    return {random_.pick(unruled_).valid(), Intent::kWild};
  }
  if (random_.chance(kCornerShare)) {
    Call call = generator.valid();
    if (with_subscripts_spelled(call)) {
      add_foreign_value(call, random_);
    } else {
      add_corners(call, random_);
    }
    return {std::move(call), Intent::kWild};
  }
  for (int tries = random_.chance(kBreakingShare) ? 3 : 0; tries > 0; --tries) {
    if (std::optional<Call> call = generator.breaking_one_rule()) {
      return {std::move(*call), Intent::kBreaksOneRule};
    }
  }
  return {generator.wild(), Intent::kWild};
}

}  // namespace tensorhound
