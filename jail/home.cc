#include "home.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace tensorhound {
namespace {

namespace fs = std::filesystem;

bool is_named_cache(const fs::directory_entry& entry) {
  return strcasestr(entry.path().filename().c_str(), "cache") != nullptr;
}

// Such as .cache, or .triton with its folder "cache".
bool holds_caches(const fs::directory_entry& entry) {
  std::error_code ignored;
  return entry.path().filename().string().starts_with('.') &&
         (is_named_cache(entry) ||
          std::ranges::any_of(fs::directory_iterator(entry, ignored), is_named_cache));
}

}  // namespace

PrivateHome::PrivateHome(fs::path folder, fs::path cache, const std::vector<std::string>& writable)
    : folder_(std::move(folder)), cache_(std::move(cache)) {
  std::error_code ignored;
  const auto link = [&](const fs::path& target) {
    fs::create_symlink(target, folder_ / target.filename(), ignored);
  };
  fs::create_directory(folder_, ignored);
  const char* variable = std::getenv("HOME");
  const fs::path real = variable != nullptr ? variable : "";
  for (const fs::directory_entry& entry : fs::directory_iterator(real, ignored)) {
    const bool is_opened = std::ranges::any_of(writable, [&](const fs::path& path) {
      const auto [own, other] = std::ranges::mismatch(entry.path(), path);
      return own == entry.path().end() || other == path.end();
    });
    if (is_opened || !holds_caches(entry)) link(entry);
  }
  if (cache_.empty()) return;
  fs::create_directory(cache_, ignored);
  // These are shared at once, so that a kernel is compiled once even in the first run.
  for (const char* name : {".cache", ".triton"}) fs::create_directory(cache_ / name, ignored);
  for (const fs::directory_entry& entry : fs::directory_iterator(cache_, ignored)) link(entry);
}

void PrivateHome::enter() const {
  setenv("HOME", folder_.c_str(), 1);
  setenv("XDG_CACHE_HOME", (folder_ / ".cache").c_str(), 1);
  // ROCm's library for convolutions would write to .config, which is the user's.
  setenv("MIOPEN_USER_DB_PATH", (folder_ / ".cache/miopen").c_str(), 0);
}

void PrivateHome::keep_new_entries() const {
  std::error_code ignored;
  if (!fs::is_directory(cache_, ignored)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored))
    fs::copy(entry, cache_ / entry.path().filename(),
             fs::copy_options::recursive | fs::copy_options::skip_existing |
                 fs::copy_options::skip_symlinks,
             ignored);
}

}  // namespace tensorhound
