#pragma once

#include <functional>

namespace tensorhound {

// Runs the work in so many threads, of which the first is this one. The first failure stops all of
// them, and is thrown once they have ended.
void run_jobs(size_t count, const std::function<void(size_t job)>& work);

}  // namespace tensorhound
