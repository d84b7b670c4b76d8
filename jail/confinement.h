// Restrictions that a process puts on itself and on all that it starts. They need no privileges and
// no namespaces, so they also work in a default container. Each returns whether it is in force.
#pragma once

namespace tensorhound {

// Landlock. Where the kernel is new enough, this also stops signals to processes outside.
bool forbid_writes_outside(const char* folder);

// seccomp.
bool forbid_network();

}  // namespace tensorhound
