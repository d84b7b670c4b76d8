// jail MEMORY_BYTES PROGRAM [ARGUMENT...]
//
// Runs a program in a fresh scratch folder, confined (confinement.h), and makes sure that nothing
// it starts outlives the engine. The jail itself stays outside the confinement.
//
// Standard input is the lifeline, a socket whose other end only the engine holds. The jail writes
// four letters to it: 'F' if file writes are confined, 'N' if the network is, 'M' if the kernel
// enforces limits on memory, and 'S' if signals are confined; each is else '-'. When the program
// ends, or the lifeline closes because the engine is done or dead, the jail kills every descendant,
// removes the folder, and writes the program's wait status as an int.
//
// MEMORY_BYTES of 0 leaves limiting memory to the program. Three variables open more to it:
// TENSORHOUND_JAIL_WRITABLE has a path on each line, TENSORHOUND_JAIL_CACHE is the folder that
// keeps what it adds to its home (home.h), and TENSORHOUND_JAIL_DEVICES=1 stands for the GPUs.

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "confinement.h"
#include "home.h"
#include "local_sockets.h"
#include "supervisor.h"

namespace tensorhound {
namespace {

namespace fs = std::filesystem;

constexpr int kLifeline = STDIN_FILENO;
constexpr int kCannotStart = 127;

void limit(int resource, rlim_t most) {
  const rlimit bounds{most, most};
  setrlimit(resource, &bounds);
}

// An exporter writes all of a model's weights to one file, but no file may fill the disk.
rlim_t largest_file(const std::string& folder) {
  std::error_code error;
  const rlim_t room = fs::space(folder, error).available;
  return std::max(rlim_t{1} << 30, error ? 0 : room / 2);
}

// gVisor accepts the limit, and then ignores it.
bool can_limit_memory() {
  constexpr size_t kProbeBytes = size_t{1} << 20;
  rlimit usual{};
  getrlimit(RLIMIT_DATA, &usual);
  const rlimit tight{kProbeBytes / 2, usual.rlim_max};
  setrlimit(RLIMIT_DATA, &tight);
  void* probe =
      mmap(nullptr, kProbeBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  setrlimit(RLIMIT_DATA, &usual);
  if (probe != MAP_FAILED) munmap(probe, kProbeBytes);
  return probe == MAP_FAILED;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

struct Cell {
  std::vector<std::string> writable;  // the scratch folder first
  bool has_devices;
  PrivateHome home;
};

Cell prepare_cell(const std::string& scratch) {
  std::vector<std::string> opened;
  std::istringstream lines(variable("TENSORHOUND_JAIL_WRITABLE"));
  for (std::string line; std::getline(lines, line);) opened.push_back(line);
  const std::string cache = variable("TENSORHOUND_JAIL_CACHE");
  Cell cell{{scratch, cache},
            variable("TENSORHOUND_JAIL_DEVICES") == "1",
            PrivateHome(scratch + "/home", cache, opened)};
  cell.writable.insert(cell.writable.end(), opened.begin(), opened.end());
  std::error_code ignored;
  fs::create_directory(scratch + "/tmp", ignored);
  return cell;
}

[[noreturn]] void run_confined(const Cell& cell, rlim_t memory, char** command, int to_jail) {
  const std::string& scratch = cell.writable.front();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  limit(RLIMIT_CORE, 1);  // unlike 0, this also stops dumps that are piped to a program
  limit(RLIMIT_FSIZE, largest_file(scratch));
  if (memory != 0) limit(RLIMIT_DATA, memory);
  setenv("TMPDIR", (scratch + "/tmp").c_str(), 1);
  cell.home.enter();

  int listener = -1;
  const bool confines_network = forbid_network(listener);
  const bool confines_files = forbid_writes_outside(cell.writable, cell.has_devices, listener >= 0);
  const std::array<char, 4> in_force = {confines_files ? 'F' : '-', confines_network ? 'N' : '-',
                                        can_limit_memory() ? 'M' : '-',
                                        confines_files && can_confine_signals() ? 'S' : '-'};
  send_descriptor(to_jail, listener);
  send(kLifeline, in_force.data(), in_force.size(), MSG_NOSIGNAL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), kLifeline);
  if (chdir(scratch.c_str()) == 0) execv(command[0], command);
  std::perror(command[0]);
  _exit(kCannotStart);
}

// The program's wait status, or that of a kill if the lifeline closed first.
int wait_for_the_end(pid_t program, int signals, int listener, Supervisor& supervisor) {
  for (;;) {
    std::array<pollfd, 3> watched = {
        {{kLifeline, POLLIN, 0}, {signals, POLLIN, 0}, {listener, POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    if (watched[2].revents == POLLIN) {
      supervisor.answer(listener);
    } else if (watched[2].revents != 0) {
      listener = -1;  // all that had the filter have ended
    }
    if (watched[0].revents == 0 && watched[1].revents == 0) continue;
    signalfd_siginfo received{};
    if (watched[0].revents != 0 || read(signals, &received, sizeof received) < 0 ||
        received.ssi_signo != SIGCHLD) {
      return SIGKILL;
    }
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) return status;
    }
  }
}

pid_t parent_of(const fs::path& process) {
  std::ifstream status(process / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return std::stoi(line.substr(line.find(':') + 1));
  }
  return 0;
}

// As the subreaper, the jail inherits each orphan, so killing its own children until there are none
// reaches every descendant. A child's id cannot be reused before the jail has waited for it.
void kill_descendants() {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    std::error_code ignored;
    bool killed = false;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc", ignored)) {
      const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
      if (id > 0 && parent_of(entry.path()) == getpid()) killed = kill(id, SIGKILL) == 0 || killed;
    }
    if (killed) waitpid(-1, nullptr, 0);
  }
}

int run(rlim_t memory, char** command) {
  const char* temporary = std::getenv("TMPDIR");
  std::string scratch = fs::absolute(temporary != nullptr && *temporary != 0 ? temporary : "/tmp") /
                        "tensorhound-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) {
    std::perror(("cannot make a scratch folder (set TMPDIR) at " + scratch).c_str());
    return kCannotStart;
  }

  // Out of the engine's process group, so that a kill of that group leaves the jail to clean up.
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&handled, signal);
  sigprocmask(SIG_BLOCK, &handled, nullptr);
  const int signals = signalfd(-1, &handled, SFD_CLOEXEC);

  const Cell cell = prepare_cell(scratch);
  std::array ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  const pid_t program = fork();
  if (program == 0) run_confined(cell, memory, command, ends[1]);
  close(ends[1]);
  Supervisor supervisor(cell.writable, cell.has_devices);
  const int status =
      program < 0 ? SIGKILL
                  : wait_for_the_end(program, signals, receive_descriptor(ends[0]), supervisor);

  kill_descendants();
  supervisor.remove_shared_memory();
  cell.home.keep_new_entries();
  std::error_code ignored;
  fs::remove_all(scratch, ignored);
  send(kLifeline, &status, sizeof status, MSG_NOSIGNAL);
  return 0;
}

}  // namespace
}  // namespace tensorhound

int main(int count, char** arguments) {
  if (count < 3) {
    std::fputs("tensorhound starts this helper itself.\n", stderr);
    return 2;
  }
  return tensorhound::run(std::strtoull(arguments[1], nullptr, 10), arguments + 2);
}
