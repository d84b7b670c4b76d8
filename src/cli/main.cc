#include <malloc.h>
#include <csignal>
#include <iostream>
#include <system_error>

#include "cli/commands.h"
#include "cli/output.h"
#include "support/error.h"

namespace tensorhound {
namespace {

constexpr int kInterruptedStatus = 128 + SIGINT;

// The first signal ends the run with its summary; a second one ends it at once.
void stop_on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { Deadline::interrupt(); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

ExitStatus run_and_flush(int count, char** arguments) try {
  const ExitStatus status = run_command_line(count, arguments);
  flush_output();
  return status;
} catch (const std::system_error&) {
  flush_output();  // a failed print shows as this, and is no bug of ours
  throw;
}

int run(int count, char** arguments) {
  stop_on_signals();
  // Or the memory of each large result would go back to the kernel, and be faulted in anew.
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  std::signal(SIGXFSZ, SIG_IGN);  // a quota then shows as a failed write, which has its message
  try {
    return static_cast<int>(run_and_flush(count, arguments));
  } catch (const Interrupted&) {
    std::cerr << "tensorhound: interrupted\n";
    return kInterruptedStatus;
  } catch (const UserError& error) {
    std::cerr << "tensorhound: " << error.what() << "\n";
    return static_cast<int>(ExitStatus::kUsage);
  } catch (const std::exception& error) {
    std::cerr << "tensorhound failed: " << error.what()
              << "\nThis is a bug in tensorhound; please report it. What it had found is in the "
                 "workspace.\n";
    return static_cast<int>(ExitStatus::kInternal);
  }
}

}  // namespace
}  // namespace tensorhound

int main(int count, char** arguments) { return tensorhound::run(count, arguments); }
