#include "triage/hang.h"

#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace tensorhound {
namespace {

// Well past the script's own watchdog, so that a merely slow call is no hang, and past the 10 s
// for which an allocator may wait for memory.
constexpr int kSecondsOnAnIdleMachine = 12;
constexpr size_t kSecondsOfGrowth = 4;
constexpr double kLeastPagesPerSecond = 256;
constexpr std::string_view kGaugeLabel = "resident pages: ";

// Prints how many times longer work takes than it would if nothing else ran on the machine.
constexpr const char* kSlowdownScript = R"(import time
start, used = time.monotonic(), time.process_time()
while time.process_time() < used + 0.2:
    pass
print((time.monotonic() - start) / 0.2)
)";

// A process, since the call may never let go of the interpreter's lock.
constexpr std::string_view kGauge = R"(import os, time
sizes = f"/proc/{{os.getpid()}}/statm"
if os.fork() == 0:
    while True:
        time.sleep(1)
        print("\n{}" + open(sizes).read().split()[1], flush=True)
{})";

}  // namespace

int seconds_to_be_a_hang(Executor& executor, const Deadline& deadline) {
  const Outcome timing = executor.run_script(kSlowdownScript, deadline);
  const double slowdown = std::strtod(last_line(timing.message).c_str(), nullptr);
  return static_cast<int>(kSecondsOnAnIdleMachine * std::clamp(slowdown, 1.0, 10.0));
}

std::string with_memory_gauge(const std::string& script) {
  return fmt::format(kGauge, kGaugeLabel, script);
}

bool kept_growing(const Outcome& script_run) {
  std::vector<double> pages;
  for (const std::string& line : split(script_run.message, '\n')) {
    if (line.starts_with(kGaugeLabel))
      pages.push_back(std::strtod(&line[kGaugeLabel.size()], nullptr));
  }
  if (pages.size() < kSecondsOfGrowth + 2) return false;
  pages.pop_back();  // it may be from after the end
  const auto last = std::span(pages).last(kSecondsOfGrowth + 1);
  return std::ranges::adjacent_find(last, [](double before, double after) {
           return after < before + kLeastPagesPerSecond;
         }) == last.end();
}

}  // namespace tensorhound
