// Answers the system calls that the confinement hands to the jail (confinement.h), for what
// Landlock cannot express:
// - The program may connect to its own sockets, and to no others.
// - Semaphores and shared memory are files in /dev/shm, which all programs share. It may write and
//   remove the ones that it has made.
// - Landlock 1 refuses each move between two folders, which is how Triton fills its cache. The jail
//   makes such a move itself.
#pragma once

#include <seccomp.h>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tensorhound {

class Supervisor {
 public:
  Supervisor(std::vector<std::string> writable, bool allows_drivers)
      : writable_(std::move(writable)), allows_drivers_(allows_drivers) {}

  // Answers the one call that waits on the listener.
  void answer(int listener);
  // Call this once the program has ended.
  void remove_shared_memory() const;

 private:
  // The call's errno, which is 0 if the jail has made it. Without one, the kernel goes on with it.
  using Answer = std::optional<int>;

  Answer decide(const seccomp_notif& request);
  Answer opening(const std::filesystem::path& path, uint64_t flags);
  Answer removing(const std::filesystem::path& path);
  Answer moving(const std::filesystem::path& from, const std::filesystem::path& to,
                uint64_t flags) const;

  std::vector<std::string> writable_;
  bool allows_drivers_;
  std::set<std::filesystem::path> shared_memory_;
};

}  // namespace tensorhound
