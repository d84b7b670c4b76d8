// `tensorhound localize`, and `fuzz --localize`.
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.h"
#include "cli/output.h"
#include "localize/localization.h"
#include "store/groups.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

constexpr size_t kLongestScript = size_t{1} << 20;
constexpr size_t kShownFunctions = 10;
constexpr size_t kShownFiles = 5;
constexpr size_t kListedBlocks = 1000;
constexpr double kSecondsForAFinding = 30;
constexpr double kLeastSecondsForFindings = 60;

std::vector<Source> sources_from(const Settings& settings) {
  const bool has_model = !settings.llm_url.empty();
  const auto is_named = [&](std::string_view name) {
    return std::ranges::count(settings.sources, name) > 0;
  };
  if (is_named("llm") && !has_model) throw UserError("--sources llm needs --llm-url too.");
  std::vector<Source> sources;
  for (size_t index = 0; index < kSourceNames.size(); ++index) {
    const auto source = static_cast<Source>(index);
    const bool is_in_hybrid =
        (settings.sources.empty() || is_named("hybrid")) && (source != Source::kLlm || has_model);
    if (is_in_hybrid || is_named(kSourceNames[index])) sources.push_back(source);
  }
  return sources;
}

Script script_of(const Finding& finding, const Workspace& workspace) {
  return {std::filesystem::weakly_canonical(workspace.reproducer(finding)), finding.script,
          finding.test};
}

Script script_in(const std::string& path) {
  std::string source = read_user_text(path, "script");
  if (source.size() > kLongestScript)
    throw UserError(fmt::format("{} is over 1 MiB. Cut it down to the calls that fail.", path));
  return {std::filesystem::weakly_canonical(std::filesystem::absolute(path)), std::move(source)};
}

void say(const std::string& line) { fmt::print(stderr, "{}\n", line); }

std::string short_file(const std::string& file) {
  const size_t installed = file.rfind("-packages/");
  return printable(
      installed == std::string::npos ? file : file.substr(file.find('/', installed) + 1), 300);
}

ordered_json to_json(std::span<const Ranked> entries, bool are_blocks, bool with_evidence) {
  ordered_json list = ordered_json::array();
  for (const Ranked& entry : entries) {
    ordered_json& item = list.emplace_back(ordered_json{{"name", entry.name}});
    if (!entry.file.empty()) item["file"] = entry.file;
    if (are_blocks && entry.line > 0) item["line"] = entry.line;
    if (are_blocks && entry.line == 0) item["offset"] = entry.offset;
    item["score"] = entry.score;
    item["rank"] = entry.rank;
    if (with_evidence) item["evidence"] = entry.evidence;
  }
  return list;
}

ordered_json count_tests(const Spectra& spectra) {
  constexpr std::array kEndings = {"passing", "failing", "undecided"};
  ordered_json counts = ordered_json::object();
  for (const Test& test : spectra.tests()) {
    ordered_json& of_source = counts[std::string(kSourceNames[static_cast<size_t>(test.source)])];
    if (of_source.is_null()) of_source = {{kEndings[0], 0}, {kEndings[1], 0}, {kEndings[2], 0}};
    ordered_json& count = of_source[kEndings[static_cast<size_t>(test.ending)]];
    count = count.get<int>() + 1;
  }
  return counts;
}

ordered_json alternatives(const Localization& found, Formula usual,
                          const std::vector<Source>& sources) {
  ordered_json list = ordered_json::array();
  const auto add = [&](std::string_view name, const std::vector<Source>& used, Formula formula) {
    const Ranking ranking = rank_suspects(found.suspects, found.spectra, formula, used);
    list.push_back({{"sources", name},
                    {"formula", kFormulaNames[static_cast<size_t>(formula)]},
                    {"files", to_json(ranking.files, false, false)},
                    {"functions", to_json(ranking.functions, false, false)}});
  };
  for (const Source source : sources)
    add(kSourceNames[static_cast<size_t>(source)], {source}, usual);
  for (size_t formula = 0; formula < kFormulaNames.size(); ++formula)
    add("hybrid", sources, static_cast<Formula>(formula));
  return list;
}

void print_ranking(const Localization& found, const Ranking& ranking) {
  fmt::print("The script fails with {}{} Compared with {}:\n\nrank  score  function\n",
             found.symptom, found.symptom.ends_with('.') ? "" : ".",
             counted(found.spectra.tests().size(), "other test"));
  for (const Ranked& function : ranking.functions | std::views::take(kShownFunctions)) {
    fmt::print("{:>4}  {:.3f}  {}  ({})\n{:13}{}\n", function.rank, function.score,
               printable(function.name, 120), short_file(function.file), "", function.evidence);
  }
  fmt::print("\nrank  score  file\n");
  for (const Ranked& file : ranking.files | std::views::take(kShownFiles))
    fmt::print("{:>4}  {:.3f}  {}  {}\n", file.rank, file.score, short_file(file.name),
               printable(file.evidence, 80));
}

void attach(const Ranking& ranking, Finding& finding, Workspace& workspace) {
  // What bisection has named comes first, since turning it off cures the finding.
  const bool is_bisected = finding.test && !finding.suspects.empty() &&
                           finding.test->cause.ends_with(finding.suspects.front());
  finding.suspects.resize(is_bisected ? 1 : 0);
  for (const Ranked& function : ranking.functions | std::views::take(kShownFunctions))
    finding.suspects.push_back(
        fmt::format("{} ({})", printable(function.name, 200), short_file(function.file)));
  workspace.save(finding);
}

}  // namespace

void localize_findings(const Settings& settings, std::vector<Finding>& findings,
                       Workspace& workspace) {
  const LocalizeOptions options{.worker = worker_options_from(settings),
                                .sources = {Source::kFuzzer, Source::kRules},
                                .seconds = kSecondsForAFinding,
                                .seed = settings.seed};
  const Deadline end =
      settings.time
          ? Deadline(std::max(kLeastSecondsForFindings, parse_duration(*settings.time) / 4))
          : Deadline();
  const Groups groups(workspace.findings());
  std::set<std::string> done;
  for (Finding& finding : findings) {
    if (!done.insert(groups.id_of(finding)).second || !finding.suspects.empty()) continue;
    if (end.passed()) {
      say("localising has had its share of --time; go on with `tensorhound localize ID`");
      break;
    }
    say("localising " + finding.id);
    try {
      const Localization found =
          localize(script_of(finding, workspace), options, [](const std::string&) {});
      attach(rank_suspects(found.suspects, found.spectra, Formula::kOchiai, options.sources),
             finding, workspace);
    } catch (const UserError& error) {
      say(fmt::format("warning: {} could not be localised: {}", finding.id, error.what()));
    }
  }
}

ExitStatus localize_command(const Settings& settings) {
  const std::string& name = settings.subjects.front();
  std::optional<Workspace> workspace;
  std::optional<Finding> finding;
  if (!names_a_script(settings))
    finding = findings_named(workspace.emplace(settings.workspace).findings(), {name}).front();
  const Script script = finding ? script_of(*finding, *workspace) : script_in(name);
  LocalizeOptions options{.worker = worker_options_from(settings),
                          .sources = sources_from(settings),
                          .seconds = parse_duration(settings.time.value_or("60s")),
                          .seed = settings.seed};
  if (!settings.against.empty()) options.against = find_interpreter(settings.against, "--against");
  for (const std::string& path : settings.test_suites) {
    if (!std::filesystem::exists(path.substr(0, path.find("::"))))
      throw UserError(fmt::format(
          "--tests: there is nothing at {}. Name a file or folder of pytest tests.", path));
    options.test_suites.push_back(std::filesystem::absolute(path));
  }
  std::optional<ChatServer> model;
  if (const auto server = model_from(settings)) {
    const AnswerCache none{[](const std::string&) { return std::optional<std::string>(); },
                           [](const std::string&, const std::string&) {}};
    options.model =
        &model.emplace(*server, none, [](const std::string& text) { say("warning: " + text); });
  }

  const Localization found = localize(script, options, say);
  if (!found.warning.empty()) say("warning: " + found.warning);
  if (!options.test_suites.empty() && options.sources.front() != Source::kHuman)
    options.sources.push_back(Source::kHuman);
  const auto formula = static_cast<Formula>(std::ranges::find(kFormulaNames, settings.formula) -
                                            kFormulaNames.begin());
  const Ranking ranking = rank_suspects(found.suspects, found.spectra, formula, options.sources);
  if (finding) attach(ranking, *finding, *workspace);
  std::string cause = finding && finding->test ? finding->test->cause : "";
  if (cause.empty()) cause = found.suspects.blame.cause();
  if (!settings.json) {
    if (!cause.empty())
      fmt::print("Bisecting the compiler points to its {}.\n", printable(cause, 300));
    print_ranking(found, ranking);
    return ExitStatus::kClean;
  }
  ordered_json document = {
      {"symptom", found.symptom},
      {"cause", cause},
      {"formula", settings.formula},
      {"tests", count_tests(found.spectra)},
      {"files", to_json(ranking.files, false, true)},
      {"functions", to_json(ranking.functions, false, true)},
      {"blocks",
       to_json(std::span(ranking.blocks).first(std::min(kListedBlocks, ranking.blocks.size())),
               true, true)}};
  if (settings.all) document["alternatives"] = alternatives(found, formula, options.sources);
  print_json(document);
  return ExitStatus::kClean;
}

}  // namespace tensorhound
