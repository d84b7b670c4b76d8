// Which findings have one likely cause. Nothing of this is stored, so ids and baselines do not
// depend on it. docs/fuzzing.md lists what ties two findings together.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/finding.h"

namespace tensorhound {

// What a library's function shares with its method, its class and its form in place.
std::string shared_name_of(std::string_view api);

class Groups {
 public:
  // Only open findings join a group.
  explicit Groups(std::span<const Finding> all);

  std::string id_of(const Finding& finding) const;
  // In the order of their first members, which are new ones where a group has any.
  std::vector<std::vector<Finding>> sorted(std::span<const Finding> ranked) const;

 private:
  void join(const std::string& id, const std::string& other_id);
  std::string root_of(std::string id) const;

  std::map<std::string, std::string> parents_;
};

}  // namespace tensorhound
