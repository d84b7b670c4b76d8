#include "campaign/cluster/ray_driver.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <csignal>
#include <nlohmann/json.hpp>
#include <vector>

#include "support/deadline.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kSecondsToConnect = 60;
constexpr int kDriversEnd = 3;

}  // namespace

RayDriver::RayDriver(const std::filesystem::path& python, const std::string& address,
                     const std::string& accelerator)
    : address_(address) {
  std::array ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_ = Descriptor(ends[0]);
  {
    const Descriptor theirs(ends[1]);
    const std::filesystem::path script = helper_path("ray_driver.py");
    process_ = fork();
    if (process_ < 0) throw_system_limit("start the Ray driver", errno);
    if (process_ == 0) {
      // Ray ends the tasks of a driver that is gone.
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      setsid();
      dup2(theirs.number(), kDriversEnd);
      dup2(STDERR_FILENO, STDOUT_FILENO);
      execl(python.c_str(), python.c_str(), script.c_str(), address.c_str(), accelerator.c_str(),
            nullptr);
      _exit(1);
    }
  }
  try {
    count_cores();
  } catch (...) {
    stop();
    throw;
  }
}

void RayDriver::count_cores() {
  nlohmann::json reply = next_reply(kSecondsToConnect);
  if (reply.contains("waits_for")) {
    fmt::print(stderr,
               "no node has any {} yet; waiting up to ten minutes for the cluster to add one\n",
               reply.value("waits_for", ""));
    reply = next_reply();
  }
  cores_ = std::max(1, reply.value("cores", 0));
}

void RayDriver::stop() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

void RayDriver::submit(const nlohmann::json& tasks) {
  const std::string line = json_text(tasks) + "\n";
  send(socket_.number(), line.data(), line.size(), MSG_NOSIGNAL);
}

nlohmann::json RayDriver::next_reply(double seconds) {
  const auto refusal = [&](const std::string& cause) {
    return UserError(
        fmt::format("--ray: cannot use the cluster at {} ({}). Check it with `ray status`, and "
                    "that the active Python has Ray: pip install 'tensorhound[ray]'.",
                    printable(address_, 100), printable(cause, 300)));
  };
  const Deadline deadline(seconds);
  std::vector<char> block(size_t{1} << 16);
  for (pollfd watched{socket_.number(), POLLIN, 0}; !contains(unread_, "\n");) {
    if (Deadline::interrupted()) throw Interrupted();
    if (deadline.passed()) throw refusal("it does not answer");
    if (poll(&watched, 1, 100) <= 0) continue;
    const ssize_t count = read(socket_.number(), block.data(), block.size());
    if (count <= 0) throw refusal("the driver ended");
    unread_.append(block.data(), static_cast<size_t>(count));
  }
  const size_t end = unread_.find('\n');
  nlohmann::json reply = nlohmann::json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  if (reply.contains("error")) throw refusal(reply["error"]);
  return reply;
}

}  // namespace tensorhound
