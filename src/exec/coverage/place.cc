#include "exec/coverage/place.h"

#include <deque>
#include <map>
#include <mutex>

namespace tensorhound {
namespace {

struct Units {
  std::mutex mutex;
  std::deque<std::string> paths;
  std::map<std::string, Unit> by_path;
};

Units& units() {
  static Units all;
  return all;
}

}  // namespace

Unit unit_at(const std::string& path) {
  Units& all = units();
  const std::scoped_lock lock(all.mutex);
  const auto [entry, is_new] = all.by_path.try_emplace(path, static_cast<Unit>(all.paths.size()));
  if (is_new) all.paths.push_back(path);
  return entry->second;
}

const std::string& path_of(Unit unit) {
  const std::scoped_lock lock(units().mutex);
  return units().paths[static_cast<size_t>(unit)];
}

}  // namespace tensorhound
