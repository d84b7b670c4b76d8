// The findings and gaps that a team already knows of, in a file that it commits.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/finding.h"
#include "store/gap.h"
#include "store/needs.h"

namespace tensorhound {

inline constexpr int kBaselineFormatVersion = 3;

class Baseline {
 public:
  Baseline() = default;
  // Throws UserError where the file is no baseline.
  explicit Baseline(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  bool holds(const Finding& finding) const;
  bool holds(const Gap& gap) const { return entries_.contains(gap.line()); }
  // By line number, the findings that only a line of version 1 holds. It may hold several bugs.
  std::map<size_t, std::vector<Finding>> hidden_among(const std::vector<Finding>& findings) const;

  // Keeps all that the file has, with its comments. Returns how many were not in it.
  static size_t add_to_file(const std::filesystem::path& path, const std::vector<Finding>& findings,
                            const std::vector<Gap>& gaps);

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
  // Fingerprints and gaps, each with the needs on the line after it, if it has that line.
  std::multimap<std::string, std::optional<Needs>, std::less<>> entries_;
};

// The comment that stands above a finding's line.
std::string comment_on(const Finding& finding);

}  // namespace tensorhound
