// The workspace's history: its runs, and what each has learned of the findings.
#include <algorithm>

#include "store/queries.h"
#include "store/write_transaction.h"

namespace tensorhound {

void Workspace::begin_run(const RunRecord& run, const std::string& process) {
  with_database([&] {
    WriteTransaction transaction(*database_);
    execute(*database_, "INSERT OR IGNORE INTO runs VALUES (NULL,?,?,?,?,?)", process, run.started,
            run.command, run.commit, run.base);
    execute(*database_, "DELETE FROM gaps WHERE missing IN (?,?)", kMissingImport, kMissingChange);
    run_ = first_text(*database_, "SELECT id FROM runs WHERE process = ?", process).value_or("");
    transaction.commit();
  });
}

void Workspace::add_version(const PackageVersion& package) {
  with_database([&] {
    if (run_.empty()) return;
    execute(*database_, "INSERT OR IGNORE INTO versions VALUES (?,?,?,?)", run_, package.name,
            package.version, package.is_library ? 1 : 0);
  });
}

void Workspace::add_news(const std::string& fingerprint, News news) {
  if (run_.empty()) return;
  execute(*database_, "INSERT INTO news VALUES (?,?,?)", run_, fingerprint,
          std::string(name_of(news)));
}

// A finding that comes back is pending for a while, so its earlier state does not tell.
void Workspace::add_news_of(const Finding& finding) {
  if (!finding.is_settled()) return;
  const std::optional<std::string> last = first_text(
      *database_, "SELECT news FROM news WHERE fingerprint = ? AND news != ? ORDER BY rowid DESC",
      finding.fingerprint, std::string(name_of(News::kInBase)));
  const bool was_fixed = last == name_of(News::kFixed);
  if (finding.state == FindingState::kFixed) {
    if (!was_fixed) add_news(finding.fingerprint, News::kFixed);
  } else if (!last || was_fixed) {
    add_news(finding.fingerprint, was_fixed ? News::kBack : News::kNew);
  }
}

void Workspace::mark_as_in_base(const std::string& fingerprint) {
  with_database([&] { add_news(fingerprint, News::kInBase); });
}

std::vector<Finding> Workspace::findings_after_last_run() const {
  std::vector<Finding> all = findings();
  with_database([&] {
    for (Finding& finding : all)
      finding.is_in_base = first_text(*database_,
                                      "SELECT 1 FROM news WHERE fingerprint = ? AND news = ? AND "
                                      "run = (SELECT max(id) FROM runs)",
                                      finding.fingerprint, std::string(name_of(News::kInBase)))
                               .has_value();
  });
  return all;
}

std::vector<RunRecord> Workspace::runs() const {
  return with_database([&] {
    std::map<int64_t, RunRecord> by_id;
    const auto each_row = [&](const char* sql, const auto& read) {
      for (SQLite::Statement row(*database_, sql); row.executeStep();)
        read(by_id[row.getColumn(0).getInt64()],
             [&](int column) { return row.getColumn(column).getString(); });
    };
    each_row("SELECT * FROM runs",
             [](RunRecord& run, const auto& text) { run = {text(2), text(3), text(4), text(5)}; });
    each_row("SELECT * FROM versions ORDER BY is_library, name",
             [](RunRecord& run, const auto& text) {
               run.versions.push_back({text(1), text(2), text(3) == "1"});
             });
    each_row("SELECT * FROM news ORDER BY rowid", [](RunRecord& run, const auto& text) {
      const auto* name = std::ranges::find(kNewsNames, text(2));
      if (name == kNewsNames.end()) return;
      const FindingNews news = {text(1), static_cast<News>(name - kNewsNames.begin())};
      // It is new only to the workspace.
      if (news.news == News::kInBase) std::erase(run.news, FindingNews{text(1), News::kNew});
      run.news.push_back(news);
    });
    std::vector<RunRecord> all;
    all.reserve(by_id.size());
    for (auto& [id, run] : by_id) all.push_back(std::move(run));
    return all;
  });
}

void Workspace::save_bisection(const std::string& fingerprint, const std::string& sentence) {
  with_database([&] {
    execute(*database_, "INSERT OR REPLACE INTO bisections VALUES (?,?)", fingerprint, sentence);
  });
}

std::string Workspace::bisection(const std::string& fingerprint) const {
  return with_database([&] {
    return first_text(*database_, "SELECT sentence FROM bisections WHERE fingerprint = ?",
                      fingerprint)
        .value_or("");
  });
}

}  // namespace tensorhound
