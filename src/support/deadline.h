#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>

namespace tensorhound {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// A moment at which work must stop; by default, never. An interrupt makes every deadline pass.
class Deadline {
 public:
  Deadline() = default;
  // Once the flag is set, it has passed, and so have all that were made from it.
  explicit Deadline(double seconds, const std::atomic<bool>* stop = nullptr)
      : seconds_(seconds), stop_(stop) {}

  double seconds_left() const {
    return was_stopped() ? 0 : std::max(0.0, seconds_ - clock_.seconds());
  }
  bool passed() const { return seconds_left() <= 0; }
  Deadline within(double seconds) const {
    return Deadline(std::min(seconds, seconds_left()), stop_);
  }
  bool was_stopped() const { return interrupted() || (stop_ != nullptr && *stop_); }

  Deadline later_by(double seconds) const {
    Deadline later = *this;
    later.seconds_ += seconds;
    return later;
  }

  // Safe in a signal handler.
  static void interrupt() { interrupt_flag = true; }
  static bool interrupted() { return interrupt_flag; }

 private:
  static inline std::atomic<bool> interrupt_flag = false;
  Stopwatch clock_;
  double seconds_ = std::numeric_limits<double>::infinity();
  const std::atomic<bool>* stop_ = nullptr;
};

}  // namespace tensorhound
