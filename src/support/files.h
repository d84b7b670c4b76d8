#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tensorhound {

inline constexpr size_t kMaxTextFileBytes = size_t{16} << 20;

// Throws UserError, in which `role` names the file ("rule file").
std::string read_bytes(const std::filesystem::path& path, std::string_view role);

// A file that a user wrote, as UTF-8 with "\n" line ends, whatever editor saved it.
std::string read_user_text(const std::filesystem::path& path, std::string_view role);

// Where the jail, the agent, the worker's source and the templates are installed.
std::filesystem::path helper_path(std::string_view name);

// $XDG_CACHE_HOME, or what stands for it.
std::filesystem::path user_cache_folder();

// It is removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Tells a live process's file or folder from one that a killed process has left.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // False if another has it, or the path is gone.
  bool is_held() const { return is_held_; }
  // A child that inherits it shares the lock.
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  bool is_held_;
};

// Readers see the old content or the new, never a part.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace tensorhound
