#include "triage/identity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "exec/outcome_kind.h"
#include "store/fingerprint.h"
#include "store/script_guard.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kShownFrames = 12;
constexpr size_t kIdentifyingWords = 3;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_runtime(const NamedFrame& frame) {
  return starts_with_any(frame.object,
                         {"libc.", "libc-", "libm.", "libm-", "libstdc++", "libgcc", "libpthread",
                          "libgomp", "ld-", "linux-vdso", "_ctypes", "libffi"}) ||
         starts_with_any(frame.function, {"std::", "__gnu_cxx::"});
}

bool is_interpreter(const NamedFrame& frame) {
  return starts_with_any(frame.object, {"python", "libpython"});
}

// The allocator is the victim: the stack says nothing about who wrote out of bounds.
bool died_in_allocator(const Outcome& outcome, const std::vector<NamedFrame>& stack) {
  for (const NamedFrame& frame : stack) {
    if (!is_runtime(frame)) break;
    const std::string& name = frame.function;
    if (name.ends_with("free") || name.ends_with("alloc") || contains(name, "memalign"))
      return true;
  }

  return starts_with_any(last_line(outcome.message), {"malloc", "free()", "realloc()", "corrupted ",
                                                      "double free", "munmap_chunk()"});
}

// The frames of the library, down to where the interpreter called it.
std::vector<std::string> library_frames(const std::vector<NamedFrame>& stack) {
  std::vector<std::string> names;
  for (const NamedFrame& frame : stack) {
    if (is_interpreter(frame) || names.size() == kShownFrames) break;
    const std::string& name = frame.function.empty() ? frame.object : frame.function;
    if (!is_runtime(frame) && std::ranges::find(names, name) == names.end())
      names.push_back(printable(name, 200));
  }
  return names;
}

// Build folders differ between builds, so "/a/b/File.cpp" becomes "File.cpp".
std::string without_folders(std::string_view message) {
  std::vector<std::string> words = split(message, ' ');
  for (std::string& word : words) {
    if (contains(word, "/") && contains(word, ".")) word.erase(0, word.rfind('/') + 1);
    std::erase(word, '"');
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string identify_assert(const Outcome& outcome, const Library& library, Finding& finding) {
  finding.kind = "assert";
  finding.symptom = outcome.error_type;
  if (outcome.broke_the_device) {
    // The driver's words are the same for every kernel.
    const std::string gist = gist_of(outcome);
    const std::string opening =
        gist.substr(0, std::min<size_t>(gist.find_first_of("0123456789'\"\\"), 60));
    if (!trim(opening).empty()) finding.symptom = trim(opening);
    finding.title = "a fault on the device: " + gist;
    finding.diagnosis = {.sign = Sign::kDeviceFault, .error = gist};
    return "device fault|" + finding.api;
  }
  for (const std::string& marker : library.assert_markers) {
    if (contains(outcome.message, marker)) finding.symptom = marker;
  }
  const std::string message = without_folders(split(outcome.message, '\n').front());
  finding.title = printable(message, 200);
  finding.diagnosis = {.sign = Sign::kAssert, .error = finding.title};
  // The condition and the file, and the start of the explanation: many conditions are just "false".
  const size_t marker = std::min(message.find(finding.symptom), message.size());
  const size_t sentence_end = std::min(message.find(". ", marker), message.size());
  std::vector<std::string> explanation = words_of(mask_message(message.substr(sentence_end)));
  explanation.resize(std::min(explanation.size(), kIdentifyingWords));
  return fmt::format("{}|{}", mask_message(message.substr(0, sentence_end)),
                     fmt::join(explanation, " "));
}

// Such as sgeev_ or dhseqr_c_inline, where the library has LAPACK linked into itself.
bool is_lapack(const NamedFrame& frame, const Library& library) {
  const size_t stem = split(frame.function, '_').front().size();
  return frame.object.starts_with("lib" + library.name) && !contains(frame.function, "::") &&
         stem >= 5 && stem <= 6 && contains("sdcz", frame.function.substr(0, 1));
}

// The innermost function that belongs to an operator; empty if there is none. Its callers are left
// out, or one bug would be one finding for each way of reaching it.
std::string function_at_fault(const std::vector<NamedFrame>& stack, const Library& library) {
  for (const NamedFrame& frame : stack) {
    if (is_interpreter(frame)) break;
    if (!is_runtime(frame) && !frame.is_among(library.plumbing) && !frame.function.empty() &&
        !is_lapack(frame, library))
      return printable(frame.function, 200);
  }
  return "";
}

std::string identify_crash(const Outcome& outcome, const std::vector<NamedFrame>& stack,
                           const Library& library, Finding& finding) {
  finding.kind = "crash";
  finding.symptom = describe_death(outcome);
  if (const size_t report = outcome.message.find(kSanitizerMarker); report != std::string::npos) {
    const size_t end = outcome.message.find_first_of(" \n", report + kSanitizerMarker.size());
    finding.kind = finding.oracle = "memory";
    finding.symptom = printable(outcome.message.substr(report, end - report), 80);
  } else if (died_in_allocator(outcome, stack)) {
    finding.diagnosis.sign = Sign::kHeapCorruption;
    finding.title = fmt::format("heap corruption ({})", finding.symptom);
    return "heap corruption|" + finding.api;
  }
  const std::string function = function_at_fault(stack, library);
  finding.diagnosis = {.sign = Sign::kDeath, .place = function};
  finding.title = finding.symptom + (function.empty() ? "" : " in " + function);
  // A wild address is SIGSEGV or SIGBUS by chance.
  return fmt::format("{}|{}", finding.symptom == "SIGBUS" ? "SIGSEGV" : finding.symptom,
                     function.empty() ? finding.api : function);
}

}  // namespace

std::string describe_death(const Outcome& outcome) {
  if (outcome.status != Status::kSignalled) return fmt::format("exit status {}", outcome.code);
  const char* name = sigabbrev_np(outcome.code);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", outcome.code);
}

Finding identify(const Outcome& outcome, const std::vector<NamedFrame>& stack,
                 const std::string& api, const Library& library) {
  Finding finding{
      .api = api, .stack = library_frames(stack), .library = library.name + " " + library.version};

  std::string essence;
  switch (kind_of(outcome, library)) {
    case OutcomeKind::kAssert: essence = identify_assert(outcome, library, finding); break;
    case OutcomeKind::kHang:
      finding.kind = "hang";
      finding.symptom = kHangSymptom;
      finding.diagnosis = {.sign = Sign::kHang, .place = function_at_fault(stack, library)};
      finding.title =
          finding.diagnosis.place.empty() ? "hang" : "hang in " + finding.diagnosis.place;
      essence = api;  // where a loop is caught is chance
      break;
    default: essence = identify_crash(outcome, stack, library, finding); break;
  }
  set_identity(finding, essence);
  return finding;
}

Finding identify(const Outcome& outcome, const std::string& api, const Library& library) {
  return identify(outcome, named_stack(outcome), api, library);
}

bool shows_symptom(const Outcome& script_run, std::string_view symptom) {
  if (script_run.status != Status::kSignalled && script_run.status != Status::kExited) return false;
  if (describe_death(script_run) == symptom) return true;
  if (script_run.code == kCannotTellStatus) return false;  // its traceback may quote the symptom
  // faulthandler's words for a watchdog that fired.
  return script_run.status == Status::kExited && !symptom.starts_with("SIG") &&
         contains(script_run.message, symptom == kHangSymptom ? "Timeout (" : symptom);
}

}  // namespace tensorhound
