#include "report/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "support/text.h"

namespace tensorhound {

RunHistory::RunHistory(std::vector<RunRecord> runs) : runs_(std::move(runs)) {
  for (size_t index = 0; index < runs_.size(); ++index) {
    for (const auto& [fingerprint, news] : runs_[index].news) {
      if (news != News::kFixed) opened_[fingerprint] = {index, news};
    }
  }
}

std::string RunHistory::subject() const {
  std::set<std::string> packages;
  std::set<std::string> libraries;
  for (const RunRecord& run : runs_) {
    for (const PackageVersion& each : run.versions)
      (each.is_library ? libraries : packages).insert(each.name);
  }
  const std::set<std::string>& names = packages.empty() ? libraries : packages;
  return first_few({names.begin(), names.end()});
}

std::vector<std::string> RunHistory::latest(News news) const {
  std::vector<std::string> fingerprints;
  if (runs_.empty() || runs_.back().started.empty()) return fingerprints;
  for (const FindingNews& each : runs_.back().news) {
    if (each.news == news) fingerprints.push_back(each.fingerprint);
  }
  return fingerprints;
}

std::optional<News> RunHistory::latest_news_of(const std::string& fingerprint) const {
  const auto found = opened_.find(fingerprint);
  const bool is_recent = found != opened_.end() && found->second.first + 1 == runs_.size() &&
                         !runs_.back().started.empty();
  return is_recent ? std::optional(found->second.second) : std::nullopt;
}

std::string RunHistory::origin_of(const std::string& fingerprint) const {
  const auto found = opened_.find(fingerprint);
  if (found == opened_.end()) return "";
  const auto& [index, news] = found->second;
  const RunRecord& run = runs_[index];
  if (run.started.empty()) return "";
  if (news == News::kInBase) return "already in " + short_commit(run.base);
  return fmt::format("{} on {:.10}{}", news == News::kNew ? "first seen" : name_of(news),
                     run.started, run.commit.empty() ? "" : " at " + short_commit(run.commit));
}

std::string short_commit(const std::string& commit) {
  return commit.substr(0, 8) + (commit.ends_with('+') ? "+" : "");
}

std::string versions_in_words(const RunRecord& run) {
  std::vector<std::string> each;
  each.reserve(run.versions.size());
  for (const PackageVersion& package : run.versions)
    each.emplace_back(trim(package.name + " " + package.version));
  return fmt::to_string(fmt::join(each, ", "));
}

}  // namespace tensorhound
