// Reads the arguments of a system call that waits for the jail's answer.
#pragma once

#include <seccomp.h>

#include <filesystem>
#include <string>
#include <vector>

namespace tensorhound {

// Up to `most` bytes of the caller's memory.
std::string bytes_at(const seccomp_notif& request, uint64_t address, size_t most);

// A path as the caller means it, with the links in its folder resolved. `folder` is one of the
// caller's descriptors, or AT_FDCWD. Empty where the folder does not exist.
std::filesystem::path path_at(const seccomp_notif& request, int folder, uint64_t address);

// The path must hold no links.
bool lies_under_any(const std::filesystem::path& path, const std::vector<std::string>& folders);

}  // namespace tensorhound
