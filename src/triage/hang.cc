#include "triage/hang.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "support/text.h"
#include "triage/script.h"

namespace tensorhound {
namespace {

// Well past the script's own watchdog, so that a merely slow call is no hang, and past the 10 s
// for which an allocator may wait for memory.
constexpr int kSecondsOnAnIdleMachine = 12;
constexpr size_t kSecondsOfGrowth = 4;
constexpr double kLeastPagesPerSecond = 256;
// A call on small inputs that fills so much was asked to build something huge.
constexpr double kPagesOfHugeWork = 50'000;
constexpr int64_t kLeastTimedSize = 8;
// A shorter time is mostly that of asking for the call.
constexpr double kLeastTellingSeconds = 0.1;
constexpr double kMostSecondsOfATrial = 3;
// For twice the size, of which twice the time is the least that work in proportion would take.
constexpr double kLeastGrowth = 1.3;
constexpr std::string_view kGaugeLabel = "pages taken: ";

// Prints how many times longer work takes than it would if nothing else ran on the machine.
constexpr const char* kSlowdownScript = R"(import time
start, used = time.monotonic(), time.process_time()
while time.process_time() < used + 0.2:
    pass
print((time.monotonic() - start) / 0.2)
)";

// A process, since the call may never let go of the interpreter's lock. It ends the script as soon
// as that is seen to be no hang.
constexpr std::string_view kGauge = R"({0}
import os, time
def pages(sizes=f"/proc/{{os.getpid()}}/statm"):
    resident, shared = open(sizes).read().split()[1:3]
    return int(resident) - int(shared)
before = pages()
if os.fork() == 0:
    taken = rises = 0
    while taken < {1} and rises < {4}:
        time.sleep(1)
        last, taken = taken, pages() - before
        rises = rises + 1 if taken >= last + {5} else 0
        print(f"\n{2}{{taken}}", flush=True)
    os.kill(os.getppid(), 9)
    os._exit(0)
{3})";

// Any number may be a size: an option, a length, or a whole number in a tensor.
Call with_sizes_up_to(int64_t size, Call call) {
  const auto cut = [size]<typename Number>(Number& number) {
    if (number / 2 > static_cast<Number>(size)) number = static_cast<Number>(size);
  };
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      if (leaf.kind == Kind::kInt) cut(leaf.integer);
      if (leaf.kind == Kind::kFloat && std::isfinite(leaf.real)) cut(leaf.real);
    });
  }
  for_each_tensor(call, [&](Tensor& tensor) {
    std::ranges::for_each(tensor.shape, cut);
    if (!traits(tensor.dtype).holds_whole_numbers()) return;
    cut(tensor.high);
    tensor.low = std::min(tensor.low, tensor.high);
  });
  return call;
}

}  // namespace

int seconds_to_be_a_hang(Executor& executor, const Deadline& deadline) {
  const Outcome timing = executor.run_script(kSlowdownScript, deadline);
  const double slowdown = std::strtod(last_line(timing.message).c_str(), nullptr);
  return static_cast<int>(kSecondsOnAnIdleMachine * std::clamp(slowdown, 1.0, 10.0));
}

bool takes_time_by_its_sizes(const Call& call, Executor& executor, const Deadline& deadline) {
  std::array<double, 2> earlier = {HUGE_VAL, HUGE_VAL};
  for (int64_t size = kLeastTimedSize; !deadline.passed(); size *= 2) {
    const Call smaller = with_sizes_up_to(size, call);
    if (smaller.arguments == call.arguments) break;
    const Stopwatch clock;
    const std::vector<Outcome> runs = executor.run({&smaller, 1}, {deadline, kMostSecondsOfATrial});
    if (runs.empty() || runs.front().status > Status::kRaised) break;
    const double seconds = clock.seconds();
    if (returned(runs.front()) && seconds > kLeastTellingSeconds &&
        seconds > kLeastGrowth * earlier[1] && earlier[1] > kLeastGrowth * earlier[0])
      return true;
    earlier = {earlier[1], seconds};
  }
  return false;
}

std::string with_memory_gauge(const std::string& script) {
  return fmt::format(kGauge, preamble_of(script), kPagesOfHugeWork, kGaugeLabel, script,
                     kSecondsOfGrowth + 2, kLeastPagesPerSecond);
}

bool kept_growing(const Outcome& script_run) {
  std::vector<double> pages;
  for (const std::string& line : split(script_run.message, '\n')) {
    if (line.starts_with(kGaugeLabel))
      pages.push_back(std::strtod(&line[kGaugeLabel.size()], nullptr));
  }
  if (!pages.empty() && pages.back() >= kPagesOfHugeWork) return true;
  if (pages.size() < kSecondsOfGrowth + 2) return false;
  pages.pop_back();  // it may be from after the end
  return pages.back() - pages[pages.size() - 1 - kSecondsOfGrowth] >=
         kSecondsOfGrowth * kLeastPagesPerSecond;
}

}  // namespace tensorhound
