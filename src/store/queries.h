// What the files of Workspace share.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include "store/workspace.h"
#include "support/error.h"

namespace tensorhound {

inline std::string_view advice_on(int error_code) {
  switch (error_code) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
      return "It is damaged, and was left as it is; the scripts in its findings folder still run. "
             "Choose another with --workspace.";
    case SQLITE_FULL:
    case SQLITE_IOERR: return "What it held is intact. Free some space on its disk, and run again.";
    case SQLITE_BUSY:
      return "Another program keeps it locked. End that, or choose another with --workspace.";
    default: return "Check its permissions and the free space, or choose another with --workspace.";
  }
}

template <typename... Values>
void execute(SQLite::Database& database, const char* sql, const Values&... values) {
  SQLite::Statement statement(database, sql);
  SQLite::bind(statement, values...);
  statement.exec();
}

template <typename Row, int Columns>
std::vector<Row> rows_of(SQLite::Database& database, const char* sql) {
  SQLite::Statement query(database, sql);
  std::vector<Row> rows;
  while (query.executeStep()) rows.push_back(query.getColumns<Row, Columns>());
  return rows;
}

// Not rows_of, whose braces would make a string of one character.
inline std::vector<std::string> texts_of(SQLite::Database& database, const char* sql) {
  SQLite::Statement query(database, sql);
  std::vector<std::string> texts;
  while (query.executeStep()) texts.push_back(query.getColumn(0).getString());
  return texts;
}

template <typename... Values>
std::optional<std::string> first_text(SQLite::Database& database, const char* sql,
                                      const Values&... values) {
  SQLite::Statement query(database, sql);
  SQLite::bind(query, values...);
  return query.executeStep() ? std::optional(query.getColumn(0).getString()) : std::nullopt;
}

template <typename Work>
auto Workspace::with_database(const Work& work) const {
  const std::scoped_lock lock(mutex_);
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    throw UserError(fmt::format("cannot use the workspace {}: {}. {}", folder_.string(),
                                error.what(), advice_on(error.getErrorCode())));
  }
}

}  // namespace tensorhound
