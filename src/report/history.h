// What the runs of a workspace say of its findings, for those who ask what has changed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/run_record.h"

namespace tensorhound {

class RunHistory {
 public:
  RunHistory() = default;
  explicit RunHistory(std::vector<RunRecord> runs);

  // The oldest first.
  const std::vector<RunRecord>& runs() const { return runs_; }
  // The user's packages, or else the libraries. Empty before the first run.
  std::string subject() const;
  // The fingerprints of which the last run has this news.
  std::vector<std::string> latest(News news) const;
  // Nothing where the last run has not found it open.
  std::optional<News> latest_news_of(const std::string& fingerprint) const;
  // As "first seen on 2027-01-02 at 1a2b3c4d". Empty where its run was not kept.
  std::string origin_of(const std::string& fingerprint) const;

 private:
  std::vector<RunRecord> runs_;
  // By fingerprint, the run that has last found it open, and as what.
  std::map<std::string, std::pair<size_t, News>> opened_;
};

// "1a2b3c4d", with "+" where the work tree had edits.
std::string short_commit(const std::string& commit);
std::string versions_in_words(const RunRecord& run);

}  // namespace tensorhound
