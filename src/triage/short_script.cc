#include "triage/short_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>

#include "exec/outcome_kind.h"
#include "ir/python_text.h"
#include "store/script_guard.h"
#include "support/text.h"
#include "triage/bisection.h"
#include "triage/identity.h"
#include "triage/replay.h"
#include "triage/script_parts.h"
#include "triage/spelled_program.h"

namespace tensorhound {
namespace {

constexpr size_t kMostWrittenOutNumbers = 32;
constexpr size_t kInputsToTry = 3;
constexpr std::string_view kProvenWords = "proven with subscripts:";

// It prints which subscript each value needs. The test must pass on `want` and fail on `got`. It
// does not wait for the library to be taken apart.
constexpr std::string_view kTrial = R"({ways}def picked(y, index, shape, at, number, most):
    subscript = f"[{{index}}]" * isinstance(y, (list, tuple))
    y = y[index] if subscript else y
    _, own_shape, numbers = describe(y)
    assert own_shape == shape and (subscript or index == 0)
    assert at is None or abs(numbers[at] - number) <= most or repr(float(numbers[at])) == repr(number)
    return y, subscript
def tested(got, want):
{test}(got, first), (want, second) = picked(got, {got}), picked(want, {want})
tested(want, want)
try:
    tested(got, want)
except AssertionError as raised:
    assert {symptom} in repr(raised)
    print(f"\n{proven}{{first}}:{{second}}", flush=True)
    __import__("os")._exit(0)
)";

bool are_within(double one, double other, double most) {
  return one == other || std::abs(one - other) <= most || (std::isnan(one) && std::isnan(other));
}

class ShortScript {
 public:
  ShortScript(const Finding& finding, const Failure& failure, const ApiDescription& api,
              SpelledProgram program)
      : finding_(finding),
        program_(std::move(program)),
        at_(failure.difference),
        got_(failure.got.results[at_.result]),
        want_(failure.want.results[at_.result]),
        api_(api),
        idioms_(program_.idioms()),
        trusted_(is_from_elsewhere() ? written_out()
                                     : program_.spell(*finding.test->trusted, at_.result)),
        tested_(program_.spell(finding.test->tested, at_.result)) {}

  std::string trial() const {
    const auto expectation = [&](const SpelledMode& side, const Result& result) {
      const std::string number = at_.is_in_numbers() ? fmt::format("{}, float('{}')", at_.number,
                                                                   (*result.numbers)[at_.number])
                                                     : "None, 0";
      return fmt::format("{}, [{}], {}, float('{}')", side.result, fmt::join(result.shape, ", "),
                         number, at_.tolerance / 2);
    };
    const WaySources ways = sources_of_ways(std::array{std::string("describe")}, api_);
    return definitions() + runs("", "") +
           fmt::format(kTrial, fmt::arg("ways", ways.imports + ways.functions),
                       fmt::arg("test", indented(test(), "    ")),
                       fmt::arg("got", expectation(tested_, got_)),
                       fmt::arg("want", expectation(trusted_, want_)),
                       fmt::arg("symptom", quote(finding_.symptom)),
                       fmt::arg("proven", kProvenWords));
  }

  std::string text(const std::string& of_got, const std::string& of_want,
                   const std::string& control) const {
    const std::string verdict = test();
    return definitions() + attempted(runs(of_got, of_want), finding_, control, api_.library) +
           (may_be_fixed_by_refusing(finding_) ? "else:\n" + indented(verdict, "    ") : verdict) +
           std::string(kGoneLine);
  }

 private:
  // What another package or install gives cannot change when this one is fixed.
  bool is_from_elsewhere() const {
    const Mode& trusted = *finding_.test->trusted;
    return (trusted.substitute == kArgumentsOnly || trusted.host == Host::kOtherInstall) &&
           want_.numbers && want_.numbers->size() <= kMostWrittenOutNumbers &&
           want_.remainders.empty() && dtype_named(want_.type);
  }

  SpelledMode written_out() const {
    Shape shape;
    for (const int64_t size : want_.shape) shape.push_back(size);
    return {.imports = {},
            .definitions = {},
            .ways = {},
            .statements = "",
            .expression = python_tensor(*dtype_named(want_.type), *want_.numbers, shape,
                                        api_.library.dialect)};
  }

  std::string definitions() const {
    return opening_of_script(finding_, api_) + program_.definitions();
  }

  std::string runs(const std::string& of_got, const std::string& of_want) const {
    return fmt::format("{}want = {}{}\n{}{}got = {}{}\n", trusted_.statements, trusted_.expression,
                       of_want, program_.fresh_inputs(), tested_.statements, tested_.expression,
                       of_got);
  }

  std::string assertion(const std::string& got, const std::string& want, double tolerance) const {
    return fmt::format(fmt::runtime(idioms_.assertion + "\n"), fmt::arg("got", got),
                       fmt::arg("want", want),
                       fmt::arg("tolerance", fmt::format("{:.3g}", tolerance)));
  }

  std::string test() const {
    return fmt::format("message = {}\n{}", quote(finding_.symptom + ". " + finding_.reason),
                       assertions());
  }

  std::string assertions() const {
    const auto equal = [](const char* field) {
      return fmt::format("assert got.{0} == want.{0}, message\n", field);
    };
    const auto shown = [](const std::string& got, const std::string& want) {
      return fmt::format("print(f\"got  {{{}}}\\nwant {{{}}}\")\n", got, want);
    };
    if (at_.aspect == Aspect::kShape) return shown("got.shape", "want.shape") + equal("shape");
    if (at_.aspect == Aspect::kDType) return shown("got.dtype", "want.dtype") + equal("dtype");
    const bool is_complex = want_.type.starts_with("complex");
    const auto element = [&](const char* name) {
      const char* part = at_.number % 2 == 0 ? ".real" : ".imag";
      return fmt::format(fmt::runtime(idioms_.element), fmt::arg("y", name),
                         fmt::arg("index", at_.number / (is_complex ? 2 : 1))) +
             (is_complex ? part : "");
    };
    // Another element may be a NaN or an infinity by right, which no tolerance allows for.
    const double widest = at_.widest_tolerance * (is_complex ? std::numbers::sqrt2 : 1);
    bool fits_all = std::isfinite(widest);
    for (size_t number = 0; number < want_.numbers->size() && fits_all; ++number) {
      const double got = (*got_.numbers)[number];
      const double want = (*want_.numbers)[number];
      fits_all = std::isfinite(got - want) || (number == at_.number && !is_complex) ||
                 (are_within(got, want, 0) && !is_complex);
    }
    std::string lines = shown(element("got"), element("want"));
    lines += fits_all ? assertion("got", "want", widest) : equal("shape");
    if (!fits_all || are_within((*got_.numbers)[at_.number], (*want_.numbers)[at_.number], widest))
      lines += assertion(element("got"), element("want"), at_.tolerance);
    return lines;
  }

  const Finding& finding_;
  SpelledProgram program_;
  const Difference& at_;
  const Result& got_;
  const Result& want_;
  const ApiDescription& api_;
  const Idioms& idioms_;
  SpelledMode trusted_;
  SpelledMode tested_;
};

bool has_short_comparison(const Finding& finding, const Failure& failure) {
  const Difference& at = failure.difference;
  if (finding.kind != "wrong-result" || !finding.test->trusted || at.aspect > Aspect::kShape ||
      finding.test->trusted->host == Host::kPortableCpu ||
      at.result >= std::min(failure.got.results.size(), failure.want.results.size()))
    return false;
  // The worker saw only a sample of a very large result.
  const Result& want = failure.want.results[at.result];
  const bool is_whole = want.numbers && static_cast<double>(want.numbers->size()) >=
                                            std::accumulate(want.shape.begin(), want.shape.end(),
                                                            1.0, std::multiplies());
  return (is_whole || !at.is_in_numbers()) && want.shape.size() <= kMaxLength;
}

// A bare call is short already, and a hang takes too long to try twice.
bool has_short_failure(const Finding& finding, const Failure& failure) {
  const Aspect aspect = failure.difference.aspect;
  return (aspect == Aspect::kRaised || aspect == Aspect::kFailure) && !failure.got.was_lazy &&
         finding.test->tested.bare_calls == 0 && finding.kind != "hang";
}

// An idiom that does not fit the call may well raise an error of the same type.
bool quotes_the_error(const Outcome& script_run, const Outcome& raised) {
  return std::ranges::all_of(words_of(gist_of_error(raised)), [&](const std::string& word) {
    return contains(script_run.message, word);
  });
}

class Prover {
 public:
  Prover(const Finding& finding, const Suspect& suspect, ScriptOptions options,
         const TestContext& context, const Deadline& deadline)
      : finding_(finding),
        suspect_(suspect),
        options_(std::move(options)),
        context_(context),
        deadline_(deadline) {}

  std::optional<std::string> script_in(const Idioms& idioms) {
    const std::string text = idioms.printer.empty() ? "" : printed_by(idioms.printer);
    // It is written between triple quotes.
    if (!idioms.printer.empty() &&
        (text.empty() || contains(text, "\\") || contains(text, R"(""")")))
      return std::nullopt;
    const SpelledProgram program(finding_, context_.api, idioms, text);
    return has_short_comparison(finding_, suspect_.failure) ? comparison(program)
                                                            : failure(program);
  }

 private:
  std::string printed_by(const std::string& printer) const {
    const Mode mode = finding_.test->tested.then(printer);
    if (!can_run(mode, context_.api.library)) return "";
    const std::vector<Outcome> runs =
        context_.executor.observe(finding_.test->program, {&mode, 1}, context_.api, {deadline_});
    std::string text;
    for (const Result& line : runs.front().results) text += "\n" + line.text;
    return text;
  }

  // Where no idiom applies, the trial without idioms would be the same again.
  Outcome run_once(const std::string& script) {
    if (!tried_.insert(script).second) return {};
    Finding trial = finding_;
    trial.script = script;
    return run_reproducer(trial, context_.executor, deadline_, imports_ahead(context_.api));
  }

  std::optional<std::string> comparison(const SpelledProgram& program) {
    const ShortScript script(finding_, suspect_.failure, context_.api, program);
    const Outcome run = run_once(script.trial());
    for (const std::string& line : split(run.message, '\n')) {
      if (!returned(run) || !line.starts_with(kProvenWords)) continue;
      const std::vector<std::string> fields = split(trim(line), ':');
      if (fields.size() != 3) continue;
      std::string text = script.text(fields[1], fields[2], options_.control);
      if (shows_symptom(run_once(text), finding_.symptom)) return text;
    }
    return std::nullopt;
  }

  std::optional<std::string> failure(const SpelledProgram& program) {
    ScriptOptions options = options_;
    options.spelled = &program;
    const Outcome& got = suspect_.failure.got;
    // An idiom spells the gradient of one input, and the error does not say which is at fault.
    for (size_t input = 0; input < kInputsToTry; ++input) {
      options.spelled_result = input;
      std::string script = write_script(finding_, suspect_, context_.api, options);
      const Outcome run = run_once(script);
      // A C++ compiler's complaint comes after pages of flags and warnings.
      const bool is_cut = finding_.is_of_a_compiled_program() && run.message.size() > kQuotedLength;
      if (shows_symptom(run, finding_.symptom) &&
          (finding_.kind != "exception" || returned(got) || is_cut || quotes_the_error(run, got)))
        return script;
    }
    return std::nullopt;
  }

  const Finding& finding_;
  const Suspect& suspect_;
  ScriptOptions options_;
  const TestContext& context_;
  const Deadline& deadline_;
  std::set<std::string> tried_;
};

}  // namespace

std::optional<std::string> proven_short_script(const Finding& finding, const Suspect& suspect,
                                               const ScriptOptions& options,
                                               const TestContext& context,
                                               const Deadline& deadline) {
  const Library& library = context.api.library;
  if (finding.is_of_a_model() || !library.dialect.wait.empty() ||
      !(has_short_comparison(finding, suspect.failure) ||
        has_short_failure(finding, suspect.failure)))
    return std::nullopt;
  Idioms idioms = Idioms::of(library);
  if (idioms.assertion.empty()) return std::nullopt;
  Prover prover(finding, suspect, options, context, deadline);
  if (auto script = prover.script_in(idioms)) return script;
  // An idiom does not fit every call. The ways themselves do, and the rest stays short.
  idioms.ways.clear();
  idioms.built.clear();
  idioms.layer_of.clear();
  idioms.printer.clear();
  idioms.program.clear();
  return prover.script_in(idioms);
}

}  // namespace tensorhound
