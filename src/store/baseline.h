// The findings that a team already knows of, in a file that it commits.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/finding.h"

namespace tensorhound {

inline constexpr int kBaselineFormatVersion = 1;

class Baseline {
 public:
  Baseline() = default;
  // Throws UserError where the file is no baseline.
  explicit Baseline(const std::filesystem::path& path);

  bool holds(const Finding& finding) const {
    return fingerprints_.contains(std::string(key_of(finding)));
  }

  // Keeps all that the file has, with its comments. Returns how many were not in it.
  static size_t add_to_file(const std::filesystem::path& path,
                            const std::vector<Finding>& findings);

 private:
  static std::string_view key_of(const Finding& finding);

  std::set<std::string> fingerprints_;
};

}  // namespace tensorhound
