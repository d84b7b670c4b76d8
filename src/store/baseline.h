// The findings that a team already knows of, in a file that it commits.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "store/finding.h"

namespace tensorhound {

inline constexpr int kBaselineFormatVersion = 2;

class Baseline {
 public:
  Baseline() = default;
  // Throws UserError where the file is no baseline.
  explicit Baseline(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  bool holds(const Finding& finding) const {
    return has_own_line(finding) || fingerprints_.contains(finding.fingerprint_v1);
  }
  // By line number, the findings that only a line of version 1 holds. It may hold several bugs.
  std::map<size_t, std::vector<Finding>> hidden_among(const std::vector<Finding>& findings) const;

  // Keeps all that the file has, with its comments. Returns how many were not in it.
  static size_t add_to_file(const std::filesystem::path& path,
                            const std::vector<Finding>& findings);

  struct Upgrade {
    size_t replaced = 0;
    std::vector<size_t> kept{};  // the numbers of lines whose finding is not among those given
  };
  // Replaces each line of version 1 by that of the finding which it was written for.
  static Upgrade upgrade_file(const std::filesystem::path& path,
                              const std::vector<Finding>& findings);

 private:
  bool has_own_line(const Finding& finding) const;
  void save() const;

  std::filesystem::path path_;
  std::vector<std::string> lines_;
  std::set<std::string> fingerprints_;
};

}  // namespace tensorhound
