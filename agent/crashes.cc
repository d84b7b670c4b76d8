// Records where the process is when a fatal signal arrives.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <tuple>

#include "agent.h"
#include "crash_record.h"

namespace tensorhound {
namespace {

// The engine sends SIGXCPU to ask where a call hangs.
constexpr std::array kFatalSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU};

// This handler and the kernel's trampoline lie above the frame that failed.
constexpr int kOwnFrames = 2;

CrashRecord* record = nullptr;
const int* callers_error_number = nullptr;
std::atomic_flag is_recording;
std::array<char, size_t{256} << 10> signal_stack;  // lets the handler outlive a stack overflow

void add_frame(const char* address) {
  Dl_info symbol;
  link_map* object = nullptr;
  if (dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return;
  CrashRecord::Frame& frame = record->frames[record->frame_count];
  frame.offset = reinterpret_cast<uintptr_t>(address) - object->l_addr;
  std::strncpy(frame.object.data(), symbol.dli_fname, frame.object.size() - 1);
  ++record->frame_count;
}

void on_signal(int signal, siginfo_t* cause, void* context) {
  const int error_number = errno;
  if (signal == SIGTRAP && cause->si_code > 0 && pass_breakpoint(context)) {
    errno = error_number;
    return;
  }
  if (record != nullptr && !is_recording.test_and_set()) {
    // A library may allocate in the caller's thread, and then compute in one of its own.
    record->error_number = *callers_error_number == ENOMEM ? ENOMEM : error_number;
    record->signal = signal;
    std::array<void*, std::tuple_size_v<decltype(record->frames)> + kOwnFrames> addresses{};
    const int count = backtrace(addresses.data(), addresses.size());
    for (int index = kOwnFrames; index < count; ++index) {
      // A return address lies just past its call, which may be past its function's end.
      add_frame(static_cast<const char*>(addresses[index]) - (index > kOwnFrames ? 1 : 0));
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void watch(int signal) {
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  // A library may swap in a signal stack of its own and later free it, as OpenVINO's CPU plugin
  // does. That must not make a crash of the next breakpoint.
  action.sa_flags = SA_SIGINFO | (signal == SIGTRAP ? 0 : SA_ONSTACK);
  // Another handler might run covered code while this one holds the lock on breakpoints.
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void watch_traps() { watch(SIGTRAP); }

}  // namespace tensorhound

void tensorhound_watch_signals(void* record) {
  using namespace tensorhound;
  callers_error_number = &errno;
  tensorhound::record = static_cast<CrashRecord*>(record);
  reset_after_fork();

  // The first backtrace loads the unwinder, which a signal handler could not do safely.
  void* ignored = nullptr;
  backtrace(&ignored, 1);

  const stack_t stack{.ss_sp = signal_stack.data(), .ss_flags = 0, .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  for (const int signal : kFatalSignals) watch(signal);
}
