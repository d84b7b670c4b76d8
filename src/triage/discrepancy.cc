#include "triage/discrepancy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "call/python_text.h"
#include "store/fingerprint.h"
#include "store/script_guard.h"
#include "support/text.h"
#include "triage/identity.h"
#include "triage/reproducer.h"

namespace tensorhound {
namespace {

constexpr size_t kShownNumbers = 8;

// As fingerprints of version 1 have it, which baselines hold. It must never change.
std::string operation_v1(const ApiDescription& api) {
  std::string name = api.name;
  const std::string opening = lowercase(api.doc.substr(0, 300));
  for (const std::string_view phrase : {"alias for :", "alias of :"}) {
    const size_t start = opening.find('`', opening.find(phrase));
    if (start != std::string::npos)
      name = opening.substr(start + 1, opening.find_first_of("`(", start + 1) - start - 1);
  }
  std::string operation = lowercase(last_component(name));
  if (operation.ends_with("_ex")) operation.resize(operation.size() - 3);
  std::erase(operation, '_');
  for (const char* rank : {"1d", "2d", "3d"}) {
    if (operation.ends_with(rank)) operation.resize(operation.size() - 2);
  }
  return split(api.name, '.').front() + " " + operation;
}

std::string text_of_side(const Outcome& outcome, const Difference& difference) {
  if (outcome.status != Status::kReturned)
    return printable(outcome.error_type + ": " + gist_of(outcome), 200);
  if (difference.result >= outcome.results.size()) return "no result";
  return to_text(outcome.results[difference.result], difference.number);
}

std::string python_number(double number) {
  return std::isfinite(number) ? fmt::format("{}", number) : fmt::format("float(\"{}\")", number);
}

std::string python_literal(const std::vector<Result>& results) {
  std::vector<std::string> items;
  for (const Result& result : results) {
    std::vector<std::string> numbers;
    std::ranges::transform(result.numbers.value_or(std::vector<double>()),
                           std::back_inserter(numbers), python_number);
    items.push_back(fmt::format("({}, [{}], [{}])", quote(result.type),
                                fmt::join(result.shape, ", "), fmt::join(numbers, ", ")));
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string results_of(const std::string& way) {
  return fmt::format("[describe(y) for y in leaves({}(*inputs()))]", way);
}

std::string line_for_want(const Discrepancy& discrepancy, const Check& check,
                          const Library& library) {
  if (check.side_of_want == Side::kOtherInstall)
    return "want = " + python_literal(discrepancy.want.results);
  if (check.side_of_want != Side::kPlainCpu) return "want = " + results_of(check.want);
  const std::vector<std::string> setting = split(library.plain_cpu, '=');
  return fmt::format(R"(if "--portable" in sys.argv:
    print(json.dumps({}))
    sys.exit()
again = [sys.executable, "-c", open(__file__).read(), "--portable"]
output = subprocess.check_output(again, env=dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path), {}={}))
want = json.loads(output.splitlines()[-1]))",
                     results_of(check.want), setting.front(), quote(setting.back()));
}

std::string test_of_agreement(const Difference& difference) {
  // Two objects that hold no numbers would pass for alike.
  std::string lines = R"(assert any(y[0] for y in want), "no result to compare"
agree = [y[1] for y in got] == [y[1] for y in want])";
  if (difference.aspect == Aspect::kShape) return lines;
  if (difference.aspect == Aspect::kDType)
    return lines + fmt::format(" and got[{0}][0] == want[{0}][0]", difference.result);
  return lines + fmt::format(R"(
close = lambda a, b: abs(a - b) <= {2:.4g} or repr(float(a)) == repr(float(b))
agree = agree and close(got[{0}][2][{1}], want[{0}][2][{1}])
agree = agree and all(close(a, b) for a, b in zip(got[{0}][2], want[{0}][2]) if abs(a - b) < float("inf")))",
                             difference.result, difference.number, difference.tolerance);
}

std::string ending_for_raising(const Finding& finding, const Discrepancy& discrepancy) {
  return fmt::format(R"(try:
    leaves({}(*inputs()))
    error = None
except Exception as raised:
    error = raised
print("got ", repr(error) if error else "a result")
print("want", {})
{})",
                     discrepancy.way, quote(returned(discrepancy.got) ? finding.want : "a result"),
                     verdict_on_raising(finding, returned(discrepancy.got)));
}

std::string ending(const Finding& finding, const Discrepancy& discrepancy, const Check& check,
                   const Library& library, const std::string& control) {
  const Difference& difference = discrepancy.difference;
  if (difference.aspect == Aspect::kFailure)
    return attempt(finding, "leaves(" + discrepancy.way + "(*inputs()))\n", library, control);
  if (difference.aspect == Aspect::kRaised) return ending_for_raising(finding, discrepancy);
  const std::string calls = fmt::format(
      "{}\ngot = {}\n", line_for_want(discrepancy, check, library), results_of(discrepancy.way));
  const std::string verdict =
      fmt::format(R"(print("got ", got)
print("want", want)
{}
if not agree:
    sys.exit({})
)",
                  test_of_agreement(difference),
                  quote(fmt::format("{}. {}", kWrongResultSymptom, finding.reason)));
  if (!may_be_fixed_by_refusing(finding)) return calls + verdict;
  return attempt(finding, calls, library, control) + "else:\n" + indented(verdict, "    ");
}

}  // namespace

std::string to_text(const Result& result, size_t number) {
  std::string head = fmt::format("{} [{}]", result.type, fmt::join(result.shape, ", "));
  if (!result.numbers || number >= result.numbers->size()) return head;
  const size_t first = number / kShownNumbers * kShownNumbers;
  const auto shown = std::span(*result.numbers)
                         .subspan(first, std::min(kShownNumbers, result.numbers->size() - first));
  return fmt::format("{}: {}{:.7g}{}", head, first > 0 ? "..., " : "", fmt::join(shown, ", "),
                     first + shown.size() < result.numbers->size() ? ", ..." : "");
}

Finding identify(const Discrepancy& discrepancy, const Check& check, const Call& call,
                 const ApiDescription& api) {
  const Difference& difference = discrepancy.difference;
  if (difference.aspect == Aspect::kFailure) {
    // It keeps a plain crash's fingerprint, since the same function is at fault.
    Finding finding = identify(discrepancy.got, api.name, api.library);
    finding.oracle = check.oracle;
    if (check.oracle == "memory" && finding.kind == "crash") finding.kind = "memory";
    finding.title += check.oracle == "memory" ? ", which " + check.claim
                                              : ", under " + split(discrepancy.way, '(').front();
    refresh_identity(finding);
    return finding;
  }
  Finding finding{.api = api.name,
                  .kind = check.oracle == "memory" ? "memory" : "wrong-result",
                  .oracle = check.oracle,
                  .symptom = std::string(kWrongResultSymptom),
                  .title = check.claim,
                  .library = api.library.name + " " + api.library.version,
                  .got = text_of_side(discrepancy.got, difference),
                  .want = text_of_side(discrepancy.want, difference),
                  .reason = check.reason};
  std::string subject = check.subject;
  std::string trigger = "ordinary";
  if (difference.aspect == Aspect::kRaised) {
    finding.kind = "exception";
    finding.symptom = kRaisedSymptom;
    const bool got_raised = discrepancy.got.status != Status::kReturned;
    finding.title +=
        got_raised ? ": it raises " + finding.got : ": it no longer raises " + finding.want;
    trigger = mask_message((got_raised ? discrepancy.got : discrepancy.want).message).substr(0, 60);
  } else if (difference.aspect == Aspect::kDType || difference.aspect == Aspect::kShape) {
    finding.title += difference.aspect == Aspect::kDType ? ", in its dtype" : ", in its shape";
    trigger = "type";
    if (subject == "compiled") subject = "fake kernel";  // which is where a compiler gets its types
  } else if (!check.is_exact && check.oracle != "memory" && !check.is_misuse &&
             count_elements(call).has_nonfinite) {
    finding.title += ", given NaN or infinity";
    trigger = "not finite";
  }
  set_identity(finding, fmt::format("{}|{}|{}", operation_v1(api), subject, trigger),
               api.operation);
  return finding;
}

std::string script_around(const Call& call, const ApiDescription& api, const std::string& variant,
                          const std::string& end) {
  const Probe probe = probe_of(call, api, variant);
  const PythonFunction function = to_python_function(call, api.library.dialect);
  std::string inputs = "def inputs():\n";
  for (size_t index = 0; index < function.inputs.size(); ++index)
    inputs += fmt::format("    {} = {}\n", function.parameters[index],
                          to_python(function.inputs[index], api.library.dialect));
  inputs += fmt::format("    return [{}]\n", fmt::join(function.parameters, ", "));

  return script_with_ways(api, probe.definitions + "\n\n" + inputs, end);
}

std::string write_script(const Finding& finding, const Discrepancy& discrepancy, const Check& check,
                         const Call& call, const ApiDescription& api, const std::string& control) {
  const std::string end = ending(finding, discrepancy, check, api.library, control);
  return fmt::format("{}{}{}", script_opening(finding, api),
                     script_around(call, api, check.variant, end), kGoneLine);
}

}  // namespace tensorhound
