#include "requests.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace tensorhound {

namespace fs = std::filesystem;

std::string bytes_at(const seccomp_notif& request, uint64_t address, size_t most) {
  std::string bytes(most, '\0');
  const int memory = open(("/proc/" + std::to_string(request.pid) + "/mem").c_str(), O_RDONLY);
  const ssize_t count = pread(memory, bytes.data(), most, static_cast<off_t>(address));
  close(memory);
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  return bytes;
}

fs::path path_at(const seccomp_notif& request, int folder, uint64_t address) {
  const std::string bytes = bytes_at(request, address, PATH_MAX);
  fs::path path = fs::path("/proc") / std::to_string(request.pid) /
                  (folder == AT_FDCWD ? "cwd" : "fd/" + std::to_string(folder)) /
                  bytes.substr(0, bytes.find('\0'));
  if (!path.has_filename()) path = path.parent_path();
  std::error_code error;
  const fs::path parent = fs::canonical(path.parent_path(), error);
  return error ? fs::path() : (parent / path.filename()).lexically_normal();
}

bool lies_under_any(const fs::path& path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    std::error_code ignored;
    const fs::path real = fs::canonical(folder, ignored);
    return !real.empty() && std::ranges::mismatch(real, path).in1 == real.end();
  });
}

}  // namespace tensorhound
