#include "store/baseline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "store/fingerprint.h"
#include "store/migrations/fingerprint_v1.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format_version.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kHeading = "format ";

std::string heading() { return fmt::format("{}{}", kHeading, kBaselineFormatVersion); }

constexpr std::string_view kNeedsLabel = "needs:";

bool is_entry(const std::string& line) {
  return std::ranges::count(line, '|') >= 2 &&
         (line.starts_with("v1|") || line.starts_with("v2|") || line.starts_with("gap|"));
}

Needs needs_in(std::string_view line) {
  Needs needs = split(trim(line.substr(kNeedsLabel.size())), ' ');
  std::erase(needs, "");
  std::erase(needs, "nothing");
  return needs;
}

std::vector<std::string> lines_for(const Finding& finding) {
  std::vector<std::string> lines = {comment_on(finding), finding.fingerprint};
  if (is_told_by_its_input(finding))
    lines.push_back(fmt::format(
        "{} {}", kNeedsLabel,
        finding.needs.empty() ? "nothing" : fmt::to_string(fmt::join(finding.needs, " "))));
  return lines;
}

}  // namespace

std::string comment_on(const Finding& finding) {
  return fmt::format("# {} {}", finding.id, printable(finding.api + ": " + finding.title, 160));
}

Baseline::Baseline(std::filesystem::path path) : path_(std::move(path)) {
  auto last = entries_.end();
  for (const std::string& untrimmed : split(read_user_text(path_, "baseline"), '\n')) {
    const std::string& line = lines_.emplace_back(trim(untrimmed));
    if (line.empty() || line.starts_with('#')) continue;
    std::string problem;
    if (line.starts_with(kHeading)) {
      problem = problem_with_format(trim(line.substr(kHeading.size())), kBaselineFormatVersion);
    } else if (is_entry(line)) {
      last = entries_.emplace(line, std::nullopt);
    } else if (line.starts_with(kNeedsLabel) && last != entries_.end() && !last->second) {
      last->second = needs_in(line);
    } else if (line.starts_with(kNeedsLabel)) {
      problem = "these needs follow no fingerprint. Delete the line.";
    } else {
      problem = fmt::format(
          "'{}' is not a fingerprint. Add findings with `tensorhound findings --write-baseline "
          "FILE`.",
          printable(line, 60));
    }
    if (!problem.empty())
      throw UserError(fmt::format("{}:{}: {}", path_.string(), lines_.size(), problem));
  }
}

bool Baseline::has_own_line(const Finding& finding) const {
  const std::string_view family = family_of(finding.fingerprint);
  for (auto entry = entries_.lower_bound(family);
       entry != entries_.end() && entry->first.starts_with(family); ++entry) {
    const auto& [fingerprint, needs] = *entry;
    if (needs ? family_of(fingerprint) == family && first_unmet(*needs, finding.needs).empty()
              : fingerprint == finding.fingerprint)
      return true;
  }
  const auto [first, end] = entries_.equal_range(migrated_fingerprint(finding));
  return family == finding.fingerprint &&
         std::any_of(first, end, [](const auto& entry) { return !entry.second; });
}

bool Baseline::holds(const Finding& finding) const {
  return has_own_line(finding) || (family_of(finding.fingerprint) == finding.fingerprint &&
                                   entries_.contains(finding.fingerprint_v1));
}

std::map<size_t, std::vector<Finding>> Baseline::hidden_among(
    const std::vector<Finding>& findings) const {
  std::map<size_t, std::vector<Finding>> hidden;
  for (const Finding& finding : findings) {
    if (!holds(finding) || has_own_line(finding)) continue;
    const auto line = std::ranges::find(lines_, finding.fingerprint_v1);
    hidden[static_cast<size_t>(line - lines_.begin()) + 1].push_back(finding);
  }
  return hidden;
}

void Baseline::save() const {
  std::vector<std::string> lines = lines_;
  std::ranges::replace_if(
      lines, [](const std::string& line) { return line.starts_with(kHeading); }, heading());
  // A link stays a link, even one whose file is yet to be made.
  const std::filesystem::path file = std::filesystem::weakly_canonical(
      std::filesystem::is_symlink(path_)
          ? path_.parent_path() / std::filesystem::read_symlink(path_)
          : path_);
  write_file_atomically(file, fmt::format("{}\n", trim(fmt::to_string(fmt::join(lines, "\n")))));
}

size_t Baseline::add_to_file(const std::filesystem::path& path,
                             const std::vector<Finding>& findings, const std::vector<Gap>& gaps) {
  Baseline baseline;
  baseline.path_ = path;
  baseline.lines_ = {
      "# Known findings and gaps, which do not fail a run. Delete the lines of one that is fixed.",
      heading()};
  const bool exists = std::filesystem::exists(path);
  if (exists) baseline = Baseline(path);
  size_t added = 0;
  const auto add = [&](const std::vector<std::string>& lines) {
    ++added;
    if (!baseline.lines_.empty() && !baseline.lines_.back().empty()) baseline.lines_.emplace_back();
    baseline.lines_.insert(baseline.lines_.end(), lines.begin(), lines.end());
  };
  for (const Finding& finding : findings) {
    if (!baseline.holds(finding)) add(lines_for(finding));
  }
  for (const Gap& gap : gaps) {
    if (!baseline.holds(gap)) add({"# Not tested: " + printable(gap.cause, 160), gap.line()});
  }
  if (added > 0 || !exists) baseline.save();
  return added;
}

Baseline::Upgrade Baseline::upgrade_file(const std::filesystem::path& path,
                                         const std::vector<Finding>& findings) {
  Baseline baseline(path);
  Upgrade upgrade;
  std::vector<std::string> lines;
  for (const std::string& line : baseline.lines_) {
    const std::string comment = lines.empty() ? "" : lines.back();
    const bool is_old = line.starts_with(kFingerprintV1Prefix);
    const std::vector<Finding> meant =
        is_old ? findings_meant_by(line, comment, findings) : std::vector<Finding>();
    if (meant.empty()) {
      lines.push_back(line);
      if (is_old) upgrade.kept.push_back(lines.size());
      continue;
    }
    ++upgrade.replaced;
    for (const Finding& finding : meant) {
      if (meant.size() > 1 || !comment.starts_with('#')) lines.push_back(comment_on(finding));
      lines.push_back(finding.fingerprint);
    }
  }
  baseline.lines_ = std::move(lines);
  baseline.save();
  return upgrade;
}

}  // namespace tensorhound
