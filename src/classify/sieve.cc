#include "classify/sieve.h"

namespace tensorhound {
namespace {

constexpr uint64_t kLetThroughEvery = 10;
constexpr uint64_t kCallsToJudgeBy = 300;
constexpr double kLeastGain = 1.1;
constexpr double kIncompleteBelow = 0.7;

}  // namespace

Sieve::Opinion Sieve::opinion_of(const Call& call, const std::vector<Classifier>& classifiers) {
  // Where it does not pay, predicting would only cost time.
  ++asked_;
  if (asked_ > 10 * kCallsToJudgeBy && asked_ % kLetThroughEvery != 0 && !pays())
    return Opinion::kNone;
  for (const Classifier& classifier : classifiers) {
    if (classifier.signature->is_same_overload(*call.signature))
      return classifier.probability(call) >= kUsualThreshold ? Opinion::kValid : Opinion::kInvalid;
  }
  return classifiers.empty() ? Opinion::kValid : Opinion::kNone;
}

bool Sieve::drops(Opinion opinion) {
  return opinion == Opinion::kInvalid && pays() && ++doubted_ % kLetThroughEvery != 0;
}

void Sieve::learn(Opinion opinion, bool was_valid) {
  // One that was let through stands for those that were dropped.
  const uint64_t weight = opinion == Opinion::kNone                ? 0
                          : opinion == Opinion::kInvalid && pays() ? kLetThroughEvery
                                                                   : 1;
  for (uint64_t left = weight; left > 0; --left) seen_.add(opinion == Opinion::kValid, was_valid);
}

bool Sieve::pays() const {
  if (seen_.calls() < kCallsToJudgeBy || seen_.valid() == 0) return false;
  const double kept = static_cast<double>(seen_.kept_valid + seen_.kept_invalid) /
                      static_cast<double>(seen_.calls());
  return seen_.recall() / (making_cost_ + kept) > kLeastGain / (making_cost_ + 1);
}

bool Sieve::wants_a_classifier() const {
  return seen_.calls() >= kCallsToJudgeBy && seen_.precision() < kIncompleteBelow;
}

}  // namespace tensorhound
