#include "cli/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::chrono::milliseconds kTerminalInterval(250);
constexpr std::chrono::milliseconds kPipeInterval(10'000);
constexpr std::string_view kClearLine = "\r\x1b[K";

bool draws_on_terminal() {
  const char* type = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (type == nullptr || std::string_view(type) != "dumb");
}

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

std::string clock_text(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(seconds));
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(std::optional<double> planned_seconds, Of subject)
    : planned_seconds_(planned_seconds),
      subject_(subject),
      is_terminal_(draws_on_terminal()),
      ticker_([this](const std::stop_token& stop) { tick(stop); }) {}

void Progress::show(const Event& event) {
  const std::scoped_lock lock(mutex_);
  tally_.add(event);
  if (const auto* ran = std::get_if<CallsRan>(&event)) {
    activity_ = (ran->intents.empty() ? "learning " : "fuzzing ") + ran->api;
  } else if (subject_ == Of::kCalls && std::holds_alternative<RulesObtained>(event)) {
    // The summary says why an API is untested, once fuzzing has failed at it too.
  } else if (const std::string line = line_for(event); !line.empty()) {
    print_line(line);
  }
}

void Progress::print_line(const std::string& line) const {
  std::cerr << fmt::format("{}{}\n", is_terminal_ ? kClearLine : "", line);
}

std::string Progress::status() {
  const ApiTally& total = tally_.total();
  const double now = clock_.seconds();
  const uint64_t calls = total.fuzzing.calls + total.learning_calls;
  if (now - last_seconds_ >= 1) {
    calls_per_second_ = static_cast<double>(calls - last_calls_) / (now - last_seconds_);
    last_seconds_ = now;
    last_calls_ = calls;
  }
  std::string time = clock_text(now) + " in";
  if (planned_seconds_)
    time = now < *planned_seconds_ ? clock_text(*planned_seconds_ - now) + " left" : "finishing";
  if (subject_ == Of::kPrograms)
    return fmt::format("{} | {} | {} compiled | {}", time,
                       counted(tally_.programs().programs, "program"),
                       with_commas(tally_.programs().compiled),
                       counted(tally_.findings(FindingState::kConfirmed).size(), "finding"));
  return fmt::format(
      "{} | {} calls/s | {:.0f}% valid | {}{} | API {}/{} | {}", time,
      with_commas(static_cast<uint64_t>(calls_per_second_)), total.fuzzing.percent_accepted(),
      total.discovered.blocks == 0 ? "" : counted(total.discovered.blocks, "block") + " | ",
      counted(tally_.findings(FindingState::kConfirmed).size(), "finding"), tally_.apis().size(),
      tally_.planned_apis(), activity_);
}

void Progress::tick(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!wakeup_.wait_for(lock, stop, is_terminal_ ? kTerminalInterval : kPipeInterval,
                           [&] { return stop.stop_requested(); })) {
    if (is_terminal_) {
      std::cerr << fmt::format("{}{}", kClearLine, status().substr(0, terminal_width() - 1));
    } else {
      print_line(status());
    }
  }
  if (is_terminal_) std::cerr << kClearLine;
}

const Tally& Progress::finish() {
  ticker_ = {};
  return tally_;
}

std::string line_for(const Event& event) {
  if (const auto* warned = std::get_if<Warned>(&event)) return "warning: " + warned->text;
  if (const auto* obtained = std::get_if<RulesObtained>(&event)) {
    const std::string& problem = obtained->provenance.problem;
    if (!problem.empty()) return fmt::format("{}: {}", obtained->subject.description.name, problem);
  }
  if (const auto* updated = std::get_if<FindingUpdated>(&event);
      updated != nullptr && !updated->is_provisional) {
    const Finding& finding = updated->finding;
    const std::string_view state =
        finding.state == FindingState::kPending ? "saved" : name_of(finding.state);
    return fmt::format("{} {} {}: {}", state, finding.id, finding.api,
                       printable(finding.title, 100));
  }
  return "";
}

}  // namespace tensorhound
