// A contract says where an API's results may rightly differ, so that the judge need not guess.
// spec/rules/contracts.h reads and applies them, and docs/contracts.md describes each kind of
// clause.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tensorhound {

// Those up to kStatus name results.
enum class Promise : uint8_t {
  kPositions,
  kUnordered,
  kUpToSign,
  kOptional,
  kStatus,
  kOverwrites,
  kOpenTies,
  kFixedTies,
  kWrites,
  kRandom,
  kSeeded,
  kUndefined,
  kUnspecified,
  kNeedsFullRank,
  kReadsLayout,
  kReadsDType,
  kReadsOneTriangle,
  kOwnGradient,
  kRoundsTo,
  kFollowsNumPy,
  kOwnMeaning,
};
inline constexpr std::array<std::string_view, 21> kPromiseNames = {
    "positions",   "unordered",          "up_to_sign",   "optional",        "status",
    "overwrites",  "open_ties",          "fixed_ties",   "writes",          "random",
    "seeded",      "undefined",          "unspecified",  "needs_full_rank", "reads_layout",
    "reads_dtype", "reads_one_triangle", "own_gradient", "rounds_to",       "follows_numpy",
    "own_meaning"};

// A step of the format is this share of an element's size, and at least that of the largest one's.
struct NarrowFormat {
  std::string_view name;
  double share;
  double share_of_largest;
};

inline constexpr std::array<NarrowFormat, 7> kNarrowFormats = {{
    {"int8", 0, 1.0 / 127},
    {"int4", 0, 1.0 / 7},
    {"float8_e4m3fn", 0x1p-3, 0x1p-9 / 448},
    {"float8_e5m2", 0x1p-2, 0x1p-16 / 57344},
    {"bfloat16", 0x1p-7, 0},
    {"float16", 0x1p-10, 0},
    {"tfloat32", 0x1p-10, 0},
}};

// One contract serves many signatures, so its expressions stay text until there is a call.
struct Clause {
  struct Part {
    size_t result = 0;
    std::string along{};
  };

  Promise promise;
  std::vector<Part> parts{};
  std::string parameter{};
  size_t across = 0;  // positions count through so many last axes together
  bool may_repeat = false;
  std::string condition{};
  const NarrowFormat* format = nullptr;
};

struct Contract {
  std::vector<std::string> apis;  // globs
  std::string source{};           // where the promise is made
  std::vector<Clause> clauses{};
};

using Contracts = std::vector<Contract>;

}  // namespace tensorhound
