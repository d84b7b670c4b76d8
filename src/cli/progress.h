// Progress on standard error: one live status line on a terminal, and a plain line now and then
// when piped. Findings and warnings scroll above it either way.
#pragma once

#include <condition_variable>
#include <optional>
#include <thread>

#include "campaign/tally.h"
#include "support/deadline.h"

namespace tensorhound {

class Progress {
 public:
  enum class Of : uint8_t { kCalls, kRules, kPrograms };

  explicit Progress(std::optional<double> planned_seconds, Of subject = Of::kCalls);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { finish(); }

  void show(const Event& event);

  // Stops the display and gives the totals.
  const Tally& finish();

 private:
  void tick(const std::stop_token& stop);
  std::string status();
  void print_line(const std::string& line) const;

  std::optional<double> planned_seconds_;
  Of subject_;
  bool is_terminal_;
  Stopwatch clock_;
  Tally tally_;
  std::string activity_ = "importing";
  double last_seconds_ = 0;
  uint64_t last_calls_ = 0;
  double calls_per_second_ = 0;
  std::mutex mutex_;
  std::condition_variable_any wakeup_;
  std::jthread ticker_;
};

// Empty for an event that needs no line of its own.
std::string line_for(const Event& event);

}  // namespace tensorhound
