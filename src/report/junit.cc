#include "report/report.h"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <sstream>

#include "report/templates.h"
#include "store/exit_rule.h"

namespace tensorhound {
namespace {

void set(pugi::xml_node node, const char* attribute, const std::string& text) {
  node.append_attribute(attribute) = without_forbidden_characters(text).c_str();
}

pugi::xml_node add_case(pugi::xml_node suite, const std::string& api, const std::string& name,
                        double seconds = 0) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", api);
  set(test, "name", name);
  set(test, "time", fmt::format("{:.2f}", seconds));
  return test;
}

void skip(pugi::xml_node test, const std::string& reason) {
  set(test.append_child("skipped"), "message", reason);
}

// Neither a failure nor a pass.
void leave_open(pugi::xml_node test, ExitStatus status, const std::string& reason) {
  if (status == ExitStatus::kClean) return skip(test, reason);
  set(test.append_child("error"), "message", reason);
}

void fail(pugi::xml_node test, const Finding& finding) {
  pugi::xml_node failure = test.append_child("failure");
  set(failure, "type", finding.kind);
  set(failure, "message", finding.title);
  failure.text() =
      without_forbidden_characters(observed(finding) + "\n\n" + finding.script).c_str();
}

}  // namespace

std::string to_junit(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  for (const Finding& finding : report.findings) {
    const pugi::xml_node test = add_case(suite, finding.api, "finding " + finding.id);
    const std::string_view why = finding.is_known ? "known" : name_of(tier_of(finding));
    status_of(finding) == ExitStatus::kClean ? skip(test, std::string(why) + ": " + finding.title)
                                             : fail(test, finding);
  }
  for (const Finding& finding : report.pending)
    leave_open(add_case(suite, finding.api, "finding " + finding.id), status_of(finding),
               "pending: " + finding.title);
  for (const Gap& gap : report.gaps)
    leave_open(
        add_case(suite, gap.target, gap.missing == "call" ? "untested" : "no " + gap.missing),
        status_of(gap), "untested: " + gap.cause);
  for (const auto& [total, rules, sweep] : report.apis) {
    const auto is_own = [api = total.api](const Finding& finding) { return finding.api == api; };
    if (std::ranges::count(report.gaps, total.api, &Gap::target) == 0 &&
        std::ranges::none_of(report.findings, is_own) &&
        std::ranges::none_of(report.pending, is_own)) {
      const pugi::xml_node test = add_case(suite, total.api, "no findings", total.seconds);
      if (!total.skipped.empty() || !total.untested.empty())
        skip(test, total.skipped + total.untested);
    }
  }
  set(suite, "name", "tensorhound");
  for (const auto& [count, nodes] : {std::pair("tests", "testcase"),
                                     {"failures", "testcase/failure"},
                                     {"errors", "testcase/error"},
                                     {"skipped", "testcase/skipped"}})
    set(suite, count, std::to_string(suite.select_nodes(nodes).size()));
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace tensorhound
