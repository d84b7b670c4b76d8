#include "store/baseline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "store/fingerprint.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format_version.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kHeading = "format ";

std::string heading() { return fmt::format("{}{}", kHeading, kBaselineFormatVersion); }

std::string comment_on(const Finding& finding) {
  return fmt::format("# {} {}", finding.id, printable(finding.api + ": " + finding.title, 160));
}

// Of the findings that a line of version 1 holds. The comment above it names the API and the title
// of the one that was meant. Without that comment, the id tells, or else all of them stay known.
std::vector<Finding> meant_by(const std::string& line, const std::string& comment,
                              std::vector<Finding> findings) {
  const auto keep = [&](const auto& is_meant) { std::erase_if(findings, std::not_fn(is_meant)); };
  keep([&](const Finding& finding) { return finding.fingerprint_v1 == line; });
  const std::string id = id_from(line);
  const std::string opening = fmt::format("# {} ", id);
  if (std::ranges::count(findings, id, &Finding::id) > 0 && !comment.starts_with(opening))
    keep([&](const Finding& finding) { return finding.id == id; });
  if (!comment.starts_with(opening)) return findings;
  const std::string_view words = std::string_view(comment).substr(opening.size());
  // Where version 2 adds nothing, as for a crash in a named function, any API may reach the bug.
  keep([&](const Finding& finding) {
    const bool is_same_key = finding.fingerprint.substr(2) == line.substr(2);
    return is_same_key || words.starts_with(finding.api + ": ");
  });
  const auto has_title = [&](const Finding& finding) {
    return comment_on(finding).ends_with(words);
  };
  if (std::ranges::any_of(findings, has_title)) keep(has_title);
  return findings;
}

// A bug that shows on ordinary values is not reported again for NaN, but an old baseline may have a
// line for that too. These are the findings that such a line stands for.
std::vector<Finding> as_if_given_nan(std::vector<Finding> findings) {
  constexpr std::string_view kOrdinary = "|ordinary";
  std::erase_if(findings, [&](const Finding& finding) {
    return !finding.fingerprint.ends_with(kOrdinary) ||
           !finding.fingerprint_v1.ends_with(kOrdinary);
  });
  for (Finding& finding : findings) {
    for (std::string* key : {&finding.fingerprint, &finding.fingerprint_v1})
      key->replace(key->size() - kOrdinary.size(), kOrdinary.size(), "|not finite");
    finding.title += ", given NaN or infinity";
    finding.id = id_from(finding.fingerprint);
  }
  return findings;
}

}  // namespace

Baseline::Baseline(std::filesystem::path path) : path_(std::move(path)) {
  for (const std::string& untrimmed : split(read_user_text(path_, "baseline"), '\n')) {
    const std::string& line = lines_.emplace_back(trim(untrimmed));
    if (line.empty() || line.starts_with('#')) continue;
    std::string problem;
    if (line.starts_with(kHeading)) {
      problem = problem_with_format(trim(line.substr(kHeading.size())), kBaselineFormatVersion);
    } else if (std::ranges::count(line, '|') < 2) {
      problem = fmt::format(
          "'{}' is not a fingerprint. Add findings with `tensorhound findings --write-baseline "
          "FILE`.",
          printable(line, 60));
    }
    if (!problem.empty())
      throw UserError(fmt::format("{}:{}: {}", path_.string(), lines_.size(), problem));
    fingerprints_.insert(line);
  }
}

bool Baseline::has_own_line(const Finding& finding) const {
  return fingerprints_.contains(finding.fingerprint) ||
         fingerprints_.contains(fingerprint_by_own_name(finding));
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
  write_file_atomically(path_, fmt::format("{}\n", trim(fmt::to_string(fmt::join(lines, "\n")))));
}

size_t Baseline::add_to_file(const std::filesystem::path& path,
                             const std::vector<Finding>& findings) {
  Baseline baseline;
  baseline.path_ = path;
  baseline.lines_ = {
      "# Known findings, which do not fail a run. Delete the lines of one that is fixed.",
      heading()};
  const bool exists = std::filesystem::exists(path);
  if (exists) baseline = Baseline(path);
  size_t added = 0;
  for (const Finding& finding : findings) {
    if (baseline.holds(finding)) continue;
    ++added;
    if (!baseline.lines_.back().empty()) baseline.lines_.emplace_back();
    baseline.lines_.insert(baseline.lines_.end(), {comment_on(finding), finding.fingerprint});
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
    std::vector<Finding> meant;
    if (is_old) meant = meant_by(line, comment, findings);
    if (is_old && meant.empty()) meant = meant_by(line, comment, as_if_given_nan(findings));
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
