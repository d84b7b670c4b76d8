#include "triage/bisection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "exec/outcome_kind.h"
#include "store/fingerprint.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kBeforeFunction = " in ";

// A compiler's first line may only say that it failed.
std::string error_in(const Outcome& raised) {
  std::vector<std::string> lines = split(trim(raised.message), '\n');
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  if (lines.size() > 1 && lines.front().ends_with("raised:")) return lines[1];
  return lines.empty() ? raised.error_type : lines.front();
}

bool fails_alike(const Failure& one, const Failure& other) {
  return one.got.status == other.got.status;
}

}  // namespace

bool Bisection::adopt(Suspect& suspect, Scenario& scenario, const Scenario& other) const {
  if (other == scenario) return false;
  std::optional<Suspect> again = suspect_in(compiler_check(compiler_, other, context_.api.library),
                                            suspect.test.program, context_, deadline_);
  if (!again || !fails_alike(again->failure, suspect.failure)) return false;
  suspect = std::move(*again);
  scenario = other;
  return true;
}

void Bisection::find_stage(Suspect& suspect, Scenario& scenario) const {
  for (const std::string& stage : compiler_.stages | std::views::reverse) {
    Scenario other = scenario;
    other.backend = stage;
    other.option.clear();
    if (other != scenario && !adopt(suspect, scenario, other)) return;
  }
}

void Bisection::simplify(Suspect& suspect, Scenario& scenario) const {
  const auto try_with = [&](const auto& change) {
    Scenario other = scenario;
    change(other);
    return adopt(suspect, scenario, other);
  };
  try_with([](Scenario& other) { other.option.clear(); });
  if (suspect.claim().subject != "gradient")
    try_with([](Scenario& other) { other.has_gradients = false; });
  try_with([](Scenario& other) {
    other.history = History::kNone;
    other.shapes = Shapes::kStatic;
  });
  if (scenario.history == History::kNone) return;
  try_with([](Scenario& other) {
    other.history = History::kNone;
    other.shapes = Shapes::kSymbolic;
  });
}

void Bisection::skip_kernels_if_possible(Suspect& suspect) const {
  if (suspect.failure.got.status != Status::kRaised) return;
  const Check quick = check_up_to_kernels(suspect.check, context_.api.library);
  // Some errors only come from building the kernels, or from running them.
  if (suspect_in(quick, suspect.test.program, context_, deadline_)) suspect.check = quick;
}

std::vector<std::string> Bisection::parts_used(const Suspect& suspect) const {
  const Mode listing = suspect.test.tested.then("parts_used");
  std::vector<std::string> parts;
  if (!can_run(listing, context_.api.library)) return parts;
  const std::vector<Outcome> outcomes =
      context_.executor.observe(suspect.test.program, {&listing, 1}, context_.api,
                                {deadline_, suspect.check.cost.most_seconds});
  for (const Result& result : outcomes.front().results) parts.push_back(result.text);
  return parts;
}

bool Bisection::is_cured_without(const Suspect& suspect, const std::string& part) const {
  Case test = suspect.test;
  test.tested = test.tested.then("without_part", part);
  Recording recording;
  const Verdict verdict = examine(suspect.check, test, context_, deadline_, recording);
  return !is_failure(verdict) && was_compared(verdict);
}

std::string Bisection::first_part_at_fault(const Suspect& suspect) const {
  if (compiler_.is_converter) return "";
  for (const std::string& part : parts_used(suspect)) {
    if (deadline_.passed()) break;
    if (!is_cured_without(suspect, part)) continue;
    // Any part seems to cure a failure that has stopped by itself.
    Recording recording;
    const Verdict whole = examine(suspect.check, suspect.test, context_, deadline_, recording);
    return is_failure(whole) || !was_compared(whole) ? part : "";
  }
  return "";
}

bool is_one_fault(const std::string& part, const std::string& subject) {
  return part.starts_with("pattern ") || part.starts_with("optimizer ") ||
         (part.starts_with("pass ") && subject == "aliasing");
}

void name_cause(Finding& finding, const Suspect& suspect, const std::string& backend,
                const std::string& stage, const std::string& part) {
  const Program& program = suspect.test.program;
  const Failure& failure = suspect.failure;
  const std::string name = part.substr(0, part.find(kBeforeFunction));
  std::vector<std::string> apis = program.apis();
  if (!apis.empty()) finding.api = apis.back();
  finding.input = "valid";
  finding.test->cause = part.empty() && stage != backend ? "stage " + stage : part;
  if (name != part) finding.suspects = {part.substr(name.size() + kBeforeFunction.size())};

  std::string what = suspect.claim().title;
  if (failure.difference.aspect == Aspect::kDType) what += " dtype";
  if (failure.difference.aspect == Aspect::kShape) what += " shape";
  if (failure.got.status == Status::kRaised)
    what = "raises " + printable(error_in(failure.got), 160);
  if (ended_the_process(failure.got)) what = "ends with " + finding.symptom;
  std::vector<std::string_view> short_names(apis.size());
  std::ranges::transform(apis, short_names.begin(), last_component);
  finding.title = printable(fmt::format("{} under {}{}: {}", fmt::join(short_names, ", "), stage,
                                        name.empty() ? "" : fmt::format(", by its {}", name), what),
                            300);

  Diagnosis& diagnosis = finding.diagnosis;
  diagnosis.subject = suspect.claim().subject;
  diagnosis.compiler = backend;
  diagnosis.stage = stage;
  std::ranges::sort(apis);
  const bool is_one_bug = is_one_fault(name, suspect.claim().subject);
  const std::string detail = failure.got.status == Status::kRaised ? gist_of_error(failure.got)
                             : is_one_bug                          ? ""
                                          : fmt::to_string(fmt::join(apis, " "));
  const std::string cause = failure.got.status == Status::kRaised ? "" : name;
  // Stored ids of asserts hold words of this title, such as conv2d, which the gist has masked.
  diagnosis.error = finding.title;
  set_identity(finding,
               fmt::format("under {}|{}|{}|{}", backend, diagnosis.subject, cause, detail));
  diagnosis.error = failure.got.status == Status::kRaised ? detail : "";
}

std::string gist_of_error(const Outcome& raised) {
  return printable(mask_message(error_in(raised)), 120);
}

}  // namespace tensorhound
