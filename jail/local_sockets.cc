#include "local_sockets.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "requests.h"

namespace tensorhound {
namespace {

namespace fs = std::filesystem;

struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

// An abstract name starts with a zero byte.
std::string name_in(const seccomp_notif& request) {
  sockaddr_un address{};
  const std::string bytes = bytes_at(request, request.data.args[1],
                                     std::min<size_t>(request.data.args[2], sizeof address));
  std::memcpy(&address, bytes.data(), bytes.size());
  if (bytes.size() <= 2 || address.sun_family != AF_UNIX) return "";
  const size_t room = bytes.size() - sizeof address.sun_family;
  return {address.sun_path, 1 + strnlen(&address.sun_path[1], room - 1)};
}

}  // namespace

void send_descriptor(int socket, int descriptor) {
  DescriptorMessage message;
  *CMSG_FIRSTHDR(&message.header) = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message.header)), &descriptor, sizeof descriptor);
  if (descriptor < 0) message.header.msg_controllen = 0;
  sendmsg(socket, &message.header, MSG_NOSIGNAL);
}

int receive_descriptor(int socket) {
  DescriptorMessage message;
  int descriptor = -1;
  if (recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) > 0 && message.header.msg_controllen > 0)
    std::memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message.header)), sizeof descriptor);
  return descriptor;
}

bool may_connect(const seccomp_notif& request, const std::vector<std::string>& paths,
                 bool allows_drivers) {
  const std::string name = name_in(request);
  const auto mentions = [&](const char* word) { return name.find(word) != std::string::npos; };
  const fs::path path = fs::path("/proc") / std::to_string(request.pid) / "cwd" / name;
  std::error_code ignored;
  const bool is_own =
      !name.empty() && name.front() != 0 && lies_under_any(fs::canonical(path, ignored), paths);
  return is_own || (allows_drivers && (mentions("nvidia") || mentions("cuda")));
}

}  // namespace tensorhound
