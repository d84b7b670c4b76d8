#include "triage/script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "ir/program_text.h"
#include "ir/python_text.h"
#include "store/script_guard.h"
#include "support/text.h"
#include "triage/explanation.h"
#include "triage/script_parts.h"

namespace tensorhound {
namespace {

constexpr size_t kMostPrintedNumbers = 64;
constexpr size_t kLongestCallWithItsInputs = 240;
constexpr int kWatchdogSecondsOfACall = 5;
constexpr int kWatchdogSecondsOfAModel = 100;  // as long as a compiler may take

// An accident is also mended by refusing that input.
constexpr std::string_view kUnlessItIsALimit = R"(import dis
last = error.__traceback__
while last.tb_next: last = last.tb_next
code = last.tb_frame.f_code
is_a_limit = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS" and "-packages" not in code.co_filename
if not is_a_limit:
)";

std::string with_imports_joined(const std::vector<std::string>& lines) {
  constexpr std::string_view kImport = "import ";
  const auto is_plain = [&](const std::string& line) {
    return line.starts_with(kImport) && line.find_first_of(";#") == std::string::npos;
  };
  std::vector<std::string> joined;
  for (const std::string& line : split(as_lines(lines), '\n')) {
    if (!joined.empty() && is_plain(joined.back()) && is_plain(line)) {
      joined.back() += ", " + line.substr(kImport.size());
    } else if (!line.empty()) {
      joined.push_back(line);
    }
  }
  return as_lines(joined);
}

std::string evaluated(const std::string& expression, const Dialect& dialect) {
  return fmt::format(fmt::runtime(dialect.evaluated), fmt::arg("result", expression));
}

// As far as the worker reads an iterator.
std::string drained(const std::string& expression, const Outcome& outcome, const Dialect& dialect) {
  return evaluated(outcome.was_lazy ? "list(zip(range(64), " + expression + "))" : expression,
                   dialect);
}

std::string leaves_of(const Mode& mode) {
  return fmt::format("leaves({}(*inputs()))", to_python(mode));
}
std::string results_of(const Mode& mode) {
  return fmt::format("[describe(y) for y in {}]", leaves_of(mode));
}

// The imports, the program, its inputs, and the ways that run it in these modes.
std::string definitions(const Program& program, std::span<const Mode> modes,
                        const ApiDescription& api, bool reads_results) {
  std::vector<std::string> ways;
  for (const Mode& mode : modes) {
    for (const Step& step : mode.steps) ways.emplace_back(step.way);
  }
  std::ranges::copy(ways_called_by(program, api.library), std::back_inserter(ways));
  ways.emplace_back("leaves");
  if (reads_results) ways.emplace_back("describe");
  const auto [imports, functions] = sources_of_ways(ways, api);
  // Layers are built at once, so they must follow the way that builds them.
  const std::string layers = python_layers(program, api.library.dialect);
  return fmt::format("{}{}\n\n{}\n\n{}\n\n{}{}", imports, as_lines(api.setup_lines),
                     python_functions(program, modes, api.library).substr(layers.size()),
                     python_inputs(program, api.library.dialect), functions, layers);
}

std::string python_literal(const std::vector<Result>& results) {
  std::vector<std::string> items;
  for (const Result& result : results) {
    std::vector<std::string> numbers;
    for (const double number : result.numbers.value_or(std::vector<double>())) {
      const std::string text = text_of_number(result, numbers.size(), 17);
      numbers.push_back(std::isfinite(number) ? text : fmt::format("float(\"{}\")", text));
    }
    items.push_back(fmt::format("({}, [{}], [{}])", quote(result.type),
                                fmt::join(result.shape, ", "), fmt::join(numbers, ", ")));
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string test_of_agreement(const Difference& difference) {
  if (difference.aspect == Aspect::kCost) return "agree = got[0][2][0] <= want";
  // Two objects that hold no numbers would pass for alike.
  std::string lines = R"(assert any(y[0] for y in want), "no result to compare"
agree = [y[1] for y in got] == [y[1] for y in want])";
  if (difference.aspect == Aspect::kShape)
    return lines + " and all(a[0] or not b[0] for a, b in zip(got, want))";
  if (difference.aspect == Aspect::kDType)
    return lines + fmt::format(" and got[{0}][0] == want[{0}][0]", difference.result);
  lines += fmt::format(R"(
close = lambda a, b, most: abs(a - b) <= most or repr(a) == repr(b)
agree = agree and close(got[{0}][2][{1}], want[{0}][2][{1}], {2:.4g}))",
                       difference.result, difference.number, difference.tolerance);
  if (std::isinf(difference.widest_tolerance)) return lines;
  return lines + fmt::format(R"(
agree = agree and all(close(a, b, {1:.4g}) for a, b in zip(got[{0}][2], want[{0}][2]) if abs(a - b) < float("inf")))",
                             difference.result, difference.widest_tolerance);
}

class ScriptWriter {
 public:
  ScriptWriter(const Finding& finding, const Suspect& suspect, const ApiDescription& api,
               const ScriptOptions& options)
      : finding_(finding),
        test_(*finding.test),
        failure_(suspect.failure),
        api_(api),
        options_(options) {}

  std::string write() const {
    return opening_of_script(finding_, api_) + in_new_processes() + own_imports() +
           (test_.tested.bare_calls > 0 ? bare_call() : in_modes()) + std::string(kGoneLine);
  }

 private:
  Aspect aspect() const { return failure_.difference.aspect; }
  bool compares() const { return aspect() != Aspect::kFailure && aspect() != Aspect::kRaised; }
  Host host_of_want() const {
    return compares() && test_.trusted ? test_.trusted->host : Host::kMain;
  }

  std::string in_new_processes() const {
    if (options_.processes == 1) return "";
    return fmt::format(R"(
import os, subprocess
for _ in range(0 if "--once" in sys.argv else {}):  # it fails in some processes only
    run = subprocess.run([sys.executable, "-", "--once"], input=open(__file__, "rb").read(), stdout=subprocess.PIPE, env=dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)))
    if run.returncode:
        os.write(1, run.stdout)
        if run.returncode < 0: os.kill(os.getpid(), -run.returncode)
        sys.exit(run.returncode)

)",
                       options_.processes - 1);
  }

  static std::string looped(const std::string& lines, size_t times) {
    return times > 1 ? fmt::format("for _ in range({}):\n{}", times, indented(lines, "    "))
                     : lines;
  }

  std::string own_imports() const {
    if (finding_.kind == "hang") return "import faulthandler\n";
    if (host_of_want() == Host::kPortableCpu) return "import json, os, subprocess\n";
    // The limits on costs hold for a worker. On a busy machine, a pool of threads is many times
    // slower.
    if (aspect() != Aspect::kCost) return "";
    return fmt::format("import os\nos.environ.update({}=\"1\")\n",
                       fmt::join(kThreadCountVariables, "=\"1\", "));
  }

  // Takes a refusal for a fix where it is one.
  std::string attempt(const std::string& lines) const {
    const int usual = test_.program.is_model() ? kWatchdogSecondsOfAModel : kWatchdogSecondsOfACall;
    const std::string watchdog =
        finding_.kind != "hang"
            ? ""
            : fmt::format("faulthandler.dump_traceback_later({}, exit=True)\n",
                          options_.watchdog_seconds > 0 ? options_.watchdog_seconds : usual);
    return watchdog + attempted(lines, finding_, options_.control, api_.library);
  }

  std::string bare_call() const {
    const Call call = test_.program.call_at(0);
    PythonCall python = {{}, to_python_expression(call, api_.library.dialect)};
    if (python.expression.size() > kLongestCallWithItsInputs)
      python = to_python(call, api_.library.dialect);
    const std::string& wait = api_.library.dialect.wait;
    const std::string body =
        looped(as_lines(python.assignments) +
                   attempt(drained(python.expression, failure_.got, api_.library.dialect) + "\n" +
                           (wait.empty() ? "" : wait + "\n")),
               test_.tested.bare_calls * options_.loops);
    return with_imports_joined(api_.setup_lines) + (body.starts_with("try:") ? "" : "\n") + body;
  }

  std::string in_modes() const {
    if (options_.spelled != nullptr) return in_idioms(*options_.spelled);
    std::vector<Mode> modes = {test_.tested};
    if (compares() && test_.trusted) modes.push_back(*test_.trusted);
    return definitions(test_.program, modes, api_, compares()) +
           (compares() ? comparison() : looped(failing(leaves_of(test_.tested)), options_.loops));
  }

  std::string in_idioms(SpelledProgram program) const {
    const SpelledMode tested = program.spell(test_.tested, options_.spelled_result);
    std::string first;
    // An out= is made in the likeness of the plain result.
    if (test_.trusted && contains(tested.expression, "want.")) {
      const SpelledMode trusted = program.spell(*test_.trusted, 0);
      first = fmt::format("{}want = {}\n", trusted.statements, trusted.expression);
    }
    return program.definitions() + first + tested.statements + failing(tested.expression);
  }

  std::string failing(const std::string& expression) const {
    const std::string line = evaluated(expression, api_.library.dialect) + "\n";
    if (aspect() != Aspect::kRaised) return attempt(line);
    if (!returned(failure_.got)) {
      const std::string verdict =
          fmt::format(R"(if type(error).__name__ != {}: raise
sys.exit(f"{{error!r:.{}}}\n{}")
)",
                      quote(split(finding_.got, ':').front()), kQuotedLength, kRaisedSymptom);
      return fmt::format("try:\n    {}except Exception as error:\n{}", line,
                         indented(finding_.diagnosis.subject == "accident"
                                      ? std::string(kUnlessItIsALimit) + indented(verdict, "    ")
                                      : verdict,
                                  "    "));
    }
    return fmt::format(R"(try:
    {}    error = None
except Exception as raised:
    error = raised
print("got ", repr(error)[:2000] if error else "a result")
print("want", {})
{})",
                       line, quote(finding_.want), verdict_on_raising(finding_, true));
  }

  std::string lines_for_want() const {
    if (aspect() == Aspect::kCost)
      return fmt::format("want = {:.3g}  # at most", failure_.difference.tolerance);
    if (host_of_want() == Host::kOtherInstall)
      return "want = " + python_literal(failure_.want.results);
    if (host_of_want() != Host::kPortableCpu) return "want = " + results_of(*test_.trusted);
    const std::vector<std::string> setting = split(api_.library.plain_cpu, '=');
    return fmt::format(R"(if "--portable" in sys.argv:
    print(json.dumps({}))
    sys.exit()
again = [sys.executable, "-c", open(__file__).read(), "--portable"]
output = subprocess.check_output(again, env=dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path), {}={}))
want = json.loads(output.splitlines()[-1]))",
                       results_of(*test_.trusted), setting.front(), quote(setting.back()));
  }

  std::string comparison() const {
    const std::string want = lines_for_want() + "\n";
    const std::string got = fmt::format("got = {}\n", results_of(test_.tested));
    const bool is_long = aspect() != Aspect::kCost &&
                         std::ranges::any_of(failure_.want.results, [](const Result& result) {
                           return result.numbers && result.numbers->size() > kMostPrintedNumbers;
                         });
    const auto shown = [&](const char* name) {
      const Difference& at = failure_.difference;
      if (!is_long) return std::string(name);
      if (!at.is_in_numbers()) return fmt::format("[y[:2] for y in {}]", name);
      return fmt::format("{0}[{1}][:2], {0}[{1}][2][{2}:{3}]", name, at.result, at.number,
                         at.number + 8);
    };
    const std::string prints =
        fmt::format("print(\"got \", {})\nprint(\"want\", {})\n", shown("got"), shown("want"));
    const bool is_looped = options_.loops > 1;
    const std::string verdict = fmt::format(
        "{}{}\nif not agree:\n{}    sys.exit({})\n", is_looped ? "" : prints,
        test_of_agreement(failure_.difference), is_looped ? indented(prints, "    ") : "",
        quote(finding_.symptom + ". " + finding_.reason));
    return may_be_fixed_by_refusing(finding_)
               ? looped(attempt(want + got) + "else:\n" + indented(verdict, "    "), options_.loops)
               : want + looped(got + verdict, options_.loops);
  }

  const Finding& finding_;
  const Case& test_;
  const Failure& failure_;
  const ApiDescription& api_;
  const ScriptOptions& options_;
};

}  // namespace

std::string write_script(const Finding& finding, const Suspect& suspect, const ApiDescription& api,
                         const ScriptOptions& options) {
  return ScriptWriter(finding, suspect, api, options).write();
}

std::string script_that_runs(const Program& program, std::span<const Mode> modes,
                             const ApiDescription& api) {
  std::string script = definitions(program, modes, api, true) + results_of(modes.front()) + "\n";
  for (const Mode& mode : modes.subspan(1))
    script += fmt::format("try:\n    {}\nexcept Exception:\n    pass\n", leaves_of(mode));
  return script;
}

std::string_view preamble_of(std::string_view script) {
  return script.substr(0, std::min(script.find("\n\n"), script.find("\ntry:\n")));
}

std::string control_line(const Call& call, const Outcome& outcome, const Dialect& dialect) {
  return drained(to_python_expression(call, dialect), outcome, dialect);
}

}  // namespace tensorhound
