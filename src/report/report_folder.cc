#include "report/report_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "report/report.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kBytesOfAnOpening = 600;

// What each kind of file has had near its start in every release.
std::string_view mark_of(const std::filesystem::path& path) {
  if (path.extension() == ".html") return "<title>tensorhound report</title>";
  if (path.extension() == ".xml") return "<testsuite name=\"tensorhound\"";
  if (path.extension() == ".py") return R"("""Regression tests from tensorhound.)";
  if (path.extension() == ".csv") return "device,operator,";
  if (path.filename() == "summary.md") return kSummaryMark;
  return "<!-- A draft by a tool.";
}

bool is_from_a_report(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string opening(kBytesOfAnOpening, '\0');
  std::ifstream(path).read(opening.data(), std::ssize(opening));
  return contains(opening, mark_of(path));
}

// A copy that the user has made has another name.
bool is_named_as_a_draft(const std::filesystem::path& path) {
  return path.extension() == ".md" && path.stem().string().size() == 8 &&
         path.stem().string().find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

void write_report_folder(const std::filesystem::path& folder,
                         const std::map<std::string, std::string>& files) {
  std::error_code error;
  for (const auto& [name, text] : files) {
    if (std::filesystem::exists(folder / name, error) && !is_from_a_report(folder / name))
      throw UserError(fmt::format(
          "{} is not from an earlier report, so nothing was written. Move it, or choose another "
          "folder with --output.",
          (folder / name).string()));
  }
  std::filesystem::create_directories(folder / "issues", error);
  if (error) {
    throw UserError(fmt::format("cannot create {}: {}. Choose another folder with --output.",
                                folder.string(), error.message()));
  }
  for (const auto& [name, text] : files) write_file_atomically(folder / name, text);
  std::vector<std::filesystem::path> stale;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "issues", error)) {
    const std::filesystem::path& path = entry.path();
    if (is_named_as_a_draft(path) && !files.contains("issues/" + path.filename().string()) &&
        is_from_a_report(path))
      stale.push_back(path);
  }
  for (const std::filesystem::path& path : stale) {
    std::filesystem::remove(path, error);
    if (error)
      throw UserError(fmt::format("cannot remove the outdated draft {}: {}. Remove it yourself.",
                                  path.string(), error.message()));
  }
}

}  // namespace tensorhound
