#include "cli/release_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/deadline.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// A source package would run its own code to be built, and nothing confines pip.
constexpr const char* kOnlyWheels = "--only-binary=:all:";

// It goes into a path and a command.
const std::string& checked_word(const std::string& word) {
  if (!word.empty() && is_word_letter(word.front()) && std::ranges::all_of(word, [](char letter) {
        return is_word_letter(letter) || contains(".-+!", {&letter, 1});
      }))
    return word;
  throw UserError(fmt::format("'{}' is neither a package nor a version. Write one such as 2.8.0.",
                              printable(word, 60)));
}

std::string output_of_python(const std::vector<std::string>& command, std::string_view purpose) {
  const Finished run = run_program(command, {"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1"});
  if (Deadline::interrupted()) throw Interrupted();
  if (run.succeeded) return run.output;
  throw UserError(fmt::format(
      "{} cannot {} ({}). Mend that, choose others with --releases, or give interpreters that hold "
      "them with --also.",
      command.front(), purpose, last_line(run.errors)));
}

}  // namespace

ReleaseCache::ReleaseCache(const std::filesystem::path& folder, std::filesystem::path python,
                           std::string distribution, bool has_dependencies)
    : python_(std::move(python)),
      distribution_(std::move(distribution)),
      has_dependencies_(has_dependencies),
      folder_(
          std::filesystem::absolute(folder) /
          trim(output_of_python({python_, "-c", "import sys; print(sys.implementation.cache_tag)"},
                                "tell its version")) /
          checked_word(distribution_)) {}

std::vector<std::string> ReleaseCache::versions() const {
  constexpr std::string_view kHeading = "Available versions:";
  const std::string output =
      output_of_python({python_, "-m", "pip", "index", "versions", kOnlyWheels, distribution_},
                       "list the releases of " + distribution_);
  std::vector<std::string> versions;
  for (const std::string& line : split(output, '\n')) {
    if (!line.starts_with(kHeading)) continue;
    for (const std::string& each : split(line.substr(kHeading.size()), ','))
      versions.emplace_back(trim(each));
  }
  return versions;
}

std::filesystem::path ReleaseCache::folder_of(const std::string& version) const {
  std::filesystem::path folder = folder_ / checked_word(version);
  if (std::filesystem::exists(folder)) return folder;
  fmt::print(stderr, "installing {} {} into {}\n", distribution_, version, folder.string());
  const TemporaryFolder draft(folder_);
  std::vector<std::string> command = {python_,      "-m",           "pip",
                                      "install",    kOnlyWheels,    "--target",
                                      draft.path(), "--no-compile", distribution_ + "==" + version};
  if (!has_dependencies_) command.emplace_back("--no-deps");
  output_of_python(command, fmt::format("install {} {}", distribution_, version));
  std::error_code another_run_was_first;
  std::filesystem::rename(draft.path(), folder, another_run_was_first);
  return folder;
}

}  // namespace tensorhound
