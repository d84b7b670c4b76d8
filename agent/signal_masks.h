// The kernel kills a thread that meets a breakpoint while it blocks SIGTRAP, and thread pools and
// allocators like to block every signal.
#pragma once

#include <link.h>

namespace tensorhound {

// From now on, the object's calls that block signals leave SIGTRAP out.
void keep_traps_unblocked(const dl_phdr_info& loaded);

}  // namespace tensorhound
