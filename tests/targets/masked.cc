// Runs new code while it blocks every signal, as thread pools and allocators do.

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
