// How often a failure shows when its case is tried again.
#pragma once

#include <algorithm>
#include <cmath>

namespace tensorhound {

struct Rate {
  int failures = 0;
  int tries = 0;

  void add(bool has_failed) {
    failures += has_failed ? 1 : 0;
    ++tries;
  }
  bool is_flaky() const { return failures < tries; }

  // After so many tries the failure has shown, but for this chance. A count of a few failures may
  // be luck, so the rate is taken to be a little lower than it was measured.
  int tries_to_show(double chance_to_miss) const {
    const double share = std::max(0.5, failures - std::sqrt(failures) / 2) / std::max(1, tries);
    return std::max(1, static_cast<int>(std::ceil(std::log(chance_to_miss) / std::log1p(-share))));
  }

  bool operator==(const Rate&) const = default;
};

}  // namespace tensorhound
