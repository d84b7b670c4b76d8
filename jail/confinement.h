// Restrictions that a process puts on itself and on all that it starts. They need no privileges and
// no namespaces, so they also work in a default container. Each returns whether it is in force.
#pragma once

#include <string>
#include <vector>

namespace tensorhound {

// Landlock. Where the kernel is new enough, this also stops signals to processes outside.
// The first of the paths must exist.
bool forbid_writes_outside(const std::vector<std::string>& paths, bool allows_devices);
bool can_confine_signals();

// seccomp. Gives a descriptor on which each `connect` waits for an answer; where the kernel cannot
// offer that, it gives -1, and all are refused.
bool forbid_network(int& listener);

}  // namespace tensorhound
