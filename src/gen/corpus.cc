#include "gen/corpus.h"

#include <algorithm>

namespace tensorhound {
namespace {

constexpr size_t kMostEntries = 4000;
constexpr int kContenders = 4;

}  // namespace

void Corpus::add(Call call) {
  if (entries_.size() < kMostEntries) {
    entries_.push_back({std::move(call)});
  } else {
    *std::ranges::max_element(entries_, {}, &Entry::turns) = {std::move(call)};
  }
}

const Call& Corpus::pick(Random& random) {
  Entry* chosen = &random.pick(entries_);
  for (int count = 1; count < kContenders; ++count) {
    if (Entry& other = random.pick(entries_); other.turns < chosen->turns) chosen = &other;
  }
  ++chosen->turns;
  return chosen->call;
}

}  // namespace tensorhound
