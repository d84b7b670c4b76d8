#include "store/workspace.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "store/fingerprint.h"
#include "store/migrations/schema.h"
#include "store/queries.h"
#include "store/write_transaction.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/json_defaults.h"
#include "support/text.h"

namespace tensorhound {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDatabaseName = "workspace.db";
constexpr int kBusyMilliseconds = 20'000;
constexpr int kLargestCorpus = 4000;
constexpr const char* kAddSighting = "INSERT OR IGNORE INTO sightings VALUES (?,?)";

std::vector<Finding> findings_where(SQLite::Database& database, const std::string& condition,
                                    const std::string& value) {
  SQLite::Statement query(database,
                          "SELECT * FROM findings WHERE " + condition + " ORDER BY api, id");
  query.bind(1, value);
  std::vector<Finding> found;
  while (query.executeStep()) found.push_back(read_finding(query));
  return found;
}

bool holds_scripts(const fs::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(fs::directory_iterator(folder / "findings", ignored),
                             [](const fs::directory_entry& entry) {
                               return entry.path().extension() == ".py" &&
                                      entry.path().filename().string().starts_with("finding_");
                             });
}

// Leaves a script alone that the user has edited, or that cannot be written.
void replace_if_unedited(const fs::path& path, const ChangedScript& change) try {
  if (read_bytes(path, "script") == change.before) write_file_atomically(path, change.after);
} catch (const UserError&) {
  return;
}

}  // namespace

bool Workspace::exists(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kDatabaseName, ignored) || holds_scripts(folder);
}

Workspace::Workspace(const fs::path& folder, Purpose purpose)
    : folder_(fs::absolute(folder).lexically_normal()) {
  std::error_code error;
  const bool is_new = fs::create_directories(folder_, error);
  if (!error) fs::create_directories(folder_ / "findings", error);
  if (error) {
    throw UserError(
        fmt::format("cannot create the workspace {}: {}. Choose another with --workspace.",
                    folder_.string(), error.message()));
  }
  // It mostly lies in a checkout, whose status it must not change.
  if (is_new) write_file_atomically(folder_ / ".gitignore", "*\n");
  with_database([&] { open(purpose); });
}

void Workspace::open(Purpose purpose) {
  // In this order, since another run may be creating both.
  const bool has_scripts = holds_scripts(folder_);
  const fs::path path = folder_ / kDatabaseName;
  std::error_code ignored;
  if (!has_scripts || fs::exists(path, ignored))
    database_ = std::make_unique<SQLite::Database>(
        path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyMilliseconds);
  const int format = database_ ? format_of(*database_) : 0;
  if (format == 0 && has_scripts) {
    throw UserError(fmt::format(
        "the workspace {} has scripts of findings, but its {} is {}, so those findings would go "
        "unchecked. Restore that file, or delete the folder to start afresh.",
        folder_.string(), kDatabaseName, database_ ? "empty" : "missing"));
  }
  if (format > kWorkspaceFormatVersion) {
    throw UserError(
        fmt::format("the workspace {} has format {}, and this tensorhound reads up to {}. "
                    "Upgrade tensorhound, or choose another with --workspace.",
                    folder_.string(), format, kWorkspaceFormatVersion));
  }
  if (purpose == Purpose::kWriting && first_text(*database_, "PRAGMA quick_check(1)") != "ok")
    throw SQLite::Exception("some of its pages are malformed", SQLITE_CORRUPT);
  if (format == kWorkspaceFormatVersion) return;
  if (purpose == Purpose::kReading) {
    auto copy = std::make_unique<SQLite::Database>(":memory:", SQLite::OPEN_READWRITE);
    if (const int result = SQLite::Backup(*copy, *database_).executeStep(); result != SQLITE_DONE)
      throw SQLite::Exception(sqlite3_errstr(result), result);
    database_ = std::move(copy);
  }
  for (const ChangedScript& change : migrate(*database_))
    replace_if_unedited(script_path(change.id), change);
}

Workspace::~Workspace() = default;

fs::path Workspace::script_path(const std::string& id) const {
  // The prefix keeps a script from shadowing a module, and the filter keeps it in the folder.
  return folder_ / "findings" / fmt::format("finding_{}.py", fmt::join(words_of(id), ""));
}

Finding Workspace::save(Finding finding) {
  return with_database([&] {
    // One transaction, so that no other run comes between the look and the write.
    WriteTransaction transaction(*database_);
    const std::vector<Finding> stored =
        findings_where(*database_, "fingerprint = ?", finding.fingerprint);
    if (stored.empty()) {
      while (!findings_where(*database_, "id = ?", finding.id).empty())
        finding.id = id_from(finding.id + finding.fingerprint);
    } else if (stored.front().state == FindingState::kConfirmed && !finding.is_settled()) {
      return stored.front();
    } else {
      finding.id = stored.front().id;
    }
    execute(*database_,
            "INSERT OR REPLACE INTO findings "
            "VALUES (?,?,?,?,?,?,?,?,?,?,?,'',?,?,?,?,?,?,?,?,?,?,?,?,?)",
            finding.fingerprint, finding.id, finding.api, finding.kind, finding.oracle,
            finding.input, std::string(name_of(finding.state)), finding.symptom, finding.title,
            fmt::format("{}", fmt::join(finding.stack, "\n")), finding.library, finding.script,
            finding.got, finding.want, finding.reason,
            fmt::format("{}", fmt::join(finding.suspects, "\n")), finding.fingerprint_v1,
            finding.test ? case_to_text(*finding.test) : "", finding.severity,
            finding.rate.failures, finding.rate.tries,
            fmt::format("{}", fmt::join(finding.needs, "\n")), diagnosis_to_text(finding.diagnosis),
            fmt::format("{}", fmt::join(finding.called_at, "\n")));
    add_news_of(finding);
    execute(*database_, kAddSighting, finding.api, finding.fingerprint);
    if (finding.state == FindingState::kUnreproduced) {
      std::error_code ignored;
      fs::remove(script_path(finding.id), ignored);
    } else {
      write_file_atomically(script_path(finding.id), finding.script);
    }
    transaction.commit();
    return finding;
  });
}

void Workspace::withdraw(const std::string& fingerprint) {
  with_database([&] {
    WriteTransaction transaction(*database_);
    const std::vector<Finding> stored = findings_where(*database_, "fingerprint = ?", fingerprint);
    if (stored.empty() || stored.front().state != FindingState::kPending) return;
    execute(*database_, "DELETE FROM findings WHERE fingerprint = ?", fingerprint);
    execute(*database_, "DELETE FROM sightings WHERE fingerprint = ?", fingerprint);
    transaction.commit();
    std::error_code ignored;
    fs::remove(script_path(stored.front().id), ignored);
  });
}

void Workspace::add_sighting(const std::string& fingerprint, const std::string& api) {
  with_database([&] { execute(*database_, kAddSighting, api, fingerprint); });
}

std::vector<Finding> Workspace::select_findings(const std::string& condition,
                                                const std::string& value) const {
  return with_database([&] { return findings_where(*database_, condition, value); });
}

std::optional<Finding> Workspace::finding(const std::string& fingerprint) const {
  std::vector<Finding> found = select_findings("fingerprint = ?", fingerprint);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<Finding> Workspace::findings() const { return select_findings("fingerprint != ?", ""); }

std::vector<Finding> Workspace::findings_reached_through(const std::string& api) const {
  return select_findings("fingerprint IN (SELECT fingerprint FROM sightings WHERE api = ?)", api);
}

fs::path Workspace::reproducer(const Finding& finding) const {
  fs::path path = script_path(finding.id);
  if (!fs::exists(path)) write_file_atomically(path, finding.script);
  return path;
}

void Workspace::save_rules(const std::string& api, const std::string& setting,
                           const StoredRules& rules) {
  with_database([&] {
    execute(*database_, "INSERT OR REPLACE INTO rules VALUES (?,?,?,?,?)", api, setting, rules.text,
            rules.leads, rules.cut_short_at);
  });
}

std::optional<StoredRules> Workspace::rules(const std::string& api,
                                            const std::string& setting) const {
  return with_database([&]() -> std::optional<StoredRules> {
    SQLite::Statement query(
        *database_, "SELECT text, leads, cut_short_at FROM rules WHERE api = ? AND setting = ?");
    SQLite::bind(query, api, setting);
    if (!query.executeStep()) return std::nullopt;
    return StoredRules{query.getColumn(0).getString(), query.getColumn(1).getString(),
                       query.getColumn(2).getDouble()};
  });
}

void Workspace::forget_rules(const std::string& api, const std::string& setting) {
  with_database([&] {
    execute(*database_, "DELETE FROM rules WHERE api = ? AND setting = ?", api, setting);
  });
}

void Workspace::save_classifiers(const std::string& api, const std::string& setting,
                                 const std::string& text) {
  with_database([&] {
    execute(*database_, "INSERT OR REPLACE INTO classifiers VALUES (?,?,?)", api, setting, text);
  });
}

std::optional<std::string> Workspace::classifiers(const std::string& api,
                                                  const std::string& setting) const {
  return with_database([&] {
    return first_text(*database_, "SELECT text FROM classifiers WHERE api = ? AND setting = ?", api,
                      setting);
  });
}

void Workspace::add_to_corpus(const std::string& api, const std::vector<std::string>& calls) {
  with_database([&] {
    WriteTransaction transaction(*database_);
    for (const std::string& call : calls)
      execute(*database_, "INSERT OR IGNORE INTO corpus VALUES (?,?)", api, call);
    execute(*database_,
            "DELETE FROM corpus WHERE rowid IN (SELECT rowid FROM corpus WHERE api = ? ORDER BY "
            "rowid DESC LIMIT -1 OFFSET ?)",
            api, kLargestCorpus);
    transaction.commit();
  });
}

std::vector<std::string> Workspace::corpus(const std::string& api) const {
  return with_database([&] {
    SQLite::Statement query(*database_, "SELECT call FROM corpus WHERE api = ? ORDER BY rowid");
    query.bind(1, api);
    std::vector<std::string> calls;
    while (query.executeStep()) calls.push_back(query.getColumn(0).getString());
    return calls;
  });
}

void Workspace::add_progress(const std::vector<ApiTotal>& added, double seconds, int64_t places) {
  with_database([&] {
    WriteTransaction transaction(*database_);
    for (const ApiTotal& each : added) {
      execute(*database_,
              "INSERT INTO totals VALUES (?,?,?,?,?,?,?) ON CONFLICT DO UPDATE SET calls = calls + "
              "excluded.calls, valid_calls = valid_calls + excluded.valid_calls, seconds = seconds "
              "+ excluded.seconds, skipped = excluded.skipped, untested = excluded.untested, "
              "verdicts = verdicts + excluded.verdicts",
              each.api, each.calls, each.valid_calls, each.seconds, each.skipped, each.untested,
              each.verdicts);
      for (const auto& [reason, count] : each.inconclusive)
        execute(*database_,
                "INSERT INTO inconclusive VALUES (?,?,?) ON CONFLICT DO UPDATE SET count = count + "
                "excluded.count",
                each.api, reason, static_cast<int64_t>(count));
    }
    if (seconds > 0) {
      execute(
          *database_,
          "INSERT INTO timeline VALUES (? + coalesce((SELECT seconds FROM timeline ORDER BY rowid "
          "DESC LIMIT 1), 0), ?, (SELECT count(*) FROM findings WHERE state = 'confirmed'))",
          seconds, places);
    }
    transaction.commit();
  });
}

std::vector<ApiTotal> Workspace::totals() const {
  return with_database([&] {
    auto totals = rows_of<ApiTotal, 7>(*database_, "SELECT * FROM totals ORDER BY api");
    for (SQLite::Statement rows(*database_, "SELECT * FROM inconclusive"); rows.executeStep();) {
      const auto total = std::ranges::find(totals, rows.getColumn(0).getString(), &ApiTotal::api);
      if (total != totals.end())
        total->inconclusive[rows.getColumn(1).getString()] =
            static_cast<uint64_t>(rows.getColumn(2).getInt64());
    }
    return totals;
  });
}

void Workspace::replace_gaps(const std::function<bool(const std::string&)>& is_of_the_run,
                             const std::vector<Gap>& gaps) {
  with_database([&] {
    WriteTransaction transaction(*database_);
    for (const std::string& target : texts_of(*database_, "SELECT DISTINCT target FROM gaps")) {
      if (is_of_the_run(target)) execute(*database_, "DELETE FROM gaps WHERE target = ?", target);
    }
    for (const Gap& gap : gaps)
      execute(*database_, "INSERT OR REPLACE INTO gaps VALUES (?,?,?,?)", gap.target, gap.missing,
              gap.cause, gap.counts);
    transaction.commit();
  });
}

std::vector<Gap> Workspace::gaps() const {
  return with_database(
      [&] { return rows_of<Gap, 4>(*database_, "SELECT * FROM gaps ORDER BY target, missing"); });
}

void Workspace::add_support(const SeenSupport& seen) {
  with_database([&] {
    execute(*database_, "INSERT OR IGNORE INTO support VALUES (?,?,?,?)", seen.device, seen.api,
            std::string(traits(seen.dtype).name), std::string(name_of(seen.support)));
  });
}

std::vector<SeenSupport> Workspace::seen_support() const {
  return with_database([&] {
    std::vector<SeenSupport> all;
    for (SQLite::Statement rows(*database_, "SELECT * FROM support ORDER BY device, api");
         rows.executeStep();) {
      const std::optional<DType> dtype = dtype_named(rows.getColumn(2).getString());
      const auto* name = std::ranges::find(kSupportNames, rows.getColumn(3).getString());
      if (dtype && name != kSupportNames.end())
        all.push_back({rows.getColumn(0).getString(), rows.getColumn(1).getString(), *dtype,
                       static_cast<Support>(name - kSupportNames.begin())});
    }
    return all;
  });
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerError, where, budgets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ErrorCurve, title, allowed, layers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReviewedMode, title, result, library)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ModelReview, model, sentence, curves, modes)

void Workspace::save_review(const ModelReview& review) {
  with_database([&] {
    execute(*database_, "INSERT OR REPLACE INTO reviews VALUES (?,?)", review.model,
            json_text(nlohmann::json(review)));
  });
}

std::vector<ModelReview> Workspace::reviews() const {
  return with_database([&] {
    std::vector<ModelReview> all;
    for (const std::string& text :
         texts_of(*database_, "SELECT review FROM reviews ORDER BY model")) {
      try {
        all.push_back(nlohmann::json::parse(text));
      } catch (const nlohmann::json::exception&) {
        throw SQLite::Exception("a model's review is malformed", SQLITE_CORRUPT);
      }
    }
    return all;
  });
}

uint64_t Workspace::total_calls() const {
  return with_database([&] {
    return static_cast<uint64_t>(database_->execAndGet("SELECT sum(calls) FROM totals").getInt64());
  });
}

std::vector<Moment> Workspace::timeline() const {
  return with_database(
      [&] { return rows_of<Moment, 3>(*database_, "SELECT * FROM timeline ORDER BY rowid"); });
}

std::vector<Finding> Workspace::merge(const Workspace& other,
                                      const std::vector<std::string>& apis) {
  const std::string names = json_text(nlohmann::json(apis));
  const std::string is_wanted =
      apis.empty() ? "? != ''" : "api IN (SELECT value FROM json_each(?))";
  with_database([&] {
    execute(*database_, "ATTACH ? AS other", (other.folder_ / kDatabaseName).string());
    {
      WriteTransaction transaction(*database_);
      for (const auto& [table, clash] : {std::pair("rules", "REPLACE"),
                                         {"classifiers", "REPLACE"},
                                         {"corpus", "IGNORE"},
                                         {"recorded", "IGNORE"},
                                         {"sweeps", "REPLACE"},
                                         {"support", "IGNORE"},
                                         {"sightings", "IGNORE"}})
        execute(*database_,
                fmt::format("INSERT OR {0} INTO {1} SELECT * FROM other.{1} WHERE {2}", clash,
                            table, is_wanted)
                    .c_str(),
                names);
      transaction.commit();
    }
    database_->exec("DETACH other");
  });
  for (const RunRecord& run : run_.empty() ? std::vector<RunRecord>() : other.runs()) {
    for (const PackageVersion& package : run.versions) add_version(package);
  }
  std::vector<Finding> called_fixed;
  for (const Finding& theirs : other.select_findings(
           "fingerprint IN (SELECT fingerprint FROM sightings WHERE " + is_wanted + ")", names)) {
    const std::optional<Finding> own = finding(theirs.fingerprint);

    const bool says_more = own && theirs.state == FindingState::kConfirmed &&
                           (tier_of(theirs) < tier_of(*own) || theirs.called_at != own->called_at);
    if (own && own->state == FindingState::kConfirmed && theirs.state == FindingState::kFixed) {
      called_fixed.push_back(*own);
    } else if (!own || says_more ||
               (theirs.state != own->state && theirs.state != FindingState::kFixed &&
                (theirs.is_open() || own->state == FindingState::kPending))) {
      save(theirs);
    }
  }
  return called_fixed;
}

std::string Workspace::latest_rules(const std::string& api) const {
  return with_database([&] {
    return first_text(*database_, "SELECT text FROM rules WHERE api = ? ORDER BY rowid DESC", api)
        .value_or("");
  });
}

std::vector<std::string> Workspace::apis_with_rules() const {
  return with_database(
      [&] { return texts_of(*database_, "SELECT DISTINCT api FROM rules ORDER BY api"); });
}

void Workspace::save_answer(const std::string& question, const std::string& answer) {
  with_database([&] {
    execute(*database_, "INSERT OR REPLACE INTO answers VALUES (?,?)", question, answer);
  });
}

std::optional<std::string> Workspace::answer(const std::string& question) const {
  return with_database([&] {
    return first_text(*database_, "SELECT answer FROM answers WHERE question = ?", question);
  });
}

}  // namespace tensorhound
