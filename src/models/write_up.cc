#include "models/write_up.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>
#include <string_view>

#include "execute/worker.h"
#include "oracle/verdict.h"
#include "store/fingerprint.h"
#include "store/script_guard.h"
#include "support/text.h"
#include "triage/discrepancy.h"
#include "triage/identity.h"
#include "triage/reproducer.h"

namespace tensorhound::models {
namespace {

// Our own glue says nothing of the bug.
std::string operators_in(const Graph& graph) {
  std::set<std::string> names;
  for (const Id id : graph.operations()) {
    const Node& node = graph[id];
    names.insert(
        node.is("Opaque")
            ? printable(split(node.source, ',').front().substr(0, node.source.find("({")), 60)
            : std::string(node.op->name));
  }
  if (names.size() > 1) names.erase("Fit");
  return fmt::to_string(fmt::join(names, ", "));
}

// The limits on costs hold for a worker. On a busy machine, a pool of threads is many times slower.
std::string lines_for_one_thread() {
  return fmt::format("import os\nos.environ.update({}=\"1\")\n",
                     fmt::join(kThreadCountVariables, "=\"1\", "));
}

std::string_view subject_of(size_t reading) {
  return reading == kLosses                                        ? "loss"
         : reading == kFirstGradients || reading == kLastGradients ? "gradient"
                                                                   : "output";
}

std::string describe_difference(const Complaint& complaint, Finding& finding) {
  const auto [aspect, reading, number, tolerance] = complaint.difference;
  const bool is_relation = complaint.symptom == Symptom::kBrokenRelation;
  finding.kind = "wrong-result";
  finding.oracle = subject_of(reading);
  finding.symptom = kWrongResultSymptom;
  finding.title = fmt::format(
      "has another {} {}", finding.oracle,
      is_relation ? "than an equivalent model"
                  : fmt::format("than in {} mode", complaint.reference.setting.mode.name));
  finding.reason =
      fmt::format("{} gives `want`, and rounding does not explain the gap.",
                  is_relation ? "The original, which computes the same," : "The plainest mode");
  finding.got = to_text(complaint.got.results[reading], number);
  finding.want = to_text(complaint.want.results[reading], number);
  return fmt::format(R"(want = {1}[{0}]
got = {2}[{0}]
print("got ", got)
print("want", want)
agree = got.shape == want.shape and numpy.allclose(got, want, 0, {3:.3g}, equal_nan=True)
if not agree:
    sys.exit({4})
)",
                     reading, complaint.reference.expression(), complaint.launch.expression(),
                     aspect == Aspect::kShape ? 1e30 : tolerance,
                     quote(fmt::format("{}. {}", finding.symptom, finding.reason)));
}

std::string describe_cost(const Complaint& complaint, Finding& finding) {
  struct Words {
    const char *kind, *oracle, *symptom, *title, *unit, *measure;
  };
  const Words words =
      complaint.symptom == Symptom::kSlowness
          ? Words{"slow", "time", "TOO SLOW", "is slow", "seconds a step", "min(seconds)"}
      : complaint.symptom == Symptom::kLeak ? Words{"memory",
                                                    "leak",
                                                    "MEMORY LEAK",
                                                    "leaks memory",
                                                    "bytes of growth a step",
                                                    "min(numpy.diff(memory[10::10])) / 10"}
                                            : Words{"memory",
                                                    "peak",
                                                    "TOO MUCH MEMORY",
                                                    "takes far too much memory",
                                                    "bytes at the peak",
                                                    "peak[0]"};
  std::tie(finding.kind, finding.oracle, finding.symptom, finding.title) =
      std::tie(words.kind, words.oracle, words.symptom, words.title);
  finding.got = fmt::format("{:.3g} {}", complaint.measured, words.unit);
  finding.want = fmt::format("at most {:.3g}", complaint.limit);
  finding.reason = "The limit is many times what the sizes and a trivial model lead one to expect.";
  return fmt::format(R"(seconds, memory, peak = {}[:3]
got = {}
print("got ", got, {})
print("want", {})
if not got <= {:.3g}:
    sys.exit({})
)",
                     complaint.launch.expression(), words.measure, quote(words.unit),
                     quote(finding.want), complaint.limit, quote(finding.symptom));
}

std::string describe_exception(const Complaint& complaint, Finding& finding) {
  finding.kind = "exception";
  finding.symptom = kRaisedSymptom;
  finding.got = printable(complaint.got.error_type + ": " + gist_of(complaint.got), 200);
  finding.want = "a result";
  finding.title = "raises " + finding.got;
  finding.reason = "The model is valid, and the error does not say that something is unsupported.";
  return fmt::format(
      "try:\n    {}\n    error = None\nexcept Exception as raised:\n    error = "
      "raised\nprint(repr(error)[:2000])\n{}",
      complaint.launch.expression(), verdict_on_raising(finding, false));
}

}  // namespace

Finding write_up(const Complaint& complaint, const Graph& graph, const Rig& rig,
                 const std::string& api) {
  const Library& library = rig.description().library;
  const Setting& setting = complaint.launch.setting;
  const std::string operators = operators_in(graph);
  Finding finding{.api = api, .library = library.name + " " + library.version};
  std::string end;
  if (is_finding(judge(complaint.got, library))) {
    finding = identify(complaint.got, api, library);
    // For the watchdog's sake, it may take as long as a compiler does.
    if (finding.kind == "hang")
      end = "import faulthandler\n\nfaulthandler.dump_traceback_later(100, exit=True)\n";
    end += complaint.launch.expression() + "\n";
  } else {
    end = complaint.symptom == Symptom::kFailure ? describe_exception(complaint, finding)
          : complaint.symptom < Symptom::kLeak   ? describe_difference(complaint, finding)
                                                 : describe_cost(complaint, finding);
    // An error tells its cause better than the operators that happen to reach it.
    const std::string cause = complaint.symptom == Symptom::kFailure
                                  ? mask_message(complaint.got.message).substr(0, 80)
                                  : operators;
    set_identity(finding, fmt::format("{} model|{}|{} {}|{}", library.name, finding.oracle,
                                      setting.mode.name, setting.device, cause));
  }
  finding.input = "valid";
  finding.title = fmt::format("a model of {} ({}), in {} mode on {}: {}",
                              counted(graph.operations().size(), "node"), printable(operators, 120),
                              setting.mode.name, setting.device, finding.title);
  const bool needs_original = complaint.symptom == Symptom::kBrokenRelation;
  finding.script =
      script_opening(finding, rig.description()) +
      (complaint.symptom >= Symptom::kLeak ? lines_for_one_thread() : "") +
      script_with_ways(
          rig.description(),
          needs_original ? to_python(graph, rig.framework(), {Version::kMutant, Version::kOriginal})
                         : to_python(graph, rig.framework(), {Version::kMutant}),
          end + std::string(kGoneLine));
  return finding;
}

}  // namespace tensorhound::models
