#include "report/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "report/templates.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr size_t kMostPoints = 400;
constexpr size_t kRunsShownAtOnce = 10;

std::string grouped(int64_t count) { return with_commas(static_cast<uint64_t>(count)); }

std::string duration(double seconds) {
  return seconds < 120    ? fmt::format("{:.0f} s", seconds)
         : seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60)
                          : fmt::format("{:.1f} h", seconds / 3600);
}

json listed(const std::map<std::string, uint64_t>& counts) {
  json list = json::array();
  for (const auto& [value, count] : counts)
    list.push_back({{"value", value}, {"count", with_commas(count)}});
  return list;
}

json plot(std::string_view caption, const std::vector<Moment>& timeline, int64_t Moment::* field) {
  const int64_t most = std::max<int64_t>(1, std::ranges::max(timeline, {}, field).*field);
  const double end = timeline.back().seconds;
  std::string points = "60,110";
  const size_t step = (timeline.size() / kMostPoints) + 1;
  for (size_t index = (timeline.size() - 1) % step; index < timeline.size(); index += step)
    points += fmt::format(
        " {:.1f},{:.1f}", 60 + (430 * timeline[index].seconds / end),
        110 - (100 * static_cast<double>(timeline[index].*field) / static_cast<double>(most)));
  return {
      {"caption", caption}, {"points", points}, {"most", grouped(most)}, {"end", duration(end)}};
}

// On a logarithmic scale, from a hundredth of a budget to a million.
double height_of(double budgets) {
  return 110 - (12.5 * std::clamp(std::log10(budgets) + 2, 0.0, 8.0));
}

json plot(const ErrorCurve& curve) {
  json dots = json::array();
  const double step = 430.0 / static_cast<double>(curve.layers.size() + 1);
  for (const auto& [where, budgets] : curve.layers)
    dots.push_back(
        {{"x", fmt::format("{:.1f}", 60 + (step * static_cast<double>(dots.size() + 1)))},
         {"y", fmt::format("{:.1f}", height_of(std::max(budgets, 1e-9)))},
         {"is_wrong", budgets > curve.allowed},
         {"label", fmt::format("{}: {:.3g} budgets", where, budgets)}});
  return {{"caption", curve.title},
          {"dots", dots},
          {"limit", fmt::format("{:.1f}", height_of(curve.allowed))},
          {"allowed", fmt::format("{:.0f}", curve.allowed)},
          {"count", counted(curve.layers.size(), "layer")}};
}

json tiles(const Report& report) {
  int64_t calls = 0;
  int64_t tested = 0;
  for (const auto& [total, rules, sweep] : report.apis) {
    calls += total.calls;
    tested += total.calls > 0 && total.untested.empty() ? 1 : 0;
  }
  const int64_t known = std::ranges::count(report.findings, true, &Finding::is_known);
  json list;
  for (const auto& [count, label] :
       {std::pair<int64_t, const char*>(std::ssize(report.findings) - known, "open findings"),
        {std::ssize(report.history.latest(News::kNew)), "new in the last run"},
        {std::ssize(report.history.latest(News::kBack)), "back again"},
        {std::ssize(report.history.latest(News::kFixed)), "fixed"},
        {known, "known findings"},
        {std::ssize(report.pending), "pending findings"},
        {tested, "APIs and models tested"},
        {std::ssize(report.apis) - tested, "untested or skipped"},
        {calls, "calls"}})
    list.push_back({{"count", grouped(count)}, {"label", label}});
  return list;
}

json card(const Finding& finding, const Report& report) {
  const std::optional<News> news = report.history.latest_news_of(finding.fingerprint);
  return {{"id", finding.id},
          {"installs", on_other_installs(finding, report)},
          {"api", finding.api},
          {"kind", finding.kind},
          {"oracle", finding.oracle},
          {"input", finding.input},
          {"tier", name_of(tier_of(finding))},
          {"is_imprecise", finding.severity == "imprecise"},
          {"status", finding.is_known ? "known" : "new"},
          {"is_known", finding.is_known},
          {"age", news ? name_of(*news) : "earlier"},
          {"origin", report.history.origin_of(finding.fingerprint)},
          {"called_at", fmt::to_string(fmt::join(finding.called_at, "\n"))},
          {"caller", finding.called_at.empty() ? "" : finding.called_at.front()},
          {"title", finding.title},
          {"got", finding.got},
          {"want", finding.want},
          {"reason", finding.reason},
          {"script", finding.script},
          {"stack", fmt::to_string(fmt::join(finding.stack, "\n"))},
          {"suspects", fmt::to_string(fmt::join(finding.suspects, "\n"))}};
}

json row(const RunRecord& run, const Report& report) {
  json cells = json::array();
  for (const News news : {News::kNew, News::kBack, News::kFixed}) {
    json items = json::array();
    for (const FindingNews& each : run.news) {
      const auto found = report.all.find(each.fingerprint);
      if (each.news != news || found == report.all.end()) continue;
      const Finding& finding = found->second;
      items.push_back({{"id", finding.id},
                       {"api", finding.api},
                       {"title", printable(finding.title, 120)},
                       {"is_open", finding.state == FindingState::kConfirmed}});
    }
    cells.push_back({{"count", items.empty() ? "" : with_commas(items.size())}, {"items", items}});
  }
  return {{"date", run.started.empty()
                       ? "earlier"
                       : fmt::format("{:.10} {:.5}", run.started, run.started.substr(11))},
          {"command", run.command},
          {"commit", short_commit(run.commit)},
          {"base", short_commit(run.base)},
          {"versions", versions_in_words(run)},
          {"cells", cells}};
}

json inconclusive_shares(const ApiTotal& total) {
  uint64_t open = 0;
  for (const auto& [reason, count] : total.inconclusive) open += count;
  if (open == 0) return false;
  const auto share = [&](uint64_t count) {
    const double checks = static_cast<double>(open) + static_cast<double>(total.verdicts);
    return fmt::format("{} ({:.1f}%)", with_commas(count),
                       100 * static_cast<double>(count) / checks);
  };
  json shares = {{"all", share(open)}};
  for (const auto& [reason, count] : total.inconclusive)
    shares["reasons"].push_back({{"reason", reason}, {"share", share(count)}});
  return shares;
}

json swept(const SweepSummary& sweep) {
  if (sweep.cells == 0) return false;
  json shown = {
      {"share", fmt::format("{} of {}", with_commas(sweep.covered), counted(sweep.cells, "cell"))},
      {"unvaried", fmt::to_string(fmt::join(sweep.unvaried, ", "))}};
  for (const auto& [factor, levels] : sweep.levels) {
    if (!levels.empty())
      shown["factors"].push_back(
          {{"factor", factor}, {"levels", fmt::to_string(fmt::join(levels, "; "))}});
  }
  return shown;
}

json row(const ReportedApi& api) {
  const auto& [total, rules, sweep] = api;
  const auto rule_count = std::ranges::count_if(split(rules, '\n'), [](const std::string& line) {
    return line.starts_with("  require ") || line.starts_with("  prefer ");
  });
  return {
      {"name", total.api},
      {"calls", grouped(total.calls)},
      {"valid", total.calls == 0 ? "" : fmt::format("{}%", 100 * total.valid_calls / total.calls)},
      {"time", duration(total.seconds)},
      {"skipped", total.skipped},
      {"untested", total.untested},
      {"inconclusive", inconclusive_shares(total)},
      {"sweep", swept(sweep)},
      {"rules", rules},
      {"rule_count", counted(static_cast<uint64_t>(rule_count), "rule")}};
}

}  // namespace

std::string to_html(const Report& report) {
  json page = {{"tiles", tiles(report)},
               {"is_alone", report.groups.size() == 1},
               {"findings", json::array()}};
  std::set<std::string> libraries;
  for (const std::vector<Finding>& group : report.groups) {
    libraries.insert(group.front().library);
    json entry = card(group.front(), report);
    entry["more"] = group.size() > 1 ? counted(group.size() - 1, "more symptom") : "";
    for (const Finding& other : std::span(group).subspan(1)) {
      entry["others"].push_back(card(other, report));
      // Or the filter would hide a new symptom of an old cause.
      if (entry["age"] == "earlier") entry["age"] = entry["others"].back()["age"];
    }
    page["findings"].push_back(entry);
  }
  page["libraries"] = first_few({libraries.begin(), libraries.end()});
  page["subject"] = report.history.subject();
  for (const RunRecord& run : report.history.runs() | std::views::reverse) {
    const bool is_old = page["runs"].size() >= kRunsShownAtOnce;
    page["runs"].push_back(row(run, report));
    page["runs"].back()["is_old"] = is_old;
    page["has_old_runs"] = is_old;
  }
  page["has_runs"] = !report.history.runs().empty();
  for (const char* name : {"age", "tier", "kind", "oracle", "input", "status"}) {
    std::map<std::string, uint64_t> counts;
    for (const json& finding : page["findings"]) ++counts[finding[name]];
    page["filters"].push_back({{"name", name}, {"options", listed(counts)}});
  }
  if (!report.timeline.empty())
    page["plots"] = {
        plot("Blocks and lines reached, in each run", report.timeline, &Moment::places),
        plot("Findings", report.timeline, &Moment::findings)};
  for (const ReportedApi& api : report.apis) page["apis"].push_back(row(api));
  for (const std::vector<std::string>& line : support_cells(report)) {
    json cells;
    for (const std::string& text : line) cells.push_back({{"text", text}});
    page["support"].push_back({{"cells", cells}});
  }
  for (const ModelReview& review : report.reviews) {
    json curves = json::array();
    for (const ErrorCurve& curve : review.curves) curves.push_back(plot(curve));
    json modes = json::array();
    for (const auto& [title, result, library] : review.modes)
      modes.push_back({{"title", title}, {"result", result}, {"library", library}});
    page["reviews"].push_back({{"model", review.model},
                               {"sentence", review.sentence},
                               {"curves", curves},
                               {"modes", modes}});
  }
  page["has_support"] = !report.support.empty();
  return fill_template(helper_path("templates/report.html.mustache"), page);
}

}  // namespace tensorhound
