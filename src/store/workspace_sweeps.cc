#include <cstring>
#include <nlohmann/json.hpp>

#include "store/queries.h"
#include "store/workspace.h"
#include "store/write_transaction.h"
#include "support/json.h"
#include "support/json_defaults.h"

namespace tensorhound {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SweepSummary, cells, covered, levels, unvaried)

namespace {

std::vector<uint32_t> digests_in(const std::string& bytes) {
  std::vector<uint32_t> digests(bytes.size() / sizeof(uint32_t));
  if (!digests.empty())
    std::memcpy(digests.data(), bytes.data(), digests.size() * sizeof(uint32_t));
  return digests;
}

void bind_digests(SQLite::Statement& row, int column, const std::vector<uint32_t>& digests) {
  // A null pointer would be stored as NULL.
  row.bind(column, digests.empty() ? static_cast<const void*>("") : digests.data(),
           static_cast<int>(digests.size() * sizeof(uint32_t)));
}

SweptCells read_cells(SQLite::Database& database, const std::string& api,
                      const std::string& release) {
  SQLite::Statement row(database,
                        "SELECT covered, ruled_out FROM sweeps WHERE api = ? AND release = ?");
  SQLite::bind(row, api, release);
  if (!row.executeStep()) return {};
  return {digests_in(row.getColumn(0).getString()), digests_in(row.getColumn(1).getString())};
}

}  // namespace

SweptCells Workspace::swept_cells(const std::string& api, const std::string& release) const {
  return with_database([&] { return read_cells(*database_, api, release); });
}

void Workspace::update_sweep(const std::string& api, const std::string& release,
                             const SweepUpdate& update) {
  with_database([&] {
    WriteTransaction transaction(*database_);
    const auto [cells, summary] = update(read_cells(*database_, api, release));
    SQLite::Statement row(*database_,
                          "INSERT OR REPLACE INTO sweeps (api, release, summary, covered, "
                          "ruled_out) VALUES (?,?,?,?,?)");
    SQLite::bind(row, api, release, json_text(nlohmann::json(summary)));
    bind_digests(row, 4, cells.covered);
    bind_digests(row, 5, cells.ruled_out);
    row.exec();
    transaction.commit();
  });
}

std::map<std::string, SweepSummary> Workspace::sweeps() const {
  return with_database([&] {
    std::map<std::string, SweepSummary> all;
    for (SQLite::Statement rows(*database_, "SELECT api, summary FROM sweeps");
         rows.executeStep();) {
      try {
        all[rows.getColumn(0).getString()] = nlohmann::json::parse(rows.getColumn(1).getString());
      } catch (const nlohmann::json::exception&) {
        throw SQLite::Exception("the summary of a sweep is malformed", SQLITE_CORRUPT);
      }
    }
    return all;
  });
}

}  // namespace tensorhound
