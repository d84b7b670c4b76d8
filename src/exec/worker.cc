#include "exec/worker.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include "exec/model_file.h"
#include "exec/outcome_kind.h"

#include <fmt/ranges.h>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/process.h"
#include "support/search_path.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr double kImportSeconds = 300;
constexpr double kQuestionSeconds = 60;
constexpr double kLazyImportSeconds = 10;
constexpr double kStopSeconds = 5;
constexpr double kPollSeconds = 0.05;
constexpr size_t kOutputBytesPerCall = size_t{4} << 20;
// Bounds what leaks in the library can add up to.
constexpr size_t kCallsPerChild = 500'000;
// A script also pays for the import, and for a thread stack a core.
constexpr uint64_t kScriptImportBytes = uint64_t{8} << 30;

// Drivers map the device's memory into the process.
constexpr uint64_t kDeviceBytes = uint64_t{1} << 40;
constexpr uint64_t kShadowBytes = uint64_t{1} << 45;
// With which a child ends itself after a call that has left its device unusable.
constexpr int kRetiredStatus = 75;

std::vector<std::string> device_settings(bool uses_devices) {
  // Or TensorFlow and JAX would take a GPU by themselves, and fail to open it.
  if (!uses_devices) return {"CUDA_VISIBLE_DEVICES=", "JAX_PLATFORMS=cpu"};
  // Or the first worker would take nearly all of the device's memory.
  return {"TENSORHOUND_JAIL_DEVICES=1", "XLA_PYTHON_CLIENT_PREALLOCATE=false",
          "TF_FORCE_GPU_ALLOW_GROWTH=true"};
}

// Images for CI set these, and so does a process that has imported PyTorch's compiler. A worker
// could not write there, and without them the caches lie in its own folders.
std::vector<std::string> cache_variables_to_unset(const std::vector<std::string>& writable) {
  // Inductor's cache is always the worker's own, since the worker must be free to empty it.
  std::vector<std::string> names = {"TORCHINDUCTOR_CACHE_DIR"};
  for (const char* name :
       {"TRITON_CACHE_DIR", "TRITON_HOME", "TORCH_EXTENSIONS_DIR", "PYTORCH_KERNEL_CACHE_PATH",
        "CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "NUMBA_CACHE_DIR", "JAX_COMPILATION_CACHE_DIR",
        "MIOPEN_USER_DB_PATH", "MIOPEN_CUSTOM_CACHE_DIR", "CCACHE_DIR"}) {
    const char* value = std::getenv(name);
    std::error_code ignored;
    const auto cache = std::filesystem::weakly_canonical(value != nullptr ? value : "", ignored);
    const bool is_opened = std::ranges::any_of(writable, [&](const std::filesystem::path& folder) {
      return std::ranges::mismatch(folder, cache).in1 == folder.end();
    });
    if (!is_opened) names.emplace_back(name);
  }
  return names;
}

// Scripts of format 1 have only the first of these.
bool needs_a_device(const std::string& script) {
  return contains(script, "def on_device(") || contains(script, "def on_added_device(") ||
         contains(script, kDeviceComment);
}

std::vector<std::string> environment_with(const WorkerOptions& options, bool uses_devices,
                                          std::vector<std::string> settings) {
  const char* sanitizer_options = std::getenv("ASAN_OPTIONS");
  settings.insert(
      settings.end(),
      {"PYTHONDONTWRITEBYTECODE=1", "LIBC_FATAL_STDERR_=1",
       "TENSORHOUND_JAIL_CACHE=" + options.cache.string(),
       fmt::format("TENSORHOUND_JAIL_WRITABLE={}", fmt::join(options.writable, "\n")),
       // Reports must fit the output that is kept, and signals must stay signals.
       fmt::format("ASAN_OPTIONS={}:detect_leaks=0:print_legend=0:malloc_context_size=2:"
                   "allocator_may_return_null=1:handle_segv=0:handle_sigfpe=0:handle_sigbus=0",
                   sanitizer_options != nullptr ? sanitizer_options : "")});
  std::ranges::move(device_settings(uses_devices), std::back_inserter(settings));
  std::ranges::move(cache_variables_to_unset(options.writable), std::back_inserter(settings));
  std::ranges::move(settings_for_downloads(), std::back_inserter(settings));
  const std::vector<std::string> roots(options.roots.begin(), options.roots.end());
  settings.push_back(fmt::format("{}={}", kRootsVariable, fmt::join(roots, "\n")));
  settings.insert(settings.end(), options.environment.begin(), options.environment.end());
  return settings;
}

std::vector<std::string> worker_settings() {
  std::vector<std::string> settings = {"PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1"};
  for (const char* variable : kThreadCountVariables)
    settings.push_back(fmt::format("{}=1", variable));
  return settings;
}

bool is_program(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::optional<std::filesystem::path> find_on_path(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  for (const std::string& folder : split(search_path != nullptr ? search_path : "", ':')) {
    if (is_program(std::filesystem::path(folder) / name))
      return std::filesystem::path(folder) / name;
  }
  return std::nullopt;
}

}  // namespace

std::filesystem::path find_interpreter(const std::string& flag, std::string_view flag_name) {
  std::optional<std::filesystem::path> found;
  if (flag.empty()) {
    found = find_on_path("python3");
    if (!found) found = find_on_path("python");
  } else if (contains(flag, "/")) {
    if (is_program(flag)) found = flag;
  } else {
    found = find_on_path(flag);
  }
  // Links are left alone: a virtual environment's interpreter is one.
  if (found) return std::filesystem::absolute(*found);
  throw UserError(fmt::format(
      "there is no Python interpreter {}. Pass {} with the one that holds the library, such "
      "as .venv/bin/python.",
      flag.empty() ? "on PATH" : "at " + flag, flag_name));
}

WorkerOptions Install::in_place_of(WorkerOptions own) const {
  own.python = python;
  if (!folders.empty()) own.environment.push_back(python_path_with(folders));
  return own;
}

struct Worker::Parent {
  std::pair<Descriptor, Descriptor> control = make_socket_pair();
  std::pair<Descriptor, Descriptor> doorbell = make_socket_pair();
  JailedProcess process;
  std::string coverage_problem;

  Parent(const WorkerOptions& options, int memory)
      : process(
            {.command = {options.python, helper_path("worker/__main__.py")},
             .environment = environment_with(options, !options.device.empty(), worker_settings()),
             .descriptors = {control.second.number(), doorbell.second.number(), memory}}) {}

  void tell(const json& message) const {
    const std::string text = json_text(message);
    send(control.first.number(), text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }

  // Not an object if nothing came in time.
  json hear(double seconds) {
    const Stopwatch clock;
    while (!process.wait({control.first.number()}, kPollSeconds)) {
      if (process.wait_status() || clock.seconds() > seconds || Deadline::interrupted()) return {};
    }
    std::array<char, 8192> packet{};
    recv(control.first.number(), packet.data(), packet.size() - 1, MSG_DONTWAIT);
    return json::parse(packet.data(), nullptr, false);
  }

  void drain_doorbell() const {
    char ring = 0;
    while (recv(doorbell.first.number(), &ring, 1, MSG_DONTWAIT) > 0) {
    }
  }
};

Worker::Worker(WorkerOptions options) : options_(std::move(options)) {}
Worker::~Worker() = default;

Worker::Parent& Worker::parent() {
  if (parent_) return *parent_;
  auto started = std::make_unique<Parent>(options_, memory_.descriptor());
  std::vector<std::string> folders = options_.folders;
  folders.push_back(std::filesystem::current_path());
  started->tell(
      {{"offsets", SharedMemory::offsets()},
       {"agent", helper_path("agent.so")},
       {"folders", folders},
       {"imports", options_.imports},
       {"targets", options_.targets},
       {"memory_bytes", options_.memory_bytes + (options_.device.empty() ? 0 : kDeviceBytes)},
       {"device", options_.device},
       {"has_inputs_on_device", options_.has_inputs_on_device},
       {"watch_side_effects", options_.watch_side_effects},
       {"purpose", options_.purpose},
       {"preloads", options_.preloads},
       {"follows_lines", options_.follows_lines},
       {"covers", options_.covering != Covering::kOff}});
  const json answer = started->hear(kImportSeconds);
  if (Deadline::interrupted()) throw Interrupted();
  if (answer.contains("cannot_import")) {
    const std::string error = printable(answer.value("error", ""), 300);
    throw UserError(fmt::format("{} cannot import {} ({}). {}", options_.python.string(),
                                answer.value("cannot_import", ""), error, advice_on_import(error)));
  }
  if (!answer.contains("ready")) {
    const std::string& output = started->process.last_output();
    throw UserError(fmt::format(
        "{} did not get as far as importing the library. Check that it is Python 3.8 or later and "
        "that the import works there. Its last output: {}",
        options_.python.string(), output.empty() ? "none" : last_line(output)));
  }
  started->coverage_problem = printable(answer.value("coverage_problem", ""), 200);
  has_sanitizer_ = answer.value("asan", false);
  parent_ = std::move(started);
  return *parent_;
}

std::unique_ptr<Executor> make_worker(WorkerOptions options) {
  return std::make_unique<Worker>(std::move(options));
}

WorkerStatus Worker::status() {
  return {parent().process.confinement(), parent().coverage_problem, memory_.has_lost_coverage()};
}

std::vector<Place> Worker::read_coverage() {
  Outcome all;
  memory_.read_coverage({&all, 1});
  return all.reached;
}

Outcome Worker::await_end() {
  const json answer = parent_->hear(kStopSeconds);
  const bool parent_lives = answer.contains("ended") && answer["ended"].is_number_integer();
  Outcome outcome = from_wait_status(parent_lives ? answer["ended"].get<int>() : SIGKILL,
                                     parent_->process.last_output());
  has_child_ = false;
  parent_->drain_doorbell();
  if (!parent_lives) parent_.reset();
  memory_.read_crash(outcome);
  return outcome;
}

Outcome Worker::stop_child(Status reason) {
  parent_->tell({{"stop", true}, {"wants_stack", reason == Status::kTimedOut}});
  Outcome outcome = await_end();
  outcome.status = reason;
  outcome.code = 0;
  return outcome;
}

void Worker::forget_state() {
  if (has_child_) stop_child(Status::kNotRun);
}

std::optional<Outcome> Worker::serve_request(const RunLimits& limits) {
  JailedProcess& process = parent().process;
  if (!has_child_) {
    // The parent takes out the breakpoints that are in the log.
    // Each child logs its lines of Python anew, so a long run would fill the log.
    if (options_.covering == Covering::kOncePerChild || memory_.is_coverage_log_half_full())
      memory_.clear_coverage();
    parent_->tell({{"fork", true}});
    has_child_ = true;
    calls_by_child_ = 0;
  }
  const int doorbell = parent_->doorbell.first.number();
  process.clear_output();
  send(doorbell, "!", 1, MSG_NOSIGNAL | MSG_DONTWAIT);

  std::pair<int64_t, int64_t> progress = {-1, memory_.heartbeat()};
  bool is_importing = false;
  Stopwatch since_progress;
  Stopwatch since_call;
  long_calls_.clear();
  const auto note_time = [&](int64_t call, const Stopwatch& clock) {
    if (call >= 0 && clock.seconds() > 2 * kPollSeconds)
      long_calls_[static_cast<size_t>(call)] = clock.seconds();
  };
  size_t output_at_progress = 0;
  for (;;) {
    const auto ready = process.wait({doorbell, parent_->control.first.number()}, kPollSeconds);
    if (ready == doorbell) {
      parent_->drain_doorbell();
      note_time(progress.first, since_call);
      return std::nullopt;
    }
    if (ready || process.wait_status()) return await_end();
    if (const std::pair now = {memory_.current_call(), memory_.heartbeat()}; now != progress) {
      is_importing = now.second != progress.second;
      if (now.first != progress.first) note_time(progress.first, std::exchange(since_call, {}));
      progress = now;
      since_progress = {};
      output_at_progress = process.output_bytes();
    }
    // A child that is stopped in a lazy import would be stopped there again, and again.
    const double patience = progress.first < 0
                                ? std::max(kQuestionSeconds, limits.seconds_per_call)
                                : limits.seconds_per_call + (is_importing ? kLazyImportSeconds : 0);
    if (process.output_bytes() - output_at_progress > kOutputBytesPerCall) {
      return stop_child(Status::kFlooded);
    }
    if (since_progress.seconds() > patience) return stop_child(Status::kTimedOut);
    if (limits.deadline.passed()) return stop_child(Status::kNotRun);
  }
}

std::optional<Outcome> Worker::serve_calls(size_t count, const RunLimits& limits,
                                           std::vector<Outcome>& outcomes) {
  const size_t first = outcomes.size();
  std::optional<Outcome> death = serve_request(limits);
  calls_by_child_ += count;
  // A child that lives has made at least one, and stops early only for lack of room.
  const int64_t current = std::max<int64_t>(memory_.current_call(), death ? -1 : 1);
  const auto finished =
      static_cast<size_t>(std::clamp<int64_t>(current, 0, static_cast<int64_t>(count)));
  const bool has_retired = death && death->status == Status::kExited &&
                           death->code == kRetiredStatus && !options_.device.empty();
  const bool died_in_a_call =
      death && !has_retired && death->status != Status::kNotRun && current >= 0 && finished < count;
  outcomes.resize(first + finished + (died_in_a_call ? 1 : 0));
  memory_.read_outcomes(std::span(outcomes).subspan(first));
  memory_.read_coverage(std::span(outcomes).subspan(first));
  for (const auto& [call, seconds] : long_calls_) {
    if (call < finished) outcomes[first + call].long_seconds = seconds;
  }
  if (!died_in_a_call) return death;
  death->reached = std::move(outcomes.back().reached);
  death->was_lazy = outcomes.back().was_lazy;
  outcomes.back() = *death;
  return std::nullopt;
}

std::vector<Outcome> Worker::run(std::span<const Call> calls, const RunLimits& limits) {
  std::vector<Outcome> outcomes;
  int deaths_between_calls = 0;
  while (outcomes.size() < calls.size() && !limits.deadline.passed()) {
    if (calls_by_child_ > kCallsPerChild) forget_state();
    const size_t first = outcomes.size();
    const size_t count = memory_.write_calls(calls.subspan(first), limits.is_dry_run);
    if (count == 0) {
      outcomes.push_back({.status = Status::kUnbuildable, .message = "the tensors are too large"});
      continue;
    }
    const std::optional<Outcome> death = serve_calls(count, limits, outcomes);
    if (outcomes.size() > first) {
      if (limits.stop_at_death && ended_the_process(outcomes.back())) break;
    } else if (death && ++deaths_between_calls == 3) {
      throw Untestable("the worker dies before it can make a call: " + last_line(death->message));
    }
  }
  return outcomes;
}

std::vector<Outcome> Worker::observe_all(std::span<const Observation> observations,
                                         const ApiDescription& api, const RunLimits& limits) {
  std::vector<Outcome> outcomes;
  while (!observations.empty()) {
    if (calls_by_child_ > kCallsPerChild) forget_state();
    const size_t written =
        limits.deadline.passed() ? 0 : memory_.write_observations(observations, api);
    size_t count = 0;
    for (const Observation& each : observations.first(written)) count += each.modes.size();
    size_t end = outcomes.size();
    if (count > 0) serve_calls(count, limits, outcomes);
    // The one that met a death, or did not fit, is not taken up again.
    do {
      end += observations.front().modes.size();
      observations = observations.subspan(1);
    } while (end < outcomes.size());
    outcomes.resize(end, {.status = Status::kNotRun});
  }
  return outcomes;
}

json Worker::ask(const json& question) {
  memory_.write_request(json_text(question));
  const std::optional<Outcome> death = serve_request({});
  if (Deadline::interrupted()) throw Interrupted();
  json reply = json::parse(memory_.reply(), nullptr, false);
  if (death || !reply.is_object()) return {{"error", "the interpreter died while it looked"}};
  return reply;
}

std::vector<json> Worker::gather(const json& question, const Deadline& deadline) {
  memory_.write_request(json_text(question));
  serve_request({deadline, std::isfinite(deadline.seconds_left()) ? deadline.seconds_left() : 0});
  std::vector<json> replies;
  for (const std::string& line : split(memory_.reply(), '\n')) {
    if (json reply = json::parse(line, nullptr, false); reply.is_object())
      replies.push_back(std::move(reply));
  }
  forget_state();
  return replies;
}

std::pair<std::vector<Outcome>, json> Worker::trace(const std::string& request, size_t count,
                                                    const RunLimits& limits) {
  memory_.write_request(request);
  std::optional<Outcome> death = serve_request(limits);
  std::vector<Outcome> outcomes(count);
  memory_.read_outcomes(outcomes);
  memory_.read_coverage(outcomes, /*only_in_calls=*/true);
  if (const auto current = static_cast<size_t>(memory_.current_call()); death && current < count) {
    death->reached = std::move(outcomes[current].reached);
    outcomes.resize(current);
    outcomes.push_back(std::move(*death));
  } else if (death) {
    outcomes.clear();
  }
  const std::string_view reply = trim(memory_.reply());
  return {std::move(outcomes), json::parse(reply.substr(reply.rfind('\n') + 1), nullptr, false)};
}

void Worker::import_ahead(const std::vector<std::string>& modules) {
  forget_state();
  // In pieces, since a packet is of limited size.
  constexpr size_t kModulesPerPacket = 400;
  for (size_t first = 0; first < modules.size(); first += kModulesPerPacket) {
    const auto some =
        std::span(modules).subspan(first, std::min(kModulesPerPacket, modules.size() - first));
    parent().tell({{"import", std::vector(some.begin(), some.end())}});
    if (parent_->hear(kImportSeconds).contains("imported")) continue;
    parent_.reset();
    return;
  }
}

JailedProcess::Options Worker::interpreter_for(const std::string& script) const {
  // A sanitizer maps terabytes that it never uses.
  const bool maps_shadow = has_sanitizer_ || contains(script, kSanitizerMarker);
  const bool uses_devices = !options_.device.empty() || needs_a_device(script);
  return {.command = {options_.python},
          .environment = environment_with(options_, uses_devices, {}),
          .memory_bytes = options_.memory_bytes + (maps_shadow ? kShadowBytes : 0) +
                          (uses_devices ? kDeviceBytes : 0) + kScriptImportBytes};
}

Outcome Worker::run_script(const std::string& source, const Deadline& deadline) {
  return ScriptHost(interpreter_for(source), "").run(source, deadline);
}

Outcome Worker::run_script_after(const std::string& imports, const std::string& source,
                                 const Deadline& deadline) {
  std::string lines = imports;
  for (const std::string& module : options_.preloads) lines += "\nimport " + module;
  // The comment tells the two kinds of interpreter apart.
  if (needs_a_device(source)) lines += fmt::format("\n{}", kDeviceComment);
  if (!scripts_ || scripts_->imports() != lines) scripts_.emplace(interpreter_for(source), lines);
  return scripts_->run(source, deadline);
}

}  // namespace tensorhound
