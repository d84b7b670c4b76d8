// What a workspace holds, in the forms that people and CI systems read.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "report/history.h"
#include "store/gap.h"
#include "store/support_table.h"
#include "store/workspace.h"

namespace tensorhound {

struct ReportedApi {
  ApiTotal total;
  std::string rules;
  SweepSummary sweep{};
};

// What a finding's script says under another interpreter.
struct OtherInstall {
  std::string python;
  std::string library;  // name and version; empty if it has none
  std::string status;   // such as "regression", "old" or "fixed there"
  std::string result;   // as from `replay`
  std::string detail;

  std::string in_words() const;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(OtherInstall, python, library, status, result, detail)
};

struct Report {
  std::vector<Finding> findings{};  // confirmed, and ranked
  std::vector<Finding> pending{};
  std::vector<Gap> gaps{};
  std::vector<ReportedApi> apis{};
  std::vector<Moment> timeline{};
  std::vector<SupportRow> support{};
  std::vector<ModelReview> reviews{};
  std::vector<std::vector<Finding>> groups{};                    // of the confirmed findings
  std::map<std::string, std::vector<OtherInstall>> elsewhere{};  // by id
  RunHistory history{};
  // These two go by fingerprint.
  std::map<std::string, Finding> all{};  // in any state
  std::map<std::string, std::string> bisections{};
};

// html.cc: one page that needs no other file.
std::string to_html(const Report& report);

// support.cc: the table of operators by dtype, as the texts of its cells. The first row is the
// header.
std::vector<std::vector<std::string>> support_cells(const Report& report);
std::string to_support_csv(const Report& report);

// summary.cc
inline constexpr std::string_view kSummaryMark = "<!-- A summary by tensorhound. -->";
std::string to_summary(const Report& report);

// junit.cc
std::string to_junit(const Report& report);

// exports.cc
std::string to_pytest(const Report& report);
// In the form that the library's own issue template asks for.
std::string to_issue_draft(const std::vector<Finding>& group, const Report& report);
// What `bisect` has said, and a line for each other install that it was tried on.
std::string on_other_installs(const Finding& finding, const Report& report);

// Its title, its values, its stack and its suspects, as plain text.
std::string observed(const Finding& finding);

}  // namespace tensorhound
