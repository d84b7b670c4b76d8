// A check makes one call in two ways that must agree. An oracle is a family of checks.
//
// Ways are Python expressions over `call` and the functions of python/tensorhound/worker/ways.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "call/description.h"
#include "oracle/census.h"
#include "support/random.h"

namespace tensorhound {

inline constexpr std::array<std::string_view, 11> kOracleNames = {
    "crash",   "precision", "layout",  "vector",    "variants", "gradient",
    "compile", "device",    "version", "reference", "memory"};

inline constexpr std::string_view kOnCleanHeap = "on_heap_of(call, 0)";
inline constexpr std::string_view kOnSoiledHeap = "on_heap_of(call, 0x41)";

struct OracleOptions {
  std::vector<std::string> chosen{};  // all that apply, where this is empty
  std::string device{};
  std::string against{};    // another interpreter
  std::string reference{};  // a dotted name

  bool includes(std::string_view oracle) const {
    return chosen.empty() || std::ranges::count(chosen, oracle) > 0;
  }
  bool compares() const {
    return chosen.empty() || std::ranges::count(chosen, "crash") < std::ssize(chosen);
  }
};

// What running an API has shown about it. examiner.h keeps it up to date.
struct Nature {
  size_t surveyed = 0;
  size_t random = 0;
  size_t filled = 0;     // calls with elements in their results
  size_t unwritten = 0;  // those whose elements were all just what the heap held
  size_t elementwise = 0;
  bool mixes_elements = false;
  bool takes_float64 = false;

  bool is_repeatable() const { return 16 * random <= surveyed && !leaves_results_unwritten(); }
  bool leaves_results_unwritten() const { return 4 * unwritten > filled; }
  bool is_elementwise() const { return !mixes_elements && elementwise >= 6; }
};

// The process that a way runs in.
enum class Side : uint8_t { kMain, kCompiler, kDevice, kOtherInstall, kPlainCpu };

// What it means when dtypes, or shapes, differ.
enum class Mismatch : uint8_t { kIsWrong, kIsFine, kIsIncomparable };

struct Check {
  std::string oracle;
  std::string subject = "result";  // findings of one API with one subject are one bug
  std::string got = "call";
  std::string want = "call";
  std::string claim{};   // "differs from float64"
  std::string reason{};  // why `want` is the right one
  std::function<bool(const Call&, const Census&, const Nature&)> applies = [](auto&...) {
    return true;
  };
  // Brings a call into the check's range.
  std::function<void(Call&, const Nature&, Random&)> prepare = [](auto&...) {};

  std::string variant{};  // the API that the function `variant` calls
  Side side = Side::kMain;
  std::optional<Side> side_of_want{};
  // Two ways that must agree first, or the fault is not this check's to report.
  std::pair<std::string, std::string> premise{};
  // Other estimates of `want`. Having any marks it as a finite difference.
  std::vector<std::string> estimates{};
  // For `got`, where it faults inside a kernel that may read ahead.
  std::string second_opinion{};
  // A cheaper stand-in for `got`, which is tried only if this one shows a difference.
  std::string scout{};

  Mismatch dtypes = Mismatch::kIsWrong;
  Mismatch shapes = Mismatch::kIsWrong;
  bool compares_numbers = true;
  bool is_exact = false;  // no rounding is involved, and random results do not matter
  bool reports_raising = false;
  bool is_misuse = false;  // the library should refuse the call, or get it right

  double weight = 1;         // its share of the time
  double seconds = 0.0005;   // roughly, for one call
  double start_seconds = 0;  // once in a job
  size_t values_per_shape = 1;

  std::string key() const { return oracle + got + want + variant + scout; }
  bool takes_rejected_calls() const { return side_of_want == Side::kOtherInstall; }
};

// The checks that the options ask for, as far as the API and its library allow them.
std::vector<Check> checks_for(const ApiDescription& api, const OracleOptions& options);

}  // namespace tensorhound
