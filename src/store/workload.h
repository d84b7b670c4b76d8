// The calls that a user's own command has made, which docs/formats.md describes as JSON lines.
#pragma once

#include <istream>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "ir/call.h"

namespace tensorhound {

struct RecordedCall {
  WrittenCall call;
  std::string called_at;  // FILE:LINE
  bool has_backward = false;
};

// Each tensor gets elements of its own. Where it is small enough, it also gets its very strides.
RecordedCall recorded_call_from(const nlohmann::json& line);

// What is left of a journal, which a command writes as it runs and may break off anywhere.
struct Journal {
  // Calls that differ only in their values have become one, with the ranges of them all.
  std::vector<nlohmann::json> calls{};
  std::set<std::string> notes{};  // on what could not be kept
};
Journal read_journal(std::istream& lines);

}  // namespace tensorhound
