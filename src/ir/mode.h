// Mode: how to run a program, such as in float64, differentiated, compiled or on a device.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ir/value.h"

namespace tensorhound {

// The process that a mode runs in.
enum class Host : uint8_t { kMain, kCompiler, kDevice, kOtherInstall, kPortableCpu, kOtherLibrary };

// One of the library's ways. It takes a function of the inputs and these, and gives another.
struct Step {
  std::string way;
  std::vector<Value> arguments{};

  bool operator==(const Step&) const = default;
};

// As a substitute, it calls nothing, and gives a way the call's positional and named arguments.
inline constexpr std::string_view kArgumentsOnly = "<arguments>";

struct Mode {
  std::vector<Step> steps{};  // the innermost first
  Host host = Host::kMain;
  std::string substitute{};  // an API to call in place of the last statement's
  bool reads_twins = false;  // so that a model runs as it was before its mutations
  // Above 0, a program of one call is made so many times as the fuzzer makes it: with nothing
  // around it, and its results unread. Damage to memory may take many calls to show.
  size_t bare_calls = 0;
  bool needs_fresh_process = false;
  size_t repeat = 0;  // tells apart runs that are otherwise alike

  std::string device_argument{};  // it is passed in place of "cpu"
  // Of the last statement, by position. Only an oracle's evidence uses this, so it is not stored.
  std::optional<std::pair<size_t, Value>> changed_argument{};

  // The program takes a function `each`, and passes every input and result through it. This is
  // evidence too.
  bool watches_values = false;

  // Mode().then("loss", 1).then("gradient") is the gradient of a loss.
  template <typename... Arguments>
  Mode then(std::string way, const Arguments&... arguments) const {
    Mode longer = *this;
    longer.steps.push_back({std::move(way), {value_of(arguments)...}});
    return longer;
  }

  Mode on(Host other) const {
    Mode moved = *this;
    moved.host = other;
    return moved;
  }

  Mode with_argument(size_t position, Value value) const {
    Mode changed = *this;
    changed.changed_argument = {position, std::move(value)};
    return changed;
  }

  bool is_derivative() const {
    return std::ranges::any_of(steps, [](const Step& step) {
      return step.way == "loss" || step.way == "with_gradients" || step.way == "backward";
    });
  }
  // A converter's way takes a stage, the kind of shapes and an option. Null without one.
  const Step* conversion() const {
    const auto found = std::ranges::find_if(steps, [](const Step& step) {
      return step.way.starts_with("through_") || step.way.starts_with("graph_through_");
    });
    return found == steps.end() ? nullptr : &*found;
  }
  bool is_variant() const {
    return !substitute.empty() || reads_twins || changed_argument || watches_values ||
           !device_argument.empty();
  }
  bool operator==(const Mode&) const = default;

 private:
  template <typename Argument>
  static Value value_of(const Argument& argument) {
    if constexpr (std::is_integral_v<Argument>) {
      return Value::of_int(static_cast<int64_t>(argument));
    } else if constexpr (std::is_floating_point_v<Argument>) {
      return Value::of_float(argument);
    } else {
      return Value::of_string(std::string(argument));
    }
  }
};

}  // namespace tensorhound
