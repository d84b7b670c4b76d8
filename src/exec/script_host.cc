#include "exec/script_host.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"

namespace tensorhound {
namespace {

constexpr size_t kOutputBytesPerScript = size_t{4} << 20;
constexpr double kSecondsBetweenLooks = 0.05;

void overwrite(const Descriptor& file, std::string_view text) {
  if (ftruncate(file.number(), 0) != 0) throw_system_limit("pass a script", errno);
  // A short write sets no errno. The one after it does.
  for (size_t done = 0; done < text.size();) {
    const ssize_t count =
        pwrite(file.number(), &text[done], text.size() - done, static_cast<off_t>(done));
    if (count < 0) throw_system_limit("pass a script", errno);
    done += static_cast<size_t>(count);
  }
}

}  // namespace

Outcome from_wait_status(int status, const std::string& output) {
  const bool signalled = WIFSIGNALED(status);
  return {.status = signalled ? Status::kSignalled : Status::kExited,
          .message = output,
          .code = signalled ? WTERMSIG(status) : WEXITSTATUS(status)};
}

ScriptHost::ScriptHost(JailedProcess::Options interpreter, std::string imports)
    : interpreter_(std::move(interpreter)),
      imports_(std::move(imports)),
      script_(memfd_create("script", MFD_CLOEXEC)) {}

void ScriptHost::start() {
  auto [ours, theirs] = make_socket_pair();
  control_ = std::move(ours);
  JailedProcess::Options options = interpreter_;
  options.descriptors = {script_.number(), theirs.number()};
  if (imports_.empty()) {
    options.command.emplace_back("/proc/self/fd/3");
  } else {
    options.command.insert(options.command.end(), {helper_path("worker/script_host.py"), imports_});
  }
  process_ = std::make_unique<JailedProcess>(options);
}

Outcome ScriptHost::run(const std::string& source, const Deadline& deadline) {
  overwrite(script_, source);
  if (!process_) start();
  // Only an interpreter that is seen to wait for the next script is kept.
  std::unique_ptr<JailedProcess> process = std::move(process_);
  process->clear_output();
  const int control = imports_.empty() ? -1 : control_.number();
  send(control, "!", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  while (!deadline.passed() && process->output_bytes() <= kOutputBytesPerScript) {
    int status = 0;
    const bool has_answered = process->wait({control}, kSecondsBetweenLooks) &&
                              recv(control, &status, sizeof status, MSG_DONTWAIT) == sizeof status;
    if (!has_answered) process->wait({}, 0);
    if (!has_answered && !process->wait_status()) continue;
    status = process->wait_status().value_or(status);
    const std::string output = process->last_output();
    if (has_answered) process_ = std::move(process);
    return status == 0 ? Outcome{.message = output} : from_wait_status(status, output);
  }
  return {.status = deadline.passed() ? Status::kNotRun : Status::kFlooded,
          .message = process->last_output()};
}

}  // namespace tensorhound
