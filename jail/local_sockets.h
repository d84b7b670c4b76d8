// Lets the confined program connect to its own local sockets, as multiprocessing does, and to no
// server of the machine. seccomp cannot read an address, so it hands each `connect` to the jail.
#pragma once

#include <seccomp.h>

#include <string>
#include <vector>

namespace tensorhound {

// Over a local socket. A number below 0 is sent as none, and none is received as -1.
void send_descriptor(int socket, int descriptor);
int receive_descriptor(int socket);

// Whether a waiting `connect` passes: if its socket lies under one of the paths or, with
// `allows_drivers`, if it is named after a GPU's driver.
bool may_connect(const seccomp_notif& request, const std::vector<std::string>& paths,
                 bool allows_drivers);

}  // namespace tensorhound
