// The judge that most oracles share: do two modes agree? A difference counts only once every
// innocent explanation has been tried: randomness, uninitialised memory, ill conditioning, ties.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/check.h"

namespace tensorhound {

// What it means when dtypes, or shapes, differ.
enum class Mismatch : uint8_t { kIsWrong, kIsFine, kIsIncomparable };

enum class Values : uint8_t { kRounded, kExact, kIgnored };

// Names the reason why both sides of a difference may be right; empty if there is none.
using Excuse = std::function<std::string_view(const Facts&, const Comparison&, const Difference&)>;

// Ties among indices, results in no fixed order, signs of eigenvectors, overflow on the way.
std::string_view usual_excuse(const Facts& facts, const Comparison& comparison,
                              const Difference& difference);

// How `want` is made to vary, to see how far from it a right answer may lie.
struct Spread {
  std::vector<Mode> estimates{};  // other ways to `want`
  std::optional<double> step{};   // by which each input moves; else by a rounding step
  // A result that moves by this share of its size has no digit to trust.
  double rough_share = 0.5;
  std::string_view reason = "rounding";
};

// What a check demands. As a function, it is that check's judge.
struct Agreement {
  Mismatch dtypes = Mismatch::kIsWrong;
  Mismatch shapes = Mismatch::kIsWrong;
  Values values = Values::kRounded;
  Leniency leniency{};
  Excuse excuse = usual_excuse;
  Spread spread{};
  // Modes that must agree with the last of them first, or the fault is not this check's to report.
  std::vector<Mode> premise{};
  // Whether it is a fault that only one mode raised this.
  std::function<bool(const Facts&, const Outcome&)> is_wrong_to_raise{};

  Verdict operator()(Facts& facts) const;
  // Of this mode's results against the trusted ones, both of which have been returned.
  Verdict judge_results(Facts& facts, const Mode& tested) const;
};

// Why values cannot be judged for such inputs; nothing if they can.
std::optional<Inconclusive> unfit_inputs(const Facts& facts);
// The verdict, unless both modes have returned.
std::optional<Verdict> judge_endings(Facts& facts, const Agreement& agreement = {});
// For a mode that has not returned.
Inconclusive without_result(const Outcome& outcome, std::string_view side, const Library& library);
// Agreement, as far as these results have anything to compare.
Verdict agreement_on(const std::vector<Result>& results, bool needs_numbers);
// Whether every one of these gives the very results of `first`.
bool repeats(Facts& facts, std::vector<Mode> modes, const Outcome& first);
// For is_wrong_to_raise: the inputs are tame, and the error does not admit to a gap.
bool is_unexpected_error(const Facts& facts, const Outcome& error);

}  // namespace tensorhound
