// What a workspace holds, in the forms that people and CI systems read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/workspace.h"

namespace tensorhound {

struct ReportedApi {
  ApiTotal total;
  std::string rules;
};

struct Report {
  std::vector<Finding> findings{};  // confirmed, and ranked
  std::vector<Finding> pending{};
  std::vector<ReportedApi> apis{};
  std::vector<Moment> timeline{};
};

// html.cc: one page that needs no other file.
std::string to_html(const Report& report);

// junit.cc
std::string to_junit(const Report& report);

// exports.cc
std::string to_pytest(const Report& report);
// In the form that the library's own issue template asks for.
std::string to_issue_draft(const Finding& finding);

// Its title, its values, its stack and its suspects, as plain text.
std::string observed(const Finding& finding);

}  // namespace tensorhound
