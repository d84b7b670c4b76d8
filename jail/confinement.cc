#include "confinement.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>

namespace tensorhound {
namespace {

// The running kernel may be newer than the headers that this is built with.
constexpr uint64_t kAccessRefer = uint64_t{1} << 13;     // since Landlock 2
constexpr uint64_t kAccessTruncate = uint64_t{1} << 14;  // since Landlock 3
constexpr uint64_t kScopeSignals = uint64_t{1} << 1;     // since Landlock 6
struct RulesetAttributes {
  uint64_t handled_file_access = 0;
  uint64_t handled_network_access = 0;
  uint64_t scoped = 0;
};

int landlock_version() {
  return static_cast<int>(
      syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION));
}

bool allow(int ruleset, const char* path, uint64_t access) {
  const landlock_path_beneath_attr beneath{.allowed_access = access,
                                           .parent_fd = open(path, O_PATH | O_CLOEXEC)};
  return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &beneath, 0) == 0;
}

bool hand_over_file_calls(scmp_filter_ctx filter) {
  const int version = landlock_version();
  if (version < 1) return true;
  std::vector<int> calls = {SCMP_SYS(link), SCMP_SYS(linkat), SCMP_SYS(unlink), SCMP_SYS(unlinkat),
                            SCMP_SYS(truncate)};
  if (version == 1)
    calls.insert(calls.end(), {SCMP_SYS(rename), SCMP_SYS(renameat), SCMP_SYS(renameat2)});
  int errors = 0;
  for (const int call : calls) errors |= seccomp_rule_add(filter, SCMP_ACT_NOTIFY, call, 0);
  // Opening a file to read it, as imports do by the thousand, does not wait.
  for (const auto& [call, flags] :
       {std::pair(SCMP_SYS(open), 1U), std::pair(SCMP_SYS(openat), 2U)}) {
    for (const scmp_datum_t flag : std::array<scmp_datum_t, 3>{O_WRONLY, O_RDWR, O_CREAT}) {
      const scmp_arg_cmp is_set{
          .arg = flags, .op = SCMP_CMP_MASKED_EQ, .datum_a = flag, .datum_b = flag};
      errors |= seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, call, 1, &is_set);
    }
  }
  return errors == 0;
}

bool load_filter(uint32_t on_connect, int& listener) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (filter == nullptr) return false;
  // A local socket may be made, as libraries do for their own threads.
  const scmp_arg_cmp is_not_local{.arg = 0, .op = SCMP_CMP_NE, .datum_a = AF_UNIX, .datum_b = 0};
  const uint32_t refuse = SCMP_ACT_ERRNO(EACCES);
  const bool in_force =
      seccomp_rule_add_array(filter, refuse, SCMP_SYS(socket), 1, &is_not_local) == 0 &&
      seccomp_rule_add(filter, on_connect, SCMP_SYS(connect), 0) == 0 &&
      seccomp_rule_add(filter, refuse, SCMP_SYS(io_uring_setup), 0) == 0 &&
      (on_connect != SCMP_ACT_NOTIFY || hand_over_file_calls(filter)) && seccomp_load(filter) == 0;
  listener = in_force && on_connect == SCMP_ACT_NOTIFY ? seccomp_notify_fd(filter) : -1;
  seccomp_release(filter);
  return in_force;
}

}  // namespace

bool forbid_writes_outside(const std::vector<std::string>& paths, bool allows_devices,
                           bool is_supervised) {
  const int version = landlock_version();
  if (version < 1 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return false;

  const uint64_t write_file = LANDLOCK_ACCESS_FS_WRITE_FILE | (version >= 3 ? kAccessTruncate : 0);
  const uint64_t change_folder = LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                                 LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                                 LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                                 LANDLOCK_ACCESS_FS_MAKE_SYM | (version >= 2 ? kAccessRefer : 0);
  const uint64_t make_device = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;
  const RulesetAttributes attributes{
      .handled_file_access = write_file | change_folder | make_device,
      .scoped = can_confine_signals() ? kScopeSignals : 0};
  const auto ruleset =
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0));
  if (ruleset < 0) return false;
  allow(ruleset, "/dev/null", write_file);
  // POSIX semaphores and shared memory are files there.
  allow(ruleset, kSharedMemoryFolder,
        write_file | LANDLOCK_ACCESS_FS_MAKE_REG |
            (is_supervised ? 0 : LANDLOCK_ACCESS_FS_REMOVE_FILE));
  if (allows_devices) {
    // Drivers open their device files to write, and name their threads through /proc.
    glob_t found{};
    glob("{/dev/{nvidia*,dri,kfd,accel*,vfio,dxg,davinci*,devmm_svm,hisi_hdc},/proc}", GLOB_BRACE,
         nullptr, &found);
    for (size_t index = 0; index < found.gl_pathc; ++index)
      allow(ruleset, found.gl_pathv[index], write_file);
    globfree(&found);
  }
  for (const std::string& path : paths) {
    // A file takes only the rights that files have.
    if (!allow(ruleset, path.c_str(), write_file | change_folder))
      allow(ruleset, path.c_str(), write_file);
  }
  return allow(ruleset, paths.front().c_str(), write_file | change_folder) &&
         syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

bool can_confine_signals() { return landlock_version() >= 6; }

bool forbid_network(int& listener) {
  return load_filter(SCMP_ACT_NOTIFY, listener) || load_filter(SCMP_ACT_ERRNO(EACCES), listener);
}

}  // namespace tensorhound
