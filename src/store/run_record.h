// What the workspace keeps of each run.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tensorhound {

// What a run has learned of a finding. kInBase is for one that the revision of --since has too.
enum class News : uint8_t { kNew, kFixed, kBack, kInBase };
inline constexpr std::array<std::string_view, 4> kNewsNames = {"new", "fixed", "back again",
                                                               "in the base"};

inline std::string_view name_of(News news) { return kNewsNames[static_cast<size_t>(news)]; }

struct FindingNews {
  std::string fingerprint;
  News news;

  bool operator==(const FindingNews&) const = default;
};

struct PackageVersion {
  std::string name;
  std::string version;  // may be empty
  bool is_library = true;
};

struct RunRecord {
  std::string started;  // as 2027-01-02T10:30:00Z; empty for all runs of an earlier format
  std::string command;
  std::string commit{};  // as from current_commit()
  std::string base{};    // the commit of --since
  std::vector<PackageVersion> versions{};
  std::vector<FindingNews> news{};
};

}  // namespace tensorhound
