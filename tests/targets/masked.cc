// Runs new code while it blocks every signal, as thread pools and allocators do.

#include <sys/mman.h>

#include <csignal>

namespace masked {

int inside(int code) { return code + 1; }

}  // namespace masked

extern "C" int masked_call(int code) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const int result = masked::inside(code);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return result;
}

// Leaves the thread with a signal stack that is gone.
extern "C" int unstacked_call(int code) {
  constexpr size_t kSize = size_t{1} << 16;
  const stack_t stack{mmap(nullptr, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0,
                      kSize};
  sigaltstack(&stack, nullptr);
  return masked::inside(code);
}
