// The native part of the worker, loaded with ctypes. It has a C interface and uses neither
// Python's ABI nor libstdc++, so one build serves every interpreter.

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "crash_record.h"

namespace tensorhound {
namespace {

// The engine sends SIGXCPU to ask where a call hangs.
constexpr std::array kFatalSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU};

// This handler and the kernel's trampoline lie above the frame that failed.
constexpr int kOwnFrames = 2;

CrashRecord* record = nullptr;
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

void record_and_die(int signal) {
  if (!is_recording.test_and_set()) {
    record->error_number = errno;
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

}  // namespace
}  // namespace tensorhound

// Records the native stack in `shared` when a fatal signal arrives, then dies of that signal.
extern "C" __attribute__((visibility("default"))) void tensorhound_watch_signals(void* shared) {
  using namespace tensorhound;
  record = static_cast<CrashRecord*>(shared);

  // The first backtrace loads the unwinder, which a signal handler could not do safely.
  void* ignored = nullptr;
  backtrace(&ignored, 1);

  const stack_t stack{.ss_sp = signal_stack.data(), .ss_flags = 0, .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = record_and_die;
  action.sa_flags = SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  for (const int signal : kFatalSignals) sigaction(signal, &action, nullptr);
}
