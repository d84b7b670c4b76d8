#include "support/files.h"

#include <fmt/format.h>
#include <iconv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <optional>
#include <system_error>

#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(bytes.size() * 3, '\0');
  char* source = bytes.data();
  char* target = text.data();
  size_t source_left = bytes.size();
  size_t target_left = text.size();
  iconv(converter, &source, &source_left, &target, &target_left);
  iconv_close(converter);
  if (source_left != 0) return std::nullopt;
  text.resize(text.size() - target_left);
  return text;
}

std::optional<std::string> decode(const std::string& bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return to_utf8(bytes, "UTF-16");
  }
  const std::optional<std::string> text = to_utf8(bytes, "UTF-8");
  return text ? text : to_utf8(bytes, "WINDOWS-1252");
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

std::string read_user_text(const std::filesystem::path& path, std::string_view role) {
  const auto refusal = [&](std::string_view reason) {
    return UserError(fmt::format("cannot read the {} {}: {}", role, path.string(), reason));
  };
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (file) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<size_t>(file.gcount()));
    if (bytes.size() > kMaxTextFileBytes) {
      throw refusal(fmt::format("it is over {} MiB. Split it.", kMaxTextFileBytes >> 20));
    }
  }
  if (!file.eof()) throw refusal(last_error() + ". Check the path.");
  const std::optional<std::string> text = decode(bytes);
  if (!text || contains(*text, std::string_view("\0", 1))) {
    throw refusal("it is not text. Save it as UTF-8.");
  }
  return tidy(*text);
}

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft = fmt::format("{}.{}.tmp", path.string(), gettid());
  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  if (!file || rename(draft.c_str(), path.c_str()) != 0) {
    const std::string reason = last_error();
    unlink(draft.c_str());
    throw UserError(fmt::format("cannot write {}: {}. Check its folder and the free space.",
                                path.string(), reason));
  }
}

}  // namespace tensorhound
