// The file that --trace names.
#pragma once

#include <fmt/format.h>

#include <fstream>
#include <string>

#include "cli/output.h"
#include "support/error.h"

namespace tensorhound {

class TraceFile {
 public:
  explicit TraceFile(const std::string& path) : path_(path), file_(path) { flush(); }

  void write(const nlohmann::ordered_json& line) { file_ << to_json_line(line); }
  void flush() {
    if (!file_.flush())
      throw UserError(
          fmt::format("--trace: cannot write {}. Check its folder and the free space.", path_));
  }

 private:
  std::string path_;
  std::ofstream file_;
};

}  // namespace tensorhound
