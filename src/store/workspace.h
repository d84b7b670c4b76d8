// The folder where findings and learned rules outlive a run: one SQLite database, and a script for
// each finding. Every write is durable when it returns. Threads and processes may share it.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "store/finding.h"

namespace SQLite {
class Database;
}

namespace tensorhound {

inline constexpr int kWorkspaceFormatVersion = 1;

struct StoredRules {
  std::string text;
  std::string leads{};      // a digest of the user's examples and model, where there were any
  double cut_short_at = 0;  // the seconds that learning had, where it could have used more
};

class Workspace {
 public:
  // Creates it where it is missing. Throws UserError if it is damaged or from a newer release.
  explicit Workspace(const std::filesystem::path& folder);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  static bool exists(const std::filesystem::path& folder);

  // Replaces the finding with the same fingerprint, and writes its script.
  void save(const Finding& finding);
  void add_sighting(const std::string& fingerprint, const std::string& api);

  std::optional<Finding> finding(const std::string& fingerprint) const;
  std::vector<Finding> findings() const;
  std::vector<Finding> findings_reached_through(const std::string& api) const;

  // Writes the script again if it was deleted.
  std::filesystem::path reproducer(const Finding& finding) const;

  // `setting` says what the rules were learned from; rules from another setting are not returned.
  void save_rules(const std::string& api, const std::string& setting, const StoredRules& rules);
  std::optional<StoredRules> rules(const std::string& api, const std::string& setting) const;

  void save_classifiers(const std::string& api, const std::string& setting,
                        const std::string& text);
  std::optional<std::string> classifiers(const std::string& api, const std::string& setting) const;

  // Calls that reached new code, as JSON lines. Only the newest few thousand of an API are kept.
  void add_to_corpus(const std::string& api, const std::vector<std::string>& calls);
  std::vector<std::string> corpus(const std::string& api) const;

  // A language model's, by a digest of the question.
  void save_answer(const std::string& question, const std::string& answer);
  std::optional<std::string> answer(const std::string& question) const;

 private:
  // Runs the work under the lock, and turns the database's failures into advice.
  template <typename Work>
  auto with_database(const Work& work) const;
  std::vector<Finding> select_findings(const std::string& condition,
                                       const std::string& value) const;
  std::filesystem::path script_path(const Finding& finding) const;

  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace tensorhound
