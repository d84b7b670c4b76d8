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

// Readers see the old content or the new, never a part.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace tensorhound
