#include "exec/coverage/coverage_map.h"

namespace tensorhound {

CoverageCount CoverageMap::add(std::span<const Place> places) {
  CoverageCount added;
  const std::scoped_lock lock(mutex_);
  for (const Place& place : places) {
    if (!keys_.insert(place.key()).second) continue;
    places_.push_back(place);
    ++(place.is_python ? added.python_lines : added.blocks);
    added.functions += place.enters_function() ? 1 : 0;
  }
  return added;
}

std::vector<Place> CoverageMap::places() const {
  const std::scoped_lock lock(mutex_);
  return places_;
}

}  // namespace tensorhound
