#include "supervisor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "confinement.h"
#include "local_sockets.h"
#include "requests.h"

// After seccomp.h, which leaves out the flag that lets a call go on.
#include <linux/seccomp.h>

namespace tensorhound {

namespace fs = std::filesystem;

void Supervisor::answer(int listener) {
  seccomp_notif* request = nullptr;
  seccomp_notif_resp* response = nullptr;
  if (seccomp_notify_alloc(&request, &response) != 0) return;
  if (seccomp_notify_receive(listener, request) == 0) {
    const Answer error = decide(*request);
    response->id = request->id;
    response->error = -error.value_or(0);
    response->flags = error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    // Before Linux 5.5 a call cannot go on, and one without an answer would wait for ever.
    if (seccomp_notify_respond(listener, response) != 0 && !error) {
      response->error = -EACCES;
      response->flags = 0;
      seccomp_notify_respond(listener, response);
    }
  }
  seccomp_notify_free(request, response);
}

Supervisor::Answer Supervisor::decide(const seccomp_notif& request) {
  const auto& arguments = request.data.args;
  const auto path = [&](size_t index) { return path_at(request, AT_FDCWD, arguments[index]); };
  const auto path_in_folder = [&](size_t index) {
    return path_at(request, static_cast<int>(arguments[index]), arguments[index + 1]);
  };
  switch (request.data.nr) {
    case SCMP_SYS(connect):
      return may_connect(request, writable_, allows_drivers_) ? Answer() : EACCES;
    case SCMP_SYS(open): return opening(path(0), arguments[1]);
    case SCMP_SYS(openat): return opening(path_in_folder(0), arguments[2]);
    case SCMP_SYS(truncate): return opening(path(0), O_WRONLY);
    case SCMP_SYS(link): return opening(path(1), O_CREAT | O_EXCL);
    case SCMP_SYS(linkat): return opening(path_in_folder(2), O_CREAT | O_EXCL);
    case SCMP_SYS(unlink): return removing(path(0));
    case SCMP_SYS(unlinkat): return removing(path_in_folder(0));
    case SCMP_SYS(rename): return moving(path(0), path(1), 0);
    case SCMP_SYS(renameat): return moving(path_in_folder(0), path_in_folder(2), 0);
    case SCMP_SYS(renameat2): return moving(path_in_folder(0), path_in_folder(2), arguments[4]);
    default: return EACCES;
  }
}

Supervisor::Answer Supervisor::opening(const fs::path& path, uint64_t flags) {
  if (!lies_under_any(path.parent_path(), {kSharedMemoryFolder}) || shared_memory_.contains(path) ||
      lies_under_any(path, writable_))
    return {};
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(path, ignored))) {
    if ((flags & O_CREAT) != 0) shared_memory_.insert(path);
    return {};
  }
  // With O_EXCL it fails by itself. A driver may share memory with its daemon.
  return (flags & O_EXCL) != 0 || allows_drivers_ ? Answer() : EACCES;
}

Supervisor::Answer Supervisor::removing(const fs::path& path) {
  if (shared_memory_.erase(path) == 0) return {};
  return unlink(path.c_str()) == 0 ? 0 : errno;
}

Supervisor::Answer Supervisor::moving(const fs::path& from, const fs::path& to,
                                      uint64_t flags) const {
  if (from.parent_path() == to.parent_path() || !lies_under_any(from.parent_path(), writable_) ||
      !lies_under_any(to.parent_path(), writable_))
    return {};
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), static_cast<unsigned>(flags)) == 0
             ? 0
             : errno;
}

void Supervisor::remove_shared_memory() const {
  for (const fs::path& path : shared_memory_) unlink(path.c_str());
}

}  // namespace tensorhound
