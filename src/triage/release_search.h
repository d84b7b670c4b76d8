// Finds the release that has brought a failure, and tries few, since each may have to be installed.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "triage/replay.h"

namespace tensorhound {

// Builds of one release are alike, and 2.9.0rc1 comes before 2.9.0.
bool is_older(const std::string& version, const std::string& than);

struct Onset {
  size_t first_failing;
  std::optional<size_t> last_passing{};  // none where no older release was seen to pass
};

// Releases are numbered from the oldest, and the one at `failing` is known to fail. It steps back
// ever further until one does not, and then halves. So of a bug that has come twice, it mostly
// finds the later time.
Onset find_onset(size_t failing, const std::function<Replay::Answer(size_t)>& try_release);

}  // namespace tensorhound
