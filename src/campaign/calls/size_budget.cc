#include "campaign/calls/size_budget.h"

#include <algorithm>

#include "gen/sizes.h"

namespace tensorhound {
namespace {

constexpr double kShareOfLargeCalls = 0.35;
constexpr double kShareOfDrawsThatMayBeLarge = 0.15;
constexpr double kShareOfVectorWidths = 0.2;
constexpr double kShareOfSingleElements = 0.2;
constexpr int64_t kLeastLargeLength = 256;
constexpr double kLeastLargeElements = 1024;
constexpr double kMostMediumElements = 1 << 17;
constexpr double kMostRows = 12;
constexpr double kFirstReach = 1 << 15;
// A call may grow by this much, if the last one near the reach took no longer than this.
constexpr double kGrowth = 4;
constexpr double kQuickSeconds = 0.25;
// No compiled loop takes so long for an element.
constexpr double kSecondsOfAnInterpretedElement = 2e-6;
constexpr double kSecondsForAllRows = 0.03;
constexpr double kLeastRows = 10;
// Some calls must still get past a tile of rows.
constexpr double kShareWithMoreRows = 0.08;
constexpr double kRowsPastATile = 140;
constexpr double kSecondsOfAWideLayer = 0.03;
constexpr int64_t kLeastWidth = 300;

}  // namespace

SizeBudget::SizeBudget(double most_elements, bool may_use_the_clock)
    : limit_(most_elements),
      adapts_(may_use_the_clock),
      reach_(std::min(limit_, adapts_ ? kFirstReach : kMostMediumElements)) {}

double SizeBudget::most_elements(Sizes sizes, int64_t length) const {
  // The long axis is what matters, and the others only cost time.
  return std::min(reach_for(sizes),
                  std::max(kLeastLargeElements - 1, kMostRows * static_cast<double>(length)));
}

double SizeBudget::reach_for(Sizes sizes) const {
  return sizes == Sizes::kMedium ? std::min(reach_, kMostMediumElements) : reach_;
}

int64_t SizeBudget::next_length(const Check& check, Random& random) {
  const Sizes sizes = check.scope.sizes;
  const auto most = static_cast<int64_t>(reach_for(sizes));
  if (sizes == Sizes::kSmall || most < 8) return 0;
  // By chance too, since a whole batch is drawn before any of it is charged.
  const bool is_due =
      credit_for_large_calls_[&check] >= 0 && random.chance(kShareOfDrawsThatMayBeLarge);
  if (most >= kLeastLargeLength && (is_due || sizes == Sizes::kLarge))
    return telling_length(kLeastLargeLength, most, random);
  // An axis of one element often has a path of its own.
  if (random.chance(kShareOfSingleElements)) return 1;
  return random.chance(kShareOfVectorWidths)
             ? telling_length(1, std::min(most, kLeastLargeLength - 1), random)
             : 0;
}

double SizeBudget::affordable_elements(const Check& check) {
  return credit_for_large_calls_[&check] >= 0 ? reach_ : kLeastLargeElements;
}

void SizeBudget::start_small() { reach_ = std::min(reach_, 2 * kLeastLargeElements); }

void SizeBudget::charge(const Check& check, double elements, double seconds) {
  credit_for_large_calls_[&check] +=
      seconds * (kShareOfLargeCalls - (elements < kLeastLargeElements ? 0 : 1));
}

void SizeBudget::note_rows(double rows, double elements, double seconds_per_run) {
  if (!adapts_ || rows < kLeastRows) return;
  const double affordable = std::max(kLeastRows, rows * kSecondsForAllRows / seconds_per_run);
  if (affordable < rows && seconds_per_run > kSecondsOfAnInterpretedElement * elements) {
    most_rows_ = std::min(most_rows_, affordable);
  } else if (2 * rows > most_rows_) {
    most_rows_ = std::max(most_rows_, std::min(affordable, 2 * rows));
  }
}

void SizeBudget::note_width(int64_t width, double seconds_per_run) {
  const double share = std::sqrt(kSecondsOfAWideLayer / seconds_per_run);
  if (adapts_ && width > kLeastWidth && share < 0.5)
    most_width_ = std::clamp(static_cast<int64_t>(share * static_cast<double>(width)), kLeastWidth,
                             most_width_);
}

double SizeBudget::most_rows(Random& random) const {
  return most_rows_ < kRowsPastATile && random.chance(kShareWithMoreRows) ? kRowsPastATile
                                                                          : most_rows_;
}

void SizeBudget::note(double elements, double seconds, bool met_a_limit) {
  if (elements < kLeastLargeElements) return;
  if (met_a_limit) {
    reach_ = std::min(reach_, std::max(elements / 2, kLeastLargeElements));
    limit_ = std::min(limit_, 2 * reach_);
  } else if (adapts_ && seconds < kQuickSeconds) {
    reach_ = std::clamp(kGrowth * elements, reach_, limit_);
  }
}

}  // namespace tensorhound
