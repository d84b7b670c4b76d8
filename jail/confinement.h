// Restrictions that a process puts on itself and on all that it starts. They need no privileges and
// no namespaces, so they also work in a default container. Each returns whether it is in force.
#pragma once

#include <string>
#include <vector>

namespace tensorhound {

inline constexpr const char* kSharedMemoryFolder = "/dev/shm";

// seccomp. Gives a descriptor on which the calls that supervisor.h lists wait for an answer. Where
// the kernel cannot offer that, it gives -1, and each `connect` is refused.
bool forbid_network(int& listener);

// Landlock. The first of the paths must exist. With `is_supervised`, only the jail removes shared
// memory.
bool forbid_writes_outside(const std::vector<std::string>& paths, bool allows_devices,
                           bool is_supervised);
// Whether that also stops signals to processes outside.
bool can_confine_signals();

}  // namespace tensorhound
