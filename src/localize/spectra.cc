#include "localize/spectra.h"

#include <algorithm>

namespace tensorhound {

Spectra::Spectra(std::span<const Place> failing) {
  for (const Place& place : failing) {
    if (indices_.try_emplace(place.key(), places_.size()).second) places_.push_back(place);
  }
}

std::vector<uint32_t> Spectra::indices_of(std::span<const Place> reached) const {
  std::vector<uint32_t> indices;
  for (const Place& place : reached) {
    if (const auto found = indices_.find(place.key()); found != indices_.end())
      indices.push_back(found->second);
  }
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

void Spectra::add(Source source, Ending ending, bool is_near, std::span<const Place> reached) {
  tests_.push_back({source, ending, is_near, indices_of(reached)});
  if (is_near) return;
  std::vector<Place>& entered = unrelated_functions_[static_cast<size_t>(source)].emplace_back();
  std::ranges::copy_if(reached, std::back_inserter(entered), &Place::enters_function);
}

}  // namespace tensorhound
