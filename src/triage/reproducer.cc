#include "triage/reproducer.h"

#include <fmt/format.h>
#include <algorithm>

#include "call/python_text.h"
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

std::string indented(const std::vector<std::string>& lines, std::string_view margin) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("{}{}\n", margin, line);
  return text;
}

}  // namespace

std::string attempt(const Finding& finding, const std::string& expression,
                    std::string_view margin) {
  std::vector<std::string> lines = {"try:", "    " + expression, "except Exception as error:"};
  if (finding.kind == "assert") {
    lines.push_back(fmt::format("    if {} in repr(error):", quote(finding.symptom)));
    lines.emplace_back("        raise");
  }
  lines.emplace_back(R"(    print("rejected:", error))");
  return indented(lines, margin);
}

std::string script_heading(const Finding& finding) {
  // Python takes an encoding from a comment on the first two lines, so the library's words go
  // third.
  return fmt::format(
      "# Found by tensorhound in {}.\n# Fails while the bug is there, and exits 0 once it is "
      "fixed.\n# {}: {}\n",
      finding.api, printable(finding.library, 60), printable(finding.title, 200));
}

std::string write_script(const Finding& finding, const Call& call, const ApiDescription& api,
                         const ScriptOptions& options) {
  const PythonCall python = to_python(call, api.library.dialect);
  const bool hangs = finding.kind == "hang";
  std::string script = script_heading(finding);
  if (hangs) script += "import faulthandler\n";
  script += indented(api.setup_lines, "") + "\n";
  if (options.repeats > 1) script += fmt::format("for _ in range({}):\n", options.repeats);
  const std::string_view margin = options.repeats > 1 ? "    " : "";
  script += indented(python.assignments, margin);
  if (hangs) {
    script += fmt::format("{}faulthandler.dump_traceback_later({}, exit=True)\n", margin,
                          options.watchdog_seconds);
  }
  return script + attempt(finding, python.expression, margin);
}

std::string script_with_ways(const ApiDescription& api, const std::string& definitions,
                             const std::string& end) {
  std::vector<std::string> sources;
  add_ways(definitions + end, api.library, sources);
  for (const char* module : {"json", "os", "subprocess", "sys"}) {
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
  return fmt::format("{}{}\n\n{}\n\n{}{}", imports, indented(api.setup_lines, ""), definitions,
                     functions, end);
}

}  // namespace tensorhound
