// The HTML report.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kHead = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>tensorhound report</title>
<style>
:root { color-scheme: light dark; --line: #8884; --soft: #8881; --dim: #777; --accent: #2f6fde; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1080px; margin: 2em auto; padding: 0 1em; }
h1 { margin: 0; } h2 { margin: 1.4em 0 .5em; } h3 { font-size: 1em; margin: 1em 0 .3em; }
pre, code { font: 13px/1.45 ui-monospace, monospace; }
pre { background: var(--soft); padding: .7em; margin: 0; border-radius: 6px; overflow: auto; }
.dim, th, svg text { color: var(--dim); fill: var(--dim); }
.tiles, .plots, .filters { display: flex; flex-wrap: wrap; gap: .7em; margin: .8em 0; }
.tiles div, figure, .finding { border: 1px solid var(--line); border-radius: 8px; }
.tiles div { flex: 1; padding: .5em 1em; } .tiles b { display: block; font-size: 1.6em; }
figure { flex: 1 1 320px; margin: 0; padding: .5em 1em; } svg text { font-size: 12px; }
input, select { font: inherit; padding: .3em .5em; } input { flex: 1; }
.finding { margin: .4em 0; padding: .5em .8em; } summary { cursor: pointer; overflow-wrap: anywhere; }
.tag { font-size: 12px; padding: .1em .6em; border-radius: 1em; background: var(--line); }
.tag[data-kind=wrong-result] { background: #d9822b; color: #fff; }
.tag[data-kind=crash], .tag[data-kind=memory] { background: #cf3f3f; color: #fff; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .25em .6em; }
td { border-top: 1px solid var(--line); } td pre { white-space: pre-wrap; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
</style>
)html";

// The filters live in the address, so that a filtered view can be shared.
constexpr std::string_view kScript = R"html(<script>
const controls = [...document.querySelectorAll(".filters [name]")];
const given = new URLSearchParams(location.hash.slice(1));
function filter() {
  let shown = 0;
  for (const finding of document.querySelectorAll(".finding")) {
    finding.hidden = !controls.every(({name, value}) => !value || (name === "text"
        ? finding.textContent.toLowerCase().includes(value.toLowerCase())
        : finding.dataset[name] === value));
    shown += !finding.hidden;
  }
  document.getElementById("shown").textContent = `${shown} shown`;
}
for (const control of controls) {
  control.value = given.get(control.name) ?? "";
  control.addEventListener("input", () => {
    const chosen = controls.filter(each => each.value).map(each => [each.name, each.value]);
    history.replaceState(null, "", "#" + new URLSearchParams(chosen));
    filter();
  });
}
filter();
</script>
</html>
)html";

constexpr size_t kMostPoints = 400;

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : without_forbidden_characters(text))
    result += contains("<>&\"'", {&letter, 1}) ? fmt::format("&#{};", static_cast<int>(letter))
                                               : std::string(1, letter);
  return result;
}

std::string grouped(int64_t count) { return with_commas(static_cast<uint64_t>(count)); }

std::string duration(double seconds) {
  return seconds < 120    ? fmt::format("{:.0f} s", seconds)
         : seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60)
                          : fmt::format("{:.1f} h", seconds / 3600);
}

std::string plot(std::string_view caption, const std::vector<Moment>& timeline,
                 int64_t Moment::* field) {
  if (timeline.empty()) return "";
  const int64_t most = std::max<int64_t>(1, std::ranges::max(timeline, {}, field).*field);
  const double end = timeline.back().seconds;
  std::string points = "60,110";
  const size_t step = (timeline.size() / kMostPoints) + 1;
  for (size_t index = (timeline.size() - 1) % step; index < timeline.size(); index += step)
    points += fmt::format(
        " {:.1f},{:.1f}", 60 + (430 * timeline[index].seconds / end),
        110 - (100 * static_cast<double>(timeline[index].*field) / static_cast<double>(most)));
  return fmt::format(R"html(<figure><figcaption>{0}</figcaption>
<svg viewBox="0 0 500 130" role="img" aria-label="{0}">
<path d="M60,10V110H490" fill="none" stroke="var(--line)"/>
<polyline points="{1}" fill="none" stroke="var(--accent)" stroke-width="2"/>
<text x="54" y="16" text-anchor="end">{2}</text><text x="54" y="112" text-anchor="end">0</text>
<text x="490" y="126" text-anchor="end">{3}</text></svg></figure>
)html",
                     caption, points, grouped(most), duration(end));
}

std::string overview(const Report& report) {
  ApiTotal sum;
  int64_t tested = 0;
  std::set<std::string> libraries;
  for (const auto& [total, rules] : report.apis) {
    sum.calls += total.calls;
    tested += total.calls > 0 && total.untested.empty() ? 1 : 0;
  }
  for (const Finding& finding : report.findings) libraries.insert(finding.library);
  const int64_t known = std::ranges::count(report.findings, true, &Finding::is_known);
  std::string text =
      fmt::format("<h1>tensorhound report</h1>\n<div class=dim>{}</div>\n<div class=tiles>",
                  escaped(fmt::to_string(fmt::join(libraries, ", "))));
  for (const auto& [count, label] :
       {std::pair<int64_t, const char*>(std::ssize(report.findings) - known, "new findings"),
        {known, "known findings"},
        {std::ssize(report.pending), "pending findings"},
        {tested, "APIs and models tested"},
        {std::ssize(report.apis) - tested, "untested or skipped"},
        {sum.calls, "calls"}})
    text += fmt::format("<div><b>{}</b>{}</div>", grouped(count), label);
  return fmt::format(
      "{}</div>\n<div class=plots>{}{}</div>\n", text,
      plot("Blocks and lines reached, in each run", report.timeline, &Moment::places),
      plot("Findings", report.timeline, &Moment::findings));
}

std::string status_of(const Finding& finding) { return finding.is_known ? "known" : "new"; }

std::string choice(std::string_view name, const std::vector<Finding>& findings,
                   const std::function<std::string(const Finding&)>& value_of) {
  std::map<std::string, size_t> counts;
  for (const Finding& finding : findings) ++counts[value_of(finding)];
  std::string text =
      fmt::format(R"(<select name="{0}" aria-label="{0}"><option value="">any {0}</option>)", name);
  for (const auto& [value, count] : counts)
    text += fmt::format(R"(<option value="{0}">{0} ({1})</option>)", escaped(value), count);
  return text + "</select>";
}

std::string block(std::string_view heading, const std::string& text) {
  return text.empty() ? "" : fmt::format("<h3>{}</h3><pre>{}</pre>\n", heading, escaped(text));
}

std::string card(const Finding& finding, bool is_open) {
  return fmt::format(
      R"html(<details class=finding id="{0}" data-kind="{1}" data-oracle="{2}" data-input="{3}" data-status="{4}"{5}>
<summary><span class=tag data-kind="{1}">{1}</span> <code><b>{6}</b></code> {7}
<span class=dim>· {3} input · {4} · {0}</span></summary>
{8}{9}{10}{11}</details>
)html",
      escaped(finding.id), escaped(finding.kind), escaped(finding.oracle), escaped(finding.input),
      status_of(finding), is_open ? " open" : "", escaped(finding.api), escaped(finding.title),
      block("Values", finding.got.empty() ? ""
                                          : fmt::format("got  {}\nwant {}\n{}", finding.got,
                                                        finding.want, finding.reason)),
      block("Script", finding.script),
      block("Stack", fmt::to_string(fmt::join(finding.stack, "\n"))),
      block("Likeliest at fault", fmt::to_string(fmt::join(finding.suspects, "\n"))));
}

std::string findings_section(const std::vector<Finding>& findings) {
  std::string text = fmt::format(
      R"html(<h2>Findings <small class=dim id=shown></small></h2>
<div class=filters><input type=search name=text aria-label=Search placeholder="Search names, scripts and stacks">
{}{}{}{}</div>
)html",
      choice("kind", findings, &Finding::kind), choice("oracle", findings, &Finding::oracle),
      choice("input", findings, &Finding::input), choice("status", findings, status_of));
  for (const Finding& finding : findings) text += card(finding, findings.size() == 1);
  return text;
}

std::string notes_on(const ApiTotal& total) {
  std::string text = escaped(total.skipped);
  if (!total.untested.empty())
    text += "<div><b>untested</b>: " + escaped(total.untested) + "</div>";
  for (const auto& [reason, count] : total.inconclusive)
    text += fmt::format("<div class=dim>{} inconclusive: {}</div>", with_commas(count),
                        escaped(reason));
  return text;
}

std::string apis_section(const std::vector<ReportedApi>& apis) {
  std::string text =
      "<h2>APIs</h2>\n<table><tr><th>Name<th class=number>Calls<th class=number>Valid<th "
      "class=number>Time<th>Rules, and what was left unchecked\n";
  for (const auto& [total, rules] : apis) {
    const auto count = std::ranges::count_if(split(rules, '\n'), [](const std::string& line) {
      return line.starts_with("  require ") || line.starts_with("  prefer ");
    });
    text += fmt::format(
        "<tr><td><code>{}</code><td class=number>{}<td class=number>{}<td "
        "class=number>{}<td>{}{}\n",
        escaped(total.api), grouped(total.calls),
        total.calls == 0 ? "" : fmt::format("{}%", 100 * total.valid_calls / total.calls),
        duration(total.seconds), notes_on(total),
        rules.empty() ? ""
                      : fmt::format("<details><summary>{}</summary><pre>{}</pre></details>",
                                    counted(static_cast<uint64_t>(count), "rule"), escaped(rules)));
  }
  return text + "</table>\n";
}

}  // namespace

std::string to_html(const Report& report) {
  return fmt::format("{}{}{}{}{}", kHead, overview(report), findings_section(report.findings),
                     apis_section(report.apis), kScript);
}

}  // namespace tensorhound
