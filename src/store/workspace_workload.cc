// The workspace's recorded calls.
#include "store/queries.h"
#include "store/write_transaction.h"
#include "support/json.h"

namespace tensorhound {

void Workspace::replace_recorded(const std::string& command,
                                 const std::vector<nlohmann::json>& calls) {
  with_database([&] {
    WriteTransaction transaction(*database_);
    execute(*database_, "DELETE FROM recorded WHERE command = ?", command);
    for (const nlohmann::json& call : calls)
      execute(*database_, "INSERT OR IGNORE INTO recorded VALUES (?,?,?)", call.value("api", ""),
              command, json_text(call));
    transaction.commit();
  });
}

std::vector<std::string> Workspace::recorded_apis() const {
  return with_database([&] {
    return texts_of(*database_, "SELECT api FROM recorded GROUP BY api ORDER BY min(rowid)");
  });
}

std::vector<nlohmann::json> Workspace::recorded(const std::string& api) const {
  return with_database([&] {
    SQLite::Statement query(
        *database_, "SELECT call FROM recorded WHERE api = ? GROUP BY call ORDER BY min(rowid)");
    query.bind(1, api);
    std::vector<nlohmann::json> calls;
    while (query.executeStep()) {
      calls.push_back(nlohmann::json::parse(query.getColumn(0).getString(), nullptr, false));
      if (!calls.back().is_object())
        throw SQLite::Exception("a recorded call is malformed", SQLITE_CORRUPT);
    }
    return calls;
  });
}

}  // namespace tensorhound
