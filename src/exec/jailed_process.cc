#include "exec/jailed_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <span>
#include <system_error>

#include "support/deadline.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kKeptOutputBytes = 16384;
constexpr size_t kOutputBytesPerWait = size_t{1} << 20;
// Above the numbers that a child's descriptors are moved to, so that no move overwrites a source.
constexpr int kLowestDescriptor = 16;

// The program runs in the scratch folder, where relative paths would mean something else.
std::string absolute_search_path(std::string_view search_path) {
  std::vector<std::string> folders;
  for (const std::string& folder : split(search_path, ':')) {
    folders.push_back(std::filesystem::absolute(folder.empty() ? "." : folder).lexically_normal());
  }
  return fmt::format("{}", fmt::join(folders, ":"));
}

std::vector<std::string> environment_with(std::vector<std::string> settings) {
  const size_t overrides = settings.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string prefix(setting.substr(0, setting.find('=') + 1));
    if (std::ranges::any_of(std::span(settings).first(overrides), [&](const std::string& own) {
          return (own + "=").starts_with(prefix);
        })) {
      continue;
    }
    const bool is_path =
        (prefix == "PYTHONPATH=" || prefix == "LD_LIBRARY_PATH=") && setting != prefix;
    settings.push_back(is_path ? prefix + absolute_search_path(setting.substr(prefix.size()))
                               : std::string(setting));
  }
  std::erase_if(settings, [](const std::string& setting) { return !contains(setting, "="); });
  return settings;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// The child gets descriptors[i] as its number i.
pid_t spawn(std::vector<std::string> command, std::vector<std::string> environment,
            const std::vector<int>& descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int target = 0;
  for (const int source : descriptors) posix_spawn_file_actions_adddup2(&actions, source, target++);
  posix_spawn_file_actions_addclosefrom_np(&actions, target);
  pid_t child = 0;
  const int error = posix_spawn(&child, command.front().c_str(), &actions, nullptr,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw_system_limit("start " + command.front(), error);
  return child;
}

}  // namespace

Descriptor::Descriptor(int number)
    : number_(number < 0 ? number : fcntl(number, F_DUPFD_CLOEXEC, kLowestDescriptor)) {
  // EINVAL from fcntl means that the limit lies below the number asked for.
  const int error = number >= 0 && errno == EINVAL ? EMFILE : errno;
  if (number >= 0) close(number);
  if (number_ < 0) throw_system_limit("open a descriptor", error);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::pair<Descriptor, Descriptor> make_socket_pair() {
  std::array ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

JailedProcess::JailedProcess(const Options& options) {
  std::vector<std::string> command = {helper_path("jail"), std::to_string(options.memory_bytes)};
  command.insert(command.end(), options.command.begin(), options.command.end());
  {
    auto [lifeline, their_lifeline] = make_socket_pair();
    std::array pipe_ends = {-1, -1};
    if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) throw_system_limit("make a pipe", errno);
    lifeline_ = std::move(lifeline);
    output_ = Descriptor(pipe_ends[0]);
    const Descriptor their_output(pipe_ends[1]);
    fcntl(output_.number(), F_SETFL, O_NONBLOCK);
    std::vector<int> descriptors = {their_lifeline.number(), their_output.number(),
                                    their_output.number()};
    descriptors.insert(descriptors.end(), options.descriptors.begin(), options.descriptors.end());
    jail_ = spawn(command, environment_with(options.environment), descriptors);
  }
  std::array<char, 4> in_force{};
  if (TEMP_FAILURE_RETRY(read(lifeline_.number(), in_force.data(), in_force.size())) <= 0) {
    waitpid(jail_, nullptr, 0);
    read_output();
    throw UserError("cannot start a worker: " + printable(last_output_, 400));
  }
  confinement_ = {.files = in_force[0] == 'F',
                  .network = in_force[1] == 'N',
                  .memory = in_force[2] == 'M',
                  .signals = in_force[3] == 'S'};
}

JailedProcess::~JailedProcess() {
  shutdown(lifeline_.number(), SHUT_RDWR);
  // A library takes up to a second to die. The jail sees to that without us, as after a kill -9.
  TEMP_FAILURE_RETRY(waitpid(jail_, nullptr, Deadline::interrupted() ? WNOHANG : 0));
}

bool JailedProcess::read_output() {
  std::array<char, 1 << 16> block;  // NOLINT(*-member-init): read() fills it
  const ssize_t count = read(output_.number(), block.data(), block.size());
  if (count <= 0) return false;
  output_bytes_ += static_cast<size_t>(count);
  last_output_.append(block.data(), static_cast<size_t>(count));
  if (last_output_.size() > kKeptOutputBytes) {
    last_output_.erase(0, last_output_.size() - kKeptOutputBytes);
  }
  return true;
}

void JailedProcess::clear_output() {
  last_output_.clear();
  output_bytes_ = 0;
}

std::optional<int> JailedProcess::wait(std::initializer_list<int> descriptors, double seconds) {
  std::vector<pollfd> watched = {{output_.number(), POLLIN, 0}, {lifeline_.number(), POLLIN, 0}};
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  const Stopwatch clock;
  const size_t enough_output = output_bytes_ + kOutputBytesPerWait;
  while (!wait_status_ && output_bytes_ < enough_output) {
    const double left = std::max(0.0, seconds - clock.seconds());
    if (poll(watched.data(), watched.size(), static_cast<int>(std::ceil(left * 1000))) <= 0) break;
    // Output comes first, so that a process's last words are in before its death is seen.
    if ((watched[0].revents & POLLIN) != 0 && read_output()) continue;
    for (const pollfd& entry : std::span(watched).subspan(2)) {
      if ((entry.revents & POLLIN) != 0) return entry.fd;
    }
    if (watched[1].revents != 0) {
      int status = SIGKILL;
      recv(lifeline_.number(), &status, sizeof status, MSG_DONTWAIT);
      wait_status_ = status;
    }
  }
  return std::nullopt;
}

}  // namespace tensorhound
