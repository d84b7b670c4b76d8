#include "triage/release_search.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "support/text.h"

namespace tensorhound {
namespace {

// A release may lack a wheel, or have another bug that stops the script.
constexpr int kUndecidedByChance = 2;

}  // namespace

bool is_older(const std::string& version, const std::string& than) {
  const auto release = [](const std::string& text) {
    std::string numbers = text.substr(0, text.find_first_not_of("0123456789."));
    return numbers.ends_with('.') ? numbers.substr(0, numbers.size() - 1) : numbers;
  };
  const auto is_final = [&](const std::string& text) {
    return release(text) == split(text, '+').front();
  };
  if (version.empty() || than.empty()) return false;
  const int order = strverscmp(release(version).c_str(), release(than).c_str());
  return order < 0 || (order == 0 && !is_final(version) && is_final(than));
}

Onset find_onset(size_t failing, const std::function<Replay::Answer(size_t)>& try_release) {
  Onset onset{failing};
  std::vector<size_t> open(failing);
  std::iota(open.begin(), open.end(), 0);
  bool has_floor = false;
  int undecided = 0;
  for (size_t step = 1; !open.empty(); step *= 2) {
    const size_t place = has_floor ? open.size() / 2 : open.size() - std::min(step, open.size());
    const auto chosen = open.begin() + static_cast<ptrdiff_t>(place);
    const Replay::Answer answer = try_release(*chosen);
    if (answer == Replay::Answer::kFails) {
      onset.first_failing = *chosen;
      open.erase(chosen, open.end());
    } else if (answer != Replay::Answer::kFixed &&
               (onset.last_passing || ++undecided <= kUndecidedByChance)) {
      open.erase(chosen);
    } else {
      // Where many cannot run the script they lack its API, and so do all before them.
      if (answer == Replay::Answer::kFixed) onset.last_passing = *chosen;
      open.erase(open.begin(), chosen + 1);
      has_floor = true;
    }
  }
  return onset;
}

}  // namespace tensorhound
