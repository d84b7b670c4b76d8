#include "campaign/calls/variety.h"

#include <fmt/format.h>

#include <algorithm>

#include "gen/sweep/classes.h"
#include "gen/values.h"
#include "ir/tier.h"
#include "support/random.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Of a trait's pair with itself.
constexpr double kWeightOfOneTrait = 4;
constexpr double kShareLeftToRareCalls = 0.2;
// A finding on a larger call takes longer to shrink.
constexpr double kElementsThatHalveAScore = 1024;
constexpr size_t kMostKeptCalls = 1024;

enum class Detail : uint8_t { kCategories, kDTypes };

std::vector<uint64_t> traits_of(const Call& call, Detail detail) {
  std::vector<uint64_t> found;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const uint64_t parameter = stable_hash(call.signature->parameters[index].name);
    const auto add = [&](const std::string& text) {
      found.push_back(stable_hash(text, parameter));
    };
    const Value& argument = call.arguments[index];
    if (argument.kind == Kind::kList) add(std::string(class_of_option(argument)));
    if (!argument.is_given()) add("");
    for_each_leaf(argument, [&](const Value& leaf) {
      if (leaf.kind != Kind::kTensor)
        return add(fmt::format("{} {}", name_of(leaf.kind), class_of_option(leaf)));
      const DTypeTraits& type = traits(leaf.tensor.dtype);
      add(fmt::format("rank {}", std::min<size_t>(leaf.tensor.shape.size(), 5)));
      add(fmt::format("category {}", static_cast<int>(type.category)));
      add(leaf.tensor.shape.elements() > 1 ? "several elements" : "one element");
      if (detail == Detail::kDTypes) add(std::string(type.name));
    });
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

template <typename Visitor>
void for_each_pair(const Call& call, const Visitor& visit) {
  const std::vector<uint64_t> all = traits_of(call, Detail::kCategories);
  for (size_t one = 0; one < all.size(); ++one) {
    for (size_t other = one; other < all.size(); ++other)
      visit(Random(all[one]).next() + all[other], one == other ? kWeightOfOneTrait : 1);
  }
}

}  // namespace

void Variety::offer(const Call& call) {
  if (kept_.size() == kMostKeptCalls || rarity_of(call) > 0 ||
      call.largest_tensor() > kElementsThatHalveAScore)
    return;
  bool has_news = false;
  for_each_pair(call, [&](uint64_t pair, double) { has_news |= offered_.insert(pair).second; });
  if (has_news) drop_out(kept_.emplace_back(call));
}

// A mean, or the calls with the most arguments would always win.
double Variety::novelty_of(const Call& call) const {
  double novelty = 0;
  double weights = 1;
  for_each_pair(call, [&](uint64_t pair, double weight) {
    const auto found = tries_.find(pair);
    const double tries = found == tries_.end() ? 0 : found->second;
    novelty += weight / ((1 + tries) * (1 + tries));
    weights += weight;
  });
  return novelty / weights;
}

size_t Variety::choose(std::span<const Call> candidates) {
  std::vector<double> scores;
  for (const Call& call : candidates) {
    const double chance = 1 - risk_of(call);
    scores.push_back(novelty_of(call) * chance * chance *
                     (rarity_of(call) > 0 ? kShareLeftToRareCalls : 1) /
                     (1 + (call.largest_tensor() / kElementsThatHalveAScore)));
  }
  const auto best = static_cast<size_t>(std::ranges::max_element(scores) - scores.begin());
  for_each_pair(candidates[best], [&](uint64_t pair, double) { ++tries_[pair]; });
  return best;
}

void Variety::note(const Call& call, bool has_agreed) {
  for (const uint64_t trait : traits_of(call, Detail::kDTypes)) {
    ++outcomes_[trait].runs;
    outcomes_[trait].failures += has_agreed ? 0 : 1;
  }
}

double Variety::risk_of(const Call& call) const {
  double highest = 0;
  for (const uint64_t trait : traits_of(call, Detail::kDTypes)) {
    const auto found = outcomes_.find(trait);
    if (found != outcomes_.end() && found->second.failures >= 2)
      highest = std::max(highest, found->second.failures / (0.5 + found->second.runs));
  }
  return highest;
}

}  // namespace tensorhound
