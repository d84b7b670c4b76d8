// A transaction that takes the write lock at once. SQLiteCpp has one only from release 3.2 on.
#pragma once

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

namespace tensorhound {

class WriteTransaction {
 public:
  explicit WriteTransaction(SQLite::Database& database) : database_(database) {
    database_.exec("BEGIN IMMEDIATE");
  }
  WriteTransaction(const WriteTransaction&) = delete;
  WriteTransaction& operator=(const WriteTransaction&) = delete;
  ~WriteTransaction() {
    if (!is_committed_) sqlite3_exec(database_.getHandle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

  void commit() {
    database_.exec("COMMIT");
    is_committed_ = true;
  }

 private:
  SQLite::Database& database_;
  bool is_committed_ = false;
};

}  // namespace tensorhound
