// The workspace's tables, as the steps that lead from an empty database to today's format. A new
// workspace takes the same steps as an old one, so there is only one schema for each format.
//
// To change the format, add a step. A step that has been released is never edited.
#pragma once

#include <string>
#include <vector>

#include "store/finding.h"

namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

namespace tensorhound {

inline constexpr int kWorkspaceFormatVersion = 6;

struct ChangedScript {
  std::string id;
  std::string before;
  std::string after;
};

int format_of(SQLite::Database& database);

// Takes all the steps that are left in one transaction, so a failure changes nothing.
std::vector<ChangedScript> migrate(SQLite::Database& database);

// From a row of `findings`.
Finding read_finding(SQLite::Statement& row);

}  // namespace tensorhound
