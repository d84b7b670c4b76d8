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
  std::vector<Finding> findings;  // confirmed, and ranked
  std::vector<ReportedApi> apis;
  std::vector<Moment> timeline;
};

// html.cc: one page that needs no other file.
std::string to_html(const Report& report);

// exports.cc
std::string to_junit(const Report& report);
std::string to_pytest(const Report& report);
// In the form that the library's issue template asks for.
std::string to_issue_draft(const Finding& finding);

// As text of an element or of a quoted attribute, in HTML and in XML.
std::string escaped(std::string_view text);

}  // namespace tensorhound
