#include "store/baseline.h"

#include <fmt/format.h>
#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

std::string heading() { return fmt::format("format {}", kBaselineFormatVersion); }

}  // namespace

// Editors drop the spaces at the end of a line.
std::string_view Baseline::key_of(const Finding& finding) { return trim(finding.fingerprint); }

Baseline::Baseline(const std::filesystem::path& path) {
  size_t number = 0;
  for (const std::string& untrimmed : split(read_user_text(path, "baseline"), '\n')) {
    const std::string_view line = trim(untrimmed);
    ++number;
    if (line.empty() || line.starts_with('#') || line == heading()) continue;
    if (std::ranges::count(line, '|') < 2) {
      throw UserError(fmt::format(
          "{}:{}: '{}' is not a fingerprint. {}", path.string(), number, printable(line, 60),
          line.starts_with("format ")
              ? "The file is from a newer tensorhound; upgrade."
              : "Add findings with `tensorhound findings --write-baseline FILE`."));
    }
    fingerprints_.emplace(line);
  }
}

size_t Baseline::add_to_file(const std::filesystem::path& path,
                             const std::vector<Finding>& findings) {
  const bool exists = std::filesystem::exists(path);
  const Baseline known = exists ? Baseline(path) : Baseline();
  std::string text =
      exists
          ? std::string(trim(read_user_text(path, "baseline")))
          : "# Known findings, which do not fail a run. Delete the lines of one that is fixed.\n" +
                heading();
  size_t added = 0;
  for (const Finding& finding : findings) {
    if (known.holds(finding)) continue;
    ++added;
    text += fmt::format("\n\n# {} {}\n{}", finding.id,
                        printable(finding.api + ": " + finding.title, 160), key_of(finding));
  }
  write_file_atomically(path, text + "\n");
  return added;
}

}  // namespace tensorhound
