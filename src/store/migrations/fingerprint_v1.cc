#include "store/migrations/fingerprint_v1.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "store/baseline.h"
#include "store/fingerprint.h"
#include "support/text.h"

namespace tensorhound {
namespace {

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

std::string fingerprint_v1_of(std::string_view kind, std::string_view essence) {
  return printable(fmt::format("{}{}|{}", kFingerprintV1Prefix, kind, essence), 600);
}

std::string operation_v1(const ApiDescription& api) {
  std::string name = api.name;
  const std::string opening = lowercase(api.doc.substr(0, 300));
  for (const std::string_view phrase : {"alias for :", "alias of :"}) {
    const size_t start = opening.find('`', opening.find(phrase));
    if (start != std::string::npos)
      name = opening.substr(start + 1, opening.find_first_of("`(", start + 1) - start - 1);
  }
  std::string operation = lowercase(last_component(name));
  if (operation.ends_with("_ex")) operation.resize(operation.size() - 3);
  std::erase(operation, '_');
  for (const char* rank : {"1d", "2d", "3d"}) {
    if (operation.ends_with(rank)) operation.resize(operation.size() - 2);
  }
  return split(api.name, '.').front() + " " + operation;
}

std::string migrated_fingerprint(const Finding& finding) {
  const std::vector<std::string> fields = split(finding.fingerprint_v1, '|');
  if (fields.size() < 3) return finding.fingerprint;
  Finding old = finding;
  old.kind = fields[1];
  const std::string essence = finding.fingerprint_v1.substr(fields[0].size() + old.kind.size() + 2);
  if (!finding.is_of_a_model() && !finding.got.empty()) {
    return fmt::format("v2|{}|{}|{}{}", old.kind, old.api, old.oracle,
                       essence.substr(fields[2].size()));
  }
  set_identity(old, essence);
  return old.fingerprint;
}

std::vector<Finding> findings_meant_by(const std::string& line, const std::string& comment,
                                       const std::vector<Finding>& findings) {
  const std::vector<Finding> meant = meant_by(line, comment, findings);
  return meant.empty() ? meant_by(line, comment, as_if_given_nan(findings)) : meant;
}

}  // namespace tensorhound
