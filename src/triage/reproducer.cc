#include "triage/reproducer.h"

#include <fmt/format.h>
#include <algorithm>

#include "call/python_text.h"
#include "store/script_guard.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// The imports and functions that the code needs, each before what uses it.
void add_ways(const std::string& code, const Library& library, std::vector<std::string>& sources) {
  for (const std::string& word : words_of(code)) {
    const auto way = library.ways.find(word);
    if (way == library.ways.end() || std::ranges::count(sources, way->second) > 0) continue;
    const bool is_import = way->second.starts_with("import ");
    if (is_import ? !contains(code, word + ".")
                  : !contains(code, word + "(") && !contains(code, "(" + word + ","))
      continue;
    sources.push_back(way->second);
    if (!is_import) add_ways(way->second, library, sources);
  }
}

std::string as_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

// As far as the worker reads an iterator.
std::string drained(const std::string& expression) {
  return "list(zip(range(64), " + expression + "))";
}

}  // namespace

std::string attempt(const Finding& finding, const std::string& lines, const Library& library,
                    const std::string& control) {
  if (!may_be_fixed_by_refusing(finding)) return lines;
  return "try:\n" + indented(lines, "    ") +
         refusal_clauses(finding, control, library.assert_markers);
}

std::string script_opening(const Finding& finding, const ApiDescription& api) {
  // Python takes an encoding from a comment on the first two lines, so the library's words go
  // third.
  return fmt::format("# Found by tensorhound in {}.\n{}# {}: {}\n{}{}", finding.api,
                     kOutcomesComment, printable(finding.library, 60),
                     printable(finding.title, 200), guard_against_other_errors(finding),
                     search_path_lines(api.folders));
}

std::string_view preamble_of(std::string_view script) {
  return script.substr(0, script.find("\n\n"));
}

std::string control_line(const Call& call, const Outcome& outcome, const Dialect& dialect) {
  const std::string expression = to_python_expression(call, dialect);
  return outcome.was_lazy ? drained(expression) : expression;
}

std::string write_script(const Finding& finding, const Call& call, const ApiDescription& api,
                         const ScriptOptions& options) {
  const PythonCall python = to_python(call, api.library.dialect);
  const bool hangs = finding.kind == "hang";
  std::string body = as_lines(python.assignments);
  if (hangs)
    body +=
        fmt::format("faulthandler.dump_traceback_later({}, exit=True)\n", options.watchdog_seconds);
  body +=
      attempt(finding, (finding.is_lazy ? drained(python.expression) : python.expression) + "\n",
              api.library, options.control);
  if (options.repeats > 1)
    body = fmt::format("for _ in range({}):\n{}", options.repeats, indented(body, "    "));
  return fmt::format("{}{}{}\n{}{}", script_opening(finding, api),
                     hangs ? "import faulthandler\n" : "", as_lines(api.setup_lines), body,
                     kGoneLine);
}

std::string script_with_ways(const ApiDescription& api, const std::string& definitions,
                             const std::string& end) {
  std::vector<std::string> sources;
  add_ways(definitions + end, api.library, sources);
  for (const char* module : {"json", "os", "subprocess"}) {
    if (contains(end, module + std::string(".")))
      sources.push_back(std::string("import ") + module);
  }
  std::string imports;
  std::string functions;
  for (const std::string& source : sources) {
    if (!source.starts_with("import ")) {
      functions += source + "\n\n\n";
    } else if (const std::string line(trim(source.substr(0, source.find('#'))));
               std::ranges::count(api.setup_lines, line) == 0) {
      imports += line + "\n";
    }
  }
  return fmt::format("{}{}\n\n{}\n\n{}{}", imports, as_lines(api.setup_lines), definitions,
                     functions, end);
}

}  // namespace tensorhound
