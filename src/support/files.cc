#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string last_error() { return std::generic_category().message(errno); }

UserError refusal(const std::filesystem::path& path, std::string_view role,
                  std::string_view reason) {
  return UserError{fmt::format("cannot read the {} {}: {}", role, path.string(), reason)};
}

// These are what editors on Windows save as "Unicode" and as "ANSI".
const char* encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  return g_utf8_validate_len(bytes.data(), bytes.size(), nullptr) != 0 ? "UTF-8" : "WINDOWS-1252";
}

std::string tidy(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  std::string tidied;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with(kByteOrderMark)) {
      length = kByteOrderMark.size();
    } else if (text.starts_with(kNoBreakSpace)) {
      length = kNoBreakSpace.size();
      tidied += ' ';
    } else if (!text.starts_with("\r\n")) {
      tidied += text.front() == '\r' ? '\n' : text.front();
    }
    text.remove_prefix(length);
  }
  return tidied;
}

}  // namespace

std::string read_bytes(const std::filesystem::path& path, std::string_view role) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw refusal(path, role, last_error() + ". Check the path.");
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()) != 0) throw refusal(path, role, last_error() + ". Check the path.");
    bytes.append(block.data(), count);
    if (bytes.size() > kMaxTextFileBytes)
      throw refusal(path, role,
                    fmt::format("it is over {} MiB. Split it.", kMaxTextFileBytes >> 20));
  }
  return bytes;
}

std::string read_user_text(const std::filesystem::path& path, std::string_view role) {
  const std::string bytes = read_bytes(path, role);
  gsize size = 0;
  const std::unique_ptr<char, void (*)(void*)> text(
      g_convert(bytes.data(), std::ssize(bytes), "UTF-8", encoding_of(bytes), nullptr, &size,
                nullptr),
      g_free);
  if (!text || std::string_view(text.get()).size() != size)
    throw refusal(path, role, "it is not text. Save it as UTF-8.");
  return tidy(text.get());
}

std::filesystem::path helper_path(std::string_view name) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  std::filesystem::path path = program.parent_path().parent_path() / "libexec/tensorhound" / name;
  if (!std::filesystem::exists(path)) {
    throw UserError(fmt::format(
        "{} is missing. Run tensorhound from where it was built or installed, or link to it there.",
        path.string()));
  }
  return path;
}

std::filesystem::path user_cache_folder() { return g_get_user_cache_dir(); }

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::error_code ignored;
  std::filesystem::create_directories(parent, ignored);
  std::string name = parent / "tensorhound-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw UserError(fmt::format("cannot make a folder in {}: {}. Check it and the free space.",
                                parent.string(), last_error()));
  path_ = std::filesystem::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

FileLock::FileLock(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      is_held_(flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft = fmt::format("{}.{}.tmp", path.string(), gettid());
  File file(std::fopen(draft.c_str(), "wbe"), std::fclose);
  // Nothing runs between the step that fails and the reading of errno.
  if (file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
      std::fclose(file.release()) == 0 && rename(draft.c_str(), path.c_str()) == 0)
    return;
  const std::string reason = last_error();
  unlink(draft.c_str());
  throw UserError(fmt::format("cannot write {}: {}. Check its folder and the free space.",
                              path.string(), reason));
}

}  // namespace tensorhound
