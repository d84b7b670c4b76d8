#include "triage/short_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "ir/program_text.h"
#include "ir/python_text.h"
#include "store/script_guard.h"
#include "support/text.h"
#include "triage/idioms.h"
#include "triage/replay.h"
#include "triage/script_parts.h"

namespace tensorhound {
namespace {

constexpr size_t kMostWrittenOutNumbers = 32;
constexpr std::string_view kProvenWords = "proven with subscripts:";

// It prints which subscript each value needs. The test must pass on `want` and fail on `got`.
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
    print(f"\n{proven}{{first}}:{{second}}")
)";

bool are_within(double one, double other, double most) {
  return one == other || std::abs(one - other) <= most || (std::isnan(one) && std::isnan(other));
}

class ShortScript {
 public:
  ShortScript(const Finding& finding, const Failure& failure, const ApiDescription& api,
              const Idioms& idioms)
      : finding_(finding),
        program_(finding.test->program),
        at_(failure.difference),
        got_(failure.got.results[at_.result]),
        want_(failure.want.results[at_.result]),
        api_(api),
        idioms_(idioms),
        names_(input_names_of(program_, api.library.dialect)),
        trusted_(is_from_elsewhere() ? written_out() : spell(*finding.test->trusted)),
        tested_(spell(finding.test->tested)) {}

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
            .statements = "",
            .expression = python_tensor(*dtype_named(want_.type), *want_.numbers, shape,
                                        api_.library.dialect)};
  }

  SpelledMode spell(const Mode& mode) {
    modes_.push_back(mode);
    if (auto spelled = spelled_mode(mode, at_.result, program_, names_, idioms_)) return *spelled;
    for (const Step& step : mode.steps) ways_.push_back(step.way);
    return {
        {}, {}, "", fmt::format("{}({})", to_python(mode), fmt::join(names_, ", ")), at_.result};
  }

  std::string inputs() const {
    std::string lines;
    for (size_t at = 0; at < names_.size(); ++at)
      lines += fmt::format(
          "{} = {}\n", names_[at],
          to_python(Value::of_tensor(program_.inputs[at].tensor), api_.library.dialect));
    return lines;
  }

  std::string definitions() const {
    std::vector<std::string> ways = ways_;
    std::set<std::string> imports(idioms_.imports.begin(), idioms_.imports.end());
    std::set<std::string> helpers;
    for (const SpelledMode* side : {&trusted_, &tested_}) {
      imports.insert(side->imports.begin(), side->imports.end());
      helpers.insert(side->definitions.begin(), side->definitions.end());
    }
    if (program_.statements.front().call.signature->constructor_arity &&
        api_.library.ways.contains("built")) {
      if (!idioms_.built.empty() && !names_.empty() &&
          !traits(program_.inputs.front().tensor.dtype).holds_whole_numbers()) {
        helpers.insert(as_lines(idioms_.built));
      } else {
        ways.emplace_back("built");
      }
    }
    for (const std::string& line : api_.setup_lines) imports.erase(line);
    const WaySources sources = sources_of_ways(ways, api_);
    std::string functions = python_functions(program_, modes_, api_.library);
    if (ways_.empty() && !contains(tested_.expression + trusted_.expression, "out="))
      functions = replaced(functions, ", **options", "");
    return fmt::format("{}{}{}{}\n{}{}{}\n{}", opening_of_script(finding_, api_), sources.imports,
                       as_lines(api_.setup_lines), as_lines({imports.begin(), imports.end()}),
                       replaced(sources.functions, "\n\n\n", "\n"), fmt::join(helpers, ""),
                       replaced(functions, "\n\n\n", "\n"), inputs());
  }

  std::string runs(const std::string& of_got, const std::string& of_want) const {
    const Call& call = program_.statements.front().call;
    const bool writes = api_.name.ends_with('_') || call.signature->index_of("inplace") ||
                        finding_.test->trusted->substitute.ends_with('_');
    return fmt::format("{}want = {}{}\n{}{}got = {}{}\n", trusted_.statements, trusted_.expression,
                       of_want, writes ? inputs() : "", tested_.statements, tested_.expression,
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
  const Program& program_;
  const Difference& at_;
  const Result& got_;
  const Result& want_;
  const ApiDescription& api_;
  const Idioms& idioms_;
  std::vector<std::string> names_;
  std::vector<Mode> modes_;        // that the script runs
  std::vector<std::string> ways_;  // of those that have no idioms
  SpelledMode trusted_;
  SpelledMode tested_;
};

bool has_short_form(const Finding& finding, const Failure& failure, const Library& library) {
  const Difference& at = failure.difference;
  if (finding.kind != "wrong-result" || !finding.is_of_one_call() || !finding.test->trusted ||
      at.aspect > Aspect::kShape || !library.dialect.wait.empty() ||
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

}  // namespace

std::optional<std::string> proven_short_script(const Finding& finding, const Suspect& suspect,
                                               const std::string& control,
                                               const TestContext& context,
                                               const Deadline& deadline) {
  const Library& library = context.api.library;
  if (!has_short_form(finding, suspect.failure, library)) return std::nullopt;
  Idioms idioms = Idioms::of(library);
  if (idioms.assertion.empty()) return std::nullopt;
  const auto proven = [&](const ShortScript& script) -> std::optional<std::string> {
    Finding trial = finding;
    trial.script = script.trial();
    const Outcome run =
        run_reproducer(trial, context.executor, deadline, imports_ahead(context.api));
    for (const std::string& line : split(run.message, '\n')) {
      if (!returned(run) || !line.starts_with(kProvenWords)) continue;
      const std::vector<std::string> fields = split(trim(line), ':');
      if (fields.size() == 3) return script.text(fields[1], fields[2], control);
    }
    return std::nullopt;
  };
  if (auto text = proven({finding, suspect.failure, context.api, idioms})) return text;
  // An idiom does not fit every call. The ways themselves do, and the comparison stays short.
  idioms.ways.clear();
  return proven({finding, suspect.failure, context.api, idioms});
}

}  // namespace tensorhound
