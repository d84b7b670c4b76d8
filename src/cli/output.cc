#include "cli/output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "ir/python_text.h"
#include "store/support_table.h"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "exec/coverage/listing.h"
#include "store/exit_rule.h"
#include "store/groups.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

constexpr size_t kMostTableRows = 30;

std::string short_path(const std::filesystem::path& path) {
  const std::string relative = path.lexically_proximate(std::filesystem::current_path());
  return relative.starts_with("..") ? path.string() : relative;
}

size_t name_width(const Tally& tally) {
  size_t width = 3;
  for (const ApiTally& api : tally.apis()) width = std::max(width, api.name.size());
  return width;
}

ordered_json learning_to_json(const ApiTally& api) {
  const Provenance& provenance = api.provenance;
  const Contribution& model = provenance.from_model;
  return {{"source", provenance.source},
          {"rules", api.rules},
          {"calls", api.learning_calls},
          {"seconds", provenance.seconds},
          {"cut_short", provenance.was_cut_short},
          {"problem", provenance.problem},
          {"llm",
           {{"answers", model.answers},
            {"proposed_rules", model.proposed_rules},
            {"kept_rules", model.kept_rules},
            {"proposed_calls", model.proposed_calls},
            {"valid_calls", model.valid_calls}}}};
}

bool is_enough(const Confusion& hard) {
  return std::min(hard.valid(), hard.invalid()) >= kEnoughHardCalls;
}

ordered_json classifier_to_json(const ClassifierTally& tally) {
  const Confusion& fresh = tally.fresh;
  return {{"models", tally.models},
          {"training_calls", tally.calls},
          {"seconds", tally.seconds},
          {"fresh_calls", fresh.calls()},
          {"fresh_valid_calls", fresh.valid()},
          {"precision", fresh.precision()},
          {"recall", fresh.recall()},
          {"accuracy", fresh.accuracy()},
          {"majority_accuracy", fresh.majority_accuracy()},
          {"hard",
           {{"valid_calls", tally.hard.valid()},
            {"near_misses", tally.hard.invalid()},
            {"recall", tally.hard.recall()},
            {"specificity", tally.hard.specificity()},
            {"accuracy", tally.hard.accuracy()},
            {"is_enough", is_enough(tally.hard)}}}};
}

void print_classifier(const ClassifierTally& tally) {
  const auto percent = [](double share) {
    return std::isnan(share) ? "unknown" : fmt::format("{:.1f}%", 100 * share);
  };
  const Confusion& fresh = tally.fresh;
  fmt::print(
      "  classifier: {}, from {} in {:.1f} s\n  on {} ({} valid): precision {}, recall {}, "
      "accuracy {}; majority class {}\n",
      fmt::join(tally.models, ", "), counted(tally.calls, "call"), tally.seconds,
      counted(fresh.calls(), "fresh call"), with_commas(fresh.valid()), percent(fresh.precision()),
      percent(fresh.recall()), percent(fresh.accuracy()), percent(fresh.majority_accuracy()));
  const Confusion& hard = tally.hard;
  fmt::print("  it keeps {} of {} new valid calls, and stops {} of {} near misses\n",
             percent(hard.recall()), with_commas(hard.valid()), percent(hard.specificity()),
             with_commas(hard.invalid()));
  if (!is_enough(hard))
    fmt::print("  {} of each could not be found, so these scores say little\n", kEnoughHardCalls);
}

void print_learning_notes(const Tally& tally) {
  const auto hurried = std::ranges::count_if(
      tally.apis(), [](const ApiTally& api) { return api.provenance.was_cut_short; });
  if (hurried > 0) {
    fmt::print("Learning was hurried for {}; a run with twice the time learns those again.\n",
               counted(static_cast<uint64_t>(hurried), "API"));
  }
  if (const Contribution& model = tally.total().provenance.from_model; model.answers > 0) {
    fmt::print("In {}, the language model added {} of {} and {} from {}.\n",
               counted(model.answers, "answer"), model.kept_rules,
               counted(model.proposed_rules, "proposed rule"),
               counted(model.valid_calls, "valid call"),
               counted(model.proposed_calls, "proposed call"));
  }
}

// One line for each reason.
void print_by_reason(std::string_view heading,
                     const std::map<std::string, std::vector<std::string>>& by_reason) {
  for (const auto& [reason, apis] : by_reason)
    fmt::print("{} {}: {}\n", heading, first_few(apis), reason);
}

void print_skipped(const Tally& tally) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const ApiSkipped& skipped : tally.skipped())
    by_reason[skipped.reason].push_back(skipped.api);
  print_by_reason("Skipped", by_reason);
}

void print_comparisons(const Comparisons& comparisons) {
  for (const auto& [heading, by_name] : {std::pair("Comparisons", &comparisons.by_oracle),
                                         {"Verdicts from references", &comparisons.by_reference},
                                         {"Inconclusive", &comparisons.inconclusive}}) {
    std::vector<std::string> counts;
    for (const auto& [name, count] : *by_name)
      counts.push_back(fmt::format("{} {}", name, with_commas(count)));
    if (!counts.empty())
      fmt::print("{}: {}.\n", heading,
                 fmt::join(counts, by_name == &comparisons.inconclusive ? "; " : ", "));
  }
  std::vector<std::string> limits;
  for (const auto& [limit, count] : comparisons.limits) limits.push_back("`" + limit + "`");
  if (!limits.empty())
    fmt::print("Limits that the reference does not have: {}.\n", first_few(limits));
  if (const Canaries canaries = comparisons.all_canaries(); canaries.planted > 0)
    fmt::print("Results spoilt on purpose: {}, of which the judge caught {}.\n",
               with_commas(canaries.planted), with_commas(canaries.caught));
}

void print_sweeps(const Tally& tally) {
  SweepSummary all;
  std::vector<std::string> unvaried;
  for (const ApiTally& api : tally.apis()) {
    all.cells += api.sweep.cells;
    all.covered += api.sweep.covered;
    if (api.sweep.covered > 0 && !api.sweep.unvaried.empty())
      unvaried.push_back(fmt::format("{}({})", api.name, fmt::join(api.sweep.unvaried, ", ")));
  }
  if (all.cells == 0) return;
  fmt::print(
      "Swept so far: {} of {} combinations of dtype, length, values, layout, option and "
      "implementation.\n",
      with_commas(all.covered), with_commas(all.cells));
  if (!unvaried.empty()) fmt::print("Arguments that never varied: {}.\n", first_few(unvaried));
}

void print_api_table(const Tally& tally) {
  const size_t width = name_width(tally);
  fmt::print("{:{}}  {:>11}  {:>8}  {:>6}  {:>13}  {:>5}  {:>5}\n", "API", width, "calls",
             "calls/s", "valid", "in valid mode", "rules", "swept");
  for (const ApiTally& api : tally.apis()) {
    const double rate = api.seconds > 0 ? static_cast<double>(api.fuzzing.calls) / api.seconds : 0;
    fmt::print(
        "{:{}}  {:>11}  {:>8}  {:>5.0f}%  {:>13}  {:>5}  {:>5}\n", api.name, width,
        with_commas(api.fuzzing.calls), with_commas(static_cast<uint64_t>(rate)),
        api.fuzzing.percent_accepted(),
        api.meant_valid.calls == 0 ? "-"
                                   : fmt::format("{:.1f}%", api.meant_valid.percent_accepted()),
        api.rules,
        api.sweep.cells == 0 ? "-" : fmt::format("{}%", 100 * api.sweep.covered / api.sweep.cells));
  }
  fmt::print("\n");
}

std::string headline_of(const Finding& finding) {
  std::string state = finding.severity == "imprecise" ? ", imprecise" : "";
  if (finding.rate.is_flaky())
    state += fmt::format(", in {} of {} tries", finding.rate.failures,
                         with_commas(static_cast<uint64_t>(finding.rate.tries)));
  if (finding.is_known) state += finding.is_in_base ? ", in the base too" : ", known";
  if (finding.is_unchecked) state += ", not checked in this run";
  if (finding.state != FindingState::kConfirmed)
    state += fmt::format(", {}", name_of(finding.state));
  return fmt::format("{}  {}  ({}, {}{})", finding.id, finding.api, finding.kind,
                     name_of(tier_of(finding)), state);
}

}  // namespace

std::string to_json_line(const ordered_json& value) { return json_text(value) + "\n"; }

void print_json(const ordered_json& fields) {
  ordered_json document = {{"format", kJsonFormatVersion}};
  document.update(fields);
  fmt::print("{}\n", json_text(document, 2));
}

ordered_json findings_to_json(const std::vector<Finding>& findings, const Workspace& workspace) {
  const Groups groups(workspace.findings());
  ordered_json list = ordered_json::array();
  for (const Finding& finding : findings) {
    list.push_back(
        {{"id", finding.id},
         {"api", finding.api},
         {"apis", finding.apis()},
         {"call", finding.is_of_one_call() ? summary_of(finding.test->program.call_at(0)) : ""},
         {"group", groups.id_of(finding)},
         {"cause", finding.test ? finding.test->cause : ""},
         {"where", finding.test ? finding.test->where : ""},
         {"kind", finding.kind},
         {"oracle", finding.oracle},
         {"severity", finding.severity.empty() ? ordered_json() : ordered_json(finding.severity)},
         {"input", finding.input},
         {"tier", name_of(tier_of(finding))},
         {"reproducer", workspace.reproducer(finding).string()},
         {"state", name_of(finding.state)},
         {"rate", {{"failures", finding.rate.failures}, {"tries", finding.rate.tries}}},
         {"needs", finding.needs},
         {"cure", cure_in_words(finding.diagnosis)},
         {"operator", finding.diagnosis.inner_operator},
         {"known", finding.is_known},
         {"in_base", finding.is_in_base},
         {"called_at", finding.called_at},
         {"fails", status_of(finding) != ExitStatus::kClean},
         {"unchecked", finding.is_unchecked},
         {"symptom", finding.symptom},
         {"title", finding.title},
         {"stack", finding.stack},
         {"got", finding.got},
         {"want", finding.want},
         {"reason", finding.reason},
         {"suspects", finding.suspects},
         {"library", finding.library},
         {"fingerprint", finding.fingerprint},
         {"fingerprint_v1", finding.fingerprint_v1}});
  }
  return list;
}

ordered_json tally_to_json(const Tally& tally) {
  ordered_json result = {{"apis", ordered_json::array()},
                         {"skipped", ordered_json::array()},
                         {"coverage", coverage_to_json(tally.total().discovered)}};
  for (const ApiTally& api : tally.apis()) {
    result["apis"].push_back(
        {{"name", api.name},
         {"calls", api.fuzzing.calls},
         {"valid_calls", api.fuzzing.accepted},
         {"seconds", api.seconds},
         {"untested", api.why_untested()},
         {"comparisons", api.comparisons.by_oracle},
         {"inconclusive", api.comparisons.inconclusive},
         {"references", api.comparisons.by_reference},
         {"examples", api.comparisons.examples},
         {"limits", api.comparisons.limits},
         {"canaries", canaries_to_json(api.comparisons.all_canaries())},
         {"sweep", sweep_to_json(api.sweep)},
         {"judged_seconds", api.comparisons.judged_seconds},
         {"coverage", coverage_to_json(api.discovered)},
         {"valid_mode",
          {{"calls", api.meant_valid.calls}, {"valid_calls", api.meant_valid.accepted}}},
         {"learning", learning_to_json(api)}});
    ordered_json& canaries = result["apis"].back()["canaries_by_oracle"] = ordered_json::object();
    for (const auto& [oracle, some] : api.comparisons.canaries)
      canaries[oracle] = canaries_to_json(some);
    result["apis"].back()["canary_seconds"] = api.comparisons.canary_seconds;
    if (const RecordedCounts& recorded = api.recorded; recorded.calls > 0)
      result["apis"].back()["recorded"] = {
          {"calls", recorded.calls}, {"judged", recorded.judged}, {"unjudged", recorded.unjudged}};
    if (api.classifier) result["apis"].back()["classifier"] = classifier_to_json(*api.classifier);
  }
  for (const ApiSkipped& skipped : tally.skipped()) {
    result["skipped"].push_back(
        {{"name", skipped.api}, {"reason", skipped.reason}, {"excluded", skipped.is_excluded}});
  }
  return result;
}

void write_coverage(const std::string& path, std::span<const Place> places) {
  ordered_json document = {{"format", kJsonFormatVersion},
                           {"functions", ordered_json::array()},
                           {"python", ordered_json::array()}};
  for (const ListedFunction& function : list_by_function(places)) {
    if (function.object.empty()) {
      document["python"].push_back({{"file", function.file}, {"lines", function.lines}});
    } else {
      document["functions"].push_back({{"name", function.name},
                                       {"file", function.file},
                                       {"object", function.object},
                                       {"blocks", function.places.size()},
                                       {"lines", function.lines}});
    }
  }
  write_file_atomically(path, to_json_line(document));
}

void print_findings(const std::vector<Finding>& findings, const Workspace& workspace,
                    Listing listing) {
  const auto is_ordinary = [](const Finding& each) { return tier_of(each) == Tier::kOrdinary; };
  const bool folds = listing == Listing::kFolded && std::ranges::any_of(findings, is_ordinary);
  std::vector<std::string> folded;
  for (const std::vector<Finding>& group : Groups(workspace.findings()).sorted(findings)) {
    if (folds && std::ranges::none_of(group, is_ordinary)) {
      folded.push_back(
          fmt::format("{} {}", headline_of(group.front()), printable(group.front().title, 60)));
      continue;
    }
    const Finding& finding = group.front();
    fmt::print("{}\n", headline_of(finding));
    std::vector<std::string> lines = {finding.title};
    if (!finding.called_at.empty()) lines.push_back("called at " + first_few(finding.called_at));
    if (finding.is_of_one_call()) lines.push_back(summary_of(finding.test->program.call_at(0)));
    if (finding.kind != "exception" && !finding.got.empty())
      lines.insert(lines.end(), {"got  " + finding.got, "want " + finding.want});
    if (const std::string cure = cure_in_words(finding.diagnosis); !cure.empty())
      lines.push_back("it passes " + cure);
    if (!finding.suspects.empty())
      lines.push_back("likeliest at fault: " + finding.suspects.front());
    for (const std::string& line : lines) fmt::print("          {}\n", printable(line, 110));
    fmt::print("          {}\n", short_path(workspace.reproducer(finding)));
    for (const Finding& other : std::span(group).subspan(1))
      fmt::print("          also {} {}\n", headline_of(other), printable(other.title, 60));
  }
  if (folded.empty()) return;
  fmt::print("\nOn rare or invalid input only, which `tensorhound findings` shows in full:\n{}\n",
             fmt::join(folded, "\n"));
}

ordered_json sweep_to_json(const SweepSummary& sweep) {
  return {{"cells", sweep.cells},
          {"covered", sweep.covered},
          {"levels", sweep.levels},
          {"unvaried", sweep.unvaried}};
}

ordered_json canaries_to_json(const Canaries& canaries) {
  return {{"planted", canaries.planted}, {"caught", canaries.caught}};
}

void print_gaps(const std::vector<Gap>& gaps) {
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const Gap& gap : gaps) by_cause[gap.cause].push_back(gap.target);
  print_by_reason("Left untested,", by_cause);
}

void print_what_was_covered(const Tally& tally) {
  print_comparisons(tally.total().comparisons);
  print_sweeps(tally);
  for (const ApiTally& api : tally.apis()) {
    for (const auto& [factor, levels] : api.sweep.levels) {
      if (!levels.empty()) fmt::print("  {}: {}\n", factor, fmt::join(levels, "; "));
    }
  }
}

void print_fuzz_summary(const Tally& tally, std::vector<Gap> gaps, const Workspace& workspace,
                        double seconds) {
  if (tally.apis().size() <= kMostTableRows) print_api_table(tally);
  print_skipped(tally);
  std::erase_if(gaps, [&](const Gap& gap) {
    return std::ranges::count(tally.skipped(), gap.target, &ApiSkipped::api) > 0;
  });
  print_gaps(gaps);
  print_learning_notes(tally);
  const std::vector<Finding> findings = tally.findings(FindingState::kConfirmed);
  const CallCount& calls = tally.total().fuzzing;
  fmt::print("{} from {} ({:.0f}% valid) to {} in {:.0f} s.\n", counted(findings.size(), "finding"),
             counted(calls.calls, "call"), calls.percent_accepted(),
             counted(tally.apis().size(), "API"), seconds);
  if (const size_t causes = Groups(workspace.findings()).sorted(findings).size();
      causes < findings.size())
    fmt::print("The findings have {}.\n", counted(causes, "likely cause"));
  if (const RecordedCounts& recorded = tally.total().recorded; recorded.calls > 0) {
    const auto met = std::ranges::count_if(
        findings, [](const Finding& finding) { return !finding.called_at.empty(); });
    fmt::print("Of {}, {} got a verdict as they were made. Your workload meets {}.\n",
               counted(recorded.calls, "recorded call"), with_commas(recorded.judged),
               met == 0 ? "no finding" : counted(static_cast<uint64_t>(met), "finding"));
  }
  if (const CoverageCount& reached = tally.total().discovered; reached.places() > 0) {
    fmt::print("They reached {} in {}, and {}.\n", counted(reached.blocks, "basic block"),
               counted(reached.functions, "native function"),
               counted(reached.python_lines, "Python line"));
  }
  if (const uint64_t all_calls = workspace.total_calls(); all_calls > calls.calls)
    fmt::print("All runs in this workspace have made {}.\n", counted(all_calls, "call"));
  if (const auto known =
          static_cast<size_t>(std::ranges::count(findings, true, &Finding::is_known)))
    fmt::print(
        "The {} holds {} of the findings, and {} new.\n",
        std::ranges::any_of(findings, &Finding::is_in_base) ? "base" : "baseline", known,
        findings.size() - known == 1 ? "1 is" : fmt::format("{} are", findings.size() - known));
  print_comparisons(tally.total().comparisons);
  print_sweeps(tally);
  if (!findings.empty()) {
    fmt::print("\n");
    print_findings(findings, workspace);
    fmt::print(
        "\nRun a script with Python to see its bug, or confined with `tensorhound replay ID`.\n");
  }
  const auto mention = [&](FindingState state, std::string_view what) {
    if (const size_t count = tally.findings(state).size())
      fmt::print("{} {}.\n", counted(count, "failure"), what);
  };
  mention(FindingState::kFixed, "from earlier runs did not occur again, and now counts as fixed");
  mention(FindingState::kPending, "could not be confirmed; the next run takes that up");
  mention(FindingState::kUnreproduced,
          "proved to be no bug of its own; see `tensorhound findings --all`");
}

void print_learn_summary(const Tally& tally) {
  for (const ApiTally& api : tally.apis()) {
    fmt::print("{:{}}  {} from {} in {:.1f} s{}\n", api.name, name_width(tally),
               counted(api.rules, "rule"), counted(api.learning_calls, "call"),
               api.provenance.seconds,
               api.provenance.problem.empty() ? "" : "; " + api.provenance.problem);
    if (api.classifier) print_classifier(*api.classifier);
  }
  print_skipped(tally);
  print_learning_notes(tally);
  if (const size_t count = tally.findings(FindingState::kPending).size()) {
    fmt::print("Learning met {}; `tensorhound fuzz` on the same targets confirms what it met.\n",
               counted(count, "failure"));
  }
}

ordered_json coverage_to_json(const CoverageCount& count) {
  return {{"blocks", count.blocks},
          {"functions", count.functions},
          {"python_lines", count.python_lines}};
}

void add_totals(ordered_json& apis, const Workspace& workspace) {
  const std::vector<ApiTotal> totals = workspace.totals();
  const std::vector<SupportRow> support = support_table(workspace);
  for (ordered_json& api : apis) {
    for (const SupportRow& row : support) {
      if (row.api != api.value("name", "")) continue;
      for (const auto& [dtype, cell] : row.cells)
        api["support"][row.device][std::string(traits(dtype).name)] = name_of(cell.support);
    }
    const auto total = std::ranges::find(totals, api.value("name", ""), &ApiTotal::api);
    if (total != totals.end())
      api["cumulative"] = {{"calls", total->calls},
                           {"valid_calls", total->valid_calls},
                           {"seconds", total->seconds}};
  }
}

void flush_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw UserError("cannot write the output. Check the free space where it goes.");
}

}  // namespace tensorhound
