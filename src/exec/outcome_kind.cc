#include "exec/outcome_kind.h"

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "exec/coverage/function_name.h"
#include "exec/coverage/symbols.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kLongestMask = 160;

bool has_marker(const Outcome& outcome, const std::vector<std::string>& markers) {
  return std::ranges::any_of(
      markers, [&](const std::string& marker) { return contains(outcome.message, marker); });
}

bool ran_out_of_memory(const Outcome& outcome, const Library& library) {
  return outcome.error_type.ends_with("MemoryError") || contains(outcome.message, "bad_alloc") ||
         has_marker(outcome, library.memory_markers);
}

// The first stack of the report, whose lines are "#0 0x1a2b in FUNCTION FILE:LINE" or end in
// "(OBJECT+0x3c)".
std::vector<NamedFrame> frames_in_report(std::string_view report) {
  std::vector<NamedFrame> stack;
  for (const std::string& line : split(report, '\n')) {
    const std::string_view text = trim(line);
    if (!text.starts_with('#') && !stack.empty()) break;
    const size_t name = text.find(" in ");
    const size_t place = text.rfind(' ', text.find(" (BuildId"));
    if (!text.starts_with('#') || name == std::string_view::npos || place <= name + 4) continue;
    const std::string_view path = text.substr(place + 1);
    const std::string function = function_name(text.substr(name + 4, place - name - 4));
    if (contains(path, "sanitizer") || function.starts_with("__interceptor") ||
        function.starts_with("__asan"))
      continue;
    stack.push_back({std::string(path.substr(path.rfind('/') + 1)), function});
  }
  return stack;
}

bool names_a_type(std::string_view word) {
  const std::string lower = lowercase(word);
  const auto is_in = [&](std::string_view prefix) { return lower.starts_with(prefix); };
  constexpr std::array<std::string_view, 4> kPrefixes = {"complex", "cpu", "quantizedcpu", "float"};
  constexpr std::array<std::string_view, 12> kNames = {"bool",   "byte",     "char", "short",
                                                       "int",    "long",     "half", "double",
                                                       "signed", "unsigned", "nan",  "inf"};
  return std::ranges::any_of(kPrefixes, is_in) ||
         std::ranges::find(kNames, lower) != kNames.end() ||
         (lower.ends_with("tensor") && lower != "tensor");
}

// How far the value at the start of the text reaches: a number, a list or a type's name.
size_t value_length(std::string_view text) {
  if (text.front() == '[') return std::min(text.find(']'), text.size() - 1) + 1;
  if (text.front() == '(') {
    const size_t end = text.find_first_not_of("0123456789-, ", 1);
    if (end != std::string_view::npos && text[end] == ')') return end + 1;
  }
  size_t length = text.front() == '-' ? 1 : 0;
  while (length < text.size() && is_word_letter(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  return std::ranges::any_of(word, is_digit) || names_a_type(word) ? length : 0;
}

}  // namespace

bool NamedFrame::is_among(const std::vector<std::string>& prefixes) const {
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
    return function.starts_with(prefix) || object.starts_with(prefix);
  });
}

std::vector<NamedFrame> named_stack(const Outcome& outcome) {
  if (const size_t report = outcome.message.find(kSanitizerMarker); report != std::string::npos)
    return frames_in_report(std::string_view(outcome.message).substr(report));
  std::vector<NamedFrame> stack;
  stack.reserve(outcome.stack.size());
  for (const NativeFrame& frame : outcome.stack)
    stack.push_back(
        {std::filesystem::path(frame.object).filename(), function_at(frame.object, frame.offset)});
  return stack;
}

OutcomeKind kind_of(const Outcome& outcome, const Library& library) {
  switch (outcome.status) {
    case Status::kReturned: return OutcomeKind::kAccepted;
    case Status::kRaised:
      if (ran_out_of_memory(outcome, library)) return OutcomeKind::kTooCostly;
      // An assert is the only way that a kernel on a GPU has to reject an index. The advice
      // after the first line speaks of assertions whatever has happened.
      if (outcome.broke_the_device && !contains(gist_of(outcome), "device-side assert"))
        return OutcomeKind::kAssert;
      // Python raises SystemError when a native function breaks the interpreter's own contract.
      return has_marker(outcome, library.assert_markers) || outcome.error_type == "SystemError"
                 ? OutcomeKind::kAssert
                 : OutcomeKind::kRejected;
    case Status::kSignalled:
      // SIGKILL comes from outside, as a rule from the kernel when memory runs short.
      return outcome.code == SIGKILL || outcome.code == SIGXFSZ ||
                     ran_out_of_memory(outcome, library)
                 ? OutcomeKind::kTooCostly
                 : OutcomeKind::kCrash;
    case Status::kExited:
      return outcome.code == 0 || ran_out_of_memory(outcome, library) ? OutcomeKind::kTooCostly
                                                                      : OutcomeKind::kCrash;
    case Status::kUnbuildable: return OutcomeKind::kRejected;
    case Status::kTimedOut: return OutcomeKind::kHang;
    case Status::kFlooded: return OutcomeKind::kTooCostly;
    default: return OutcomeKind::kNoEvidence;
  }
}

std::string gist_of(const Outcome& outcome) {
  return printable(trim(outcome.message).substr(0, trim(outcome.message).find('\n')), kLongestMask);
}

std::string mask_message(std::string_view message) {
  message = trim(message);
  std::string_view rest = message.substr(0, message.find('\n'));
  std::string masked;
  while (!rest.empty() && masked.size() < kLongestMask) {
    size_t length = value_length(rest);
    if (length > 0) {
      // A run of values, such as "2, 3" or "long int", is one value.
      const size_t last = masked.find_last_not_of(" ,.:+");
      if (last != std::string::npos && masked[last] == '#') masked.resize(last);
      masked += '#';
    } else {
      do {
        masked += rest[length++];
      } while (length < rest.size() && is_word_letter(rest[length - 1]) &&
               is_word_letter(rest[length]));
    }
    rest.remove_prefix(length);
  }
  return masked;
}

bool mentions_any(const std::string& text, std::initializer_list<std::string_view> phrases) {
  const std::string lower = lowercase(text);
  return std::ranges::any_of(phrases,
                             [&](std::string_view phrase) { return contains(lower, phrase); });
}

std::string advice_on_confinement(const std::string& error) {
  if (!mentions_any(error, {"permissionerror", "permission denied"})) return "";
  return "A worker is confined: it has no network, and may only write to its own scratch and home "
         "folders. --allow-write PATH opens another path to it.";
}

std::string advice_on_import(const std::string& error) {
  const std::string advice = advice_on_confinement(error);
  return advice.empty() ? "Install it there, or choose another interpreter with --python." : advice;
}

bool admits_a_gap(const Outcome& rejection) { return rejection.origin == ErrorOrigin::kStatedGap; }

}  // namespace tensorhound
