#include "campaign/jobs.h"

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "support/deadline.h"
#include "support/error.h"

namespace tensorhound {

void run_jobs(size_t count, const std::function<void(size_t job)>& work) {
  std::once_flag first_failure;
  std::exception_ptr failure;
  const auto guarded = [&](size_t job) {
    try {
      work(job);
    } catch (const Interrupted&) {
      return;
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
      Deadline::interrupt();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (size_t job = 1; job < count; ++job) threads.emplace_back(guarded, job);
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tensorhound
