#include "store/migrations/schema.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "spec/rules/rule_file.h"
#include "store/migrations/fingerprint_v1.h"
#include "store/migrations/old_diagnosis.h"
#include "store/migrations/script_upgrade.h"
#include "store/needs.h"
#include "store/write_transaction.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using Changes = std::vector<ChangedScript>;

void to_format_1(SQLite::Database& database, Changes& /*changes*/) {
  database.exec(R"(
CREATE TABLE IF NOT EXISTS findings (
  fingerprint TEXT PRIMARY KEY, id TEXT NOT NULL, api TEXT NOT NULL, kind TEXT NOT NULL,
  oracle TEXT NOT NULL, input TEXT NOT NULL, state TEXT NOT NULL, symptom TEXT NOT NULL,
  title TEXT NOT NULL, stack TEXT NOT NULL, library TEXT NOT NULL, call TEXT NOT NULL,
  script TEXT NOT NULL, got TEXT NOT NULL, want TEXT NOT NULL, reason TEXT NOT NULL,
  suspects TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sightings (
  api TEXT NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (api, fingerprint));
CREATE TABLE IF NOT EXISTS rules (
  api TEXT NOT NULL, setting TEXT NOT NULL, text TEXT NOT NULL, leads TEXT NOT NULL,
  cut_short_at REAL NOT NULL, PRIMARY KEY (api, setting));
CREATE TABLE IF NOT EXISTS classifiers (
  api TEXT NOT NULL, setting TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (api, setting));
CREATE TABLE IF NOT EXISTS corpus (api TEXT NOT NULL, call TEXT NOT NULL, UNIQUE (api, call));
CREATE TABLE IF NOT EXISTS totals (
  api TEXT PRIMARY KEY, calls INTEGER NOT NULL, valid_calls INTEGER NOT NULL,
  seconds REAL NOT NULL, skipped TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS timeline (
  seconds REAL NOT NULL, places INTEGER NOT NULL, findings INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, answer TEXT NOT NULL);
)");
}

// Format 1 has a rule file with the call as its one example. Its script works without either.
std::optional<Case> stored_case(const std::string& json, const std::string& rule_file) try {
  if (!json.empty()) return case_from_text(json);
  const std::vector<RuleSet> sets = parse_rule_file(rule_file, "a finding's call");
  if (sets.empty() || sets.front().examples.empty()) return std::nullopt;
  return Case{program_of(sets.front().examples.front())};
} catch (const UserError&) {
  return std::nullopt;
}

std::vector<std::string> lines_in(SQLite::Statement& row, const char* column) {
  const std::string text = row.getColumn(column).getString();
  return text.empty() ? std::vector<std::string>() : split(text, '\n');
}

Finding read_finding_of_format_2(SQLite::Statement& row) {
  const auto text = [&](const char* column) { return row.getColumn(column).getString(); };
  const auto* state = std::ranges::find(kFindingStateNames, text("state"));
  return {.id = text("id"),
          .fingerprint = text("fingerprint"),
          .fingerprint_v1 = text("fingerprint_v1"),
          .api = text("api"),
          .kind = text("kind"),
          .oracle = text("oracle"),
          .input = text("input"),
          .state = state == kFindingStateNames.end()
                       ? FindingState::kPending
                       : static_cast<FindingState>(state - kFindingStateNames.begin()),
          .symptom = text("symptom"),
          .title = text("title"),
          .stack = lines_in(row, "stack"),
          .library = text("library"),
          .test = stored_case(text("test_case"), text("call")),
          .script = text("script"),
          .got = text("got"),
          .want = text("want"),
          .reason = text("reason"),
          .suspects = lines_in(row, "suspects"),
          .severity = text("severity")};
}

std::vector<Finding> old_findings_in(SQLite::Database& database) {
  std::vector<Finding> findings;
  for (SQLite::Statement rows(database, "SELECT * FROM findings"); rows.executeStep();) {
    Finding& finding = findings.emplace_back(read_finding_of_format_2(rows));
    finding.diagnosis = diagnosis_in_words_of(finding);
  }
  return findings;
}

void to_format_2(SQLite::Database& database, Changes& changes) {
  database.exec(R"(
ALTER TABLE findings ADD COLUMN fingerprint_v1 TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN test_case TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN severity TEXT NOT NULL DEFAULT '';
UPDATE findings SET fingerprint_v1 = fingerprint;
ALTER TABLE totals ADD COLUMN untested TEXT NOT NULL DEFAULT '';
ALTER TABLE totals ADD COLUMN verdicts INTEGER NOT NULL DEFAULT 0;
UPDATE totals SET untested = 'no call was accepted' WHERE valid_calls = 0 AND skipped = '';
CREATE TABLE inconclusive (
  api TEXT NOT NULL, reason TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (api, reason));
)");
  for (const Finding& finding : old_findings_in(database)) {
    const std::string fingerprint = migrated_fingerprint(finding);
    changes.push_back({finding.id, finding.script, upgraded_script(finding)});
    SQLite::Statement row(database,
                          "UPDATE findings SET fingerprint = ?, script = ? WHERE fingerprint = ?");
    SQLite::bind(row, fingerprint, changes.back().after, finding.fingerprint);
    row.exec();
    SQLite::Statement sightings(database,
                                "UPDATE sightings SET fingerprint = ? WHERE fingerprint = ?");
    SQLite::bind(sightings, fingerprint, finding.fingerprint);
    sightings.exec();
  }
}

void to_format_3(SQLite::Database& database, Changes& /*changes*/) {
  database.exec(R"(
CREATE TABLE support (
  device TEXT NOT NULL, api TEXT NOT NULL, dtype TEXT NOT NULL, seen TEXT NOT NULL,
  PRIMARY KEY (device, api, dtype, seen));
)");
}

void to_format_4(SQLite::Database& database, Changes& /*changes*/) {
  database.exec("CREATE TABLE reviews (model TEXT PRIMARY KEY, review TEXT NOT NULL)");
}

// What was left untested is not known to have been asked for, so only --strict counts it.
void to_format_5(SQLite::Database& database, Changes& /*changes*/) {
  database.exec(R"(
ALTER TABLE findings ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE findings ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE findings ADD COLUMN needs TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN diagnosis TEXT NOT NULL DEFAULT '';
CREATE TABLE gaps (
  target TEXT NOT NULL, missing TEXT NOT NULL, cause TEXT NOT NULL, counts TEXT NOT NULL,
  PRIMARY KEY (target, missing));
CREATE TABLE sweeps (
  api TEXT PRIMARY KEY, release TEXT NOT NULL, covered BLOB NOT NULL, ruled_out BLOB NOT NULL,
  summary TEXT NOT NULL);
INSERT INTO gaps SELECT api, 'call', untested, '' FROM totals WHERE untested != '';
)");
  for (const Finding& finding : old_findings_in(database)) {
    SQLite::Statement row(database,
                          "UPDATE findings SET needs = ?, diagnosis = ? WHERE fingerprint = ?");
    SQLite::bind(row, fmt::to_string(fmt::join(needs_of(finding), "\n")),
                 diagnosis_to_text(finding.diagnosis), finding.fingerprint);
    row.exec();
  }
}

// Earlier runs were not kept, so one run without a date stands for them all.
void to_format_6(SQLite::Database& database, Changes& /*changes*/) {
  database.exec(R"(
ALTER TABLE findings ADD COLUMN called_at TEXT NOT NULL DEFAULT '';
CREATE TABLE recorded (
  api TEXT NOT NULL, command TEXT NOT NULL, call TEXT NOT NULL, UNIQUE (api, command, call));
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, process TEXT NOT NULL UNIQUE, started TEXT NOT NULL,
  command TEXT NOT NULL, head TEXT NOT NULL, base TEXT NOT NULL);
CREATE TABLE versions (
  run INTEGER NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, is_library INTEGER NOT NULL,
  PRIMARY KEY (run, name));
CREATE TABLE news (run INTEGER NOT NULL, fingerprint TEXT NOT NULL, news TEXT NOT NULL);
CREATE INDEX news_by_finding ON news (fingerprint);
CREATE TABLE bisections (fingerprint TEXT PRIMARY KEY, sentence TEXT NOT NULL);
INSERT INTO news SELECT 0, fingerprint, iif(state = 'fixed', 'fixed', 'new') FROM findings
  WHERE state IN ('confirmed', 'fixed');
)");
}

constexpr std::array kSteps = {to_format_1, to_format_2, to_format_3,
                               to_format_4, to_format_5, to_format_6};
static_assert(kSteps.size() == kWorkspaceFormatVersion);

}  // namespace

int format_of(SQLite::Database& database) {
  return database.execAndGet("PRAGMA user_version").getInt();
}

std::vector<ChangedScript> migrate(SQLite::Database& database) {
  Changes changes;
  WriteTransaction transaction(database);
  // Read under the lock, since another run may have just migrated it.
  for (auto format = static_cast<size_t>(format_of(database)); format < kSteps.size(); ++format) {
    kSteps[format](database, changes);
    database.exec(fmt::format("PRAGMA user_version = {}", format + 1));
  }
  transaction.commit();
  return changes;
}

Finding read_finding(SQLite::Statement& row) {
  Finding finding = read_finding_of_format_2(row);
  finding.rate = {row.getColumn("failures").getInt(), row.getColumn("tries").getInt()};
  finding.needs = lines_in(row, "needs");
  finding.diagnosis = diagnosis_from_text(row.getColumn("diagnosis").getString());
  finding.called_at = lines_in(row, "called_at");
  return finding;
}

}  // namespace tensorhound
