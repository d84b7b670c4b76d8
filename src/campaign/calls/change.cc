#include "campaign/calls/change.h"

#include <algorithm>
#include <deque>

#include "support/text.h"

namespace tensorhound {
namespace {

// Without its file, so that a definition which has only moved is the same.
std::string identity_of(const SourceUnit& definition) {
  return definition.name + " " + definition.digest;
}

std::vector<const SourceUnit*> missing_from(std::span<const SourceUnit> others,
                                            std::span<const SourceUnit> own,
                                            const std::set<std::string>& files) {
  std::multiset<std::string> there;
  for (const SourceUnit& each : others) {
    if (files.contains(each.file)) there.insert(identity_of(each));
  }
  std::vector<const SourceUnit*> missing;
  for (const SourceUnit& each : own) {
    if (files.contains(each.file) && there.extract(identity_of(each)).empty())
      missing.push_back(&each);
  }
  return missing;
}

std::optional<size_t> nearest_part_of(const std::string& api,
                                      const std::map<std::string, size_t>& distances) {
  std::optional<size_t> nearest;
  const std::vector<std::string> parts = split(api, '.');
  // A member of a class goes by the class.
  for (const std::string& part : std::span(parts).last(std::min<size_t>(2, parts.size() - 1))) {
    if (const auto found = distances.find(part); found != distances.end())
      nearest = std::min(found->second, nearest.value_or(found->second));
  }
  return nearest;
}

}  // namespace

Change::Change(std::span<const SourceUnit> before, std::span<const SourceUnit> after,
               const std::set<std::string>& differing_files) {
  for (const SourceUnit& each : after) {
    for (const std::string& name : each.mentions) users_[name].insert(each.name);
  }
  std::vector<const SourceUnit*> differing = missing_from(before, after, differing_files);
  const std::set<const SourceUnit*> edited(differing.begin(), differing.end());
  std::ranges::copy(missing_from(after, before, differing_files), std::back_inserter(differing));

  std::set<std::string> names;
  std::set<std::pair<std::string, std::string>> constants;  // with their files
  for (const SourceUnit* each : differing) {
    files_.insert(each->file);
    if (!each->function.empty() &&
        std::ranges::count(after, each->function, &SourceUnit::function) == 0)
      removed_.push_back(each->function);
    // A bare statement may change any name that it mentions, as in `TABLE.update(...)`.
    for (const std::string& name : each->name.empty() ? each->mentions : std::set{each->name}) {
      names.insert(name);
      if (each->function.empty()) constants.emplace(each->file, name);
    }
  }
  distances_ = distances_from(names);
  for (const SourceUnit& each : after) {
    const auto is_changed = [&](const std::string& name) {
      return constants.contains({each.file, name});
    };
    if (each.function.empty() ||
        (!edited.contains(&each) && std::ranges::none_of(each.mentions, is_changed)))
      continue;
    functions_.push_back(each);
    by_function_.try_emplace(each.name, distances_from({each.name}));
  }
}

Change::Distances Change::distances_from(const std::set<std::string>& names) const {
  Distances distances;
  for (const std::string& name : names) distances[name] = 0;
  for (std::deque open(names.begin(), names.end()); !open.empty(); open.pop_front()) {
    const auto users = users_.find(open.front());
    if (users == users_.end()) continue;
    for (const std::string& user : users->second) {
      if (distances.try_emplace(user, distances[open.front()] + 1).second) open.push_back(user);
    }
  }
  return distances;
}

std::optional<size_t> Change::distance_of(const std::string& api) const {
  return nearest_part_of(api, distances_);
}

bool Change::leads_to(const std::string& api, const SourceUnit& function) const {
  return nearest_part_of(api, by_function_.at(function.name)).has_value();
}

}  // namespace tensorhound
