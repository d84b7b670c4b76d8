// The judge that most oracles share: do two modes agree? An exact case allows no difference, and
// any other gives each element a budget. What exceeds it counts, unless a contract allows that
// answer, the element cannot be judged, or a control shows that the comparison says nothing.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/budget.h"
#include "oracle/check.h"
#include "oracle/masks.h"

namespace tensorhound {

// What it means when dtypes, or shapes, differ.
enum class Mismatch : uint8_t {
  kIsWrong,
  kIsFine,
  kIsIncomparable,
  kIsWrongIfOdd,  // a dtype, unless it is one that authors choose freely
};

enum class Values : uint8_t { kRounded, kExact, kIgnored };

// What a check demands. As a function, it is that check's judge.
struct Agreement {
  Mismatch dtypes = Mismatch::kIsWrong;
  Mismatch shapes = Mismatch::kIsWrong;
  Values values = Values::kRounded;
  Leniency leniency{};
  Masking masking = usual_mask;
  Spread spread{};
  // Modes that must agree with the last of them first, or the fault is not this check's to report.
  std::vector<Mode> premise{};
  // The modes need not mean the same, unless they agree on ordinary values in the same call.
  bool needs_trust = false;
  // Whether it is a fault that only one mode raised this.
  std::function<bool(Facts&, const Outcome&)> is_wrong_to_raise{};
  // Whether a difference is let pass where either mode gives other results when it runs again.
  bool excuses_varying = true;
  // The kind of clause by which a contract says that these two modes need not agree.
  std::optional<Promise> unless{};

  Verdict operator()(Facts& facts) const;
  // Of this mode's results against the trusted ones, both of which have been returned.
  Verdict judge_results(Facts& facts, const Mode& tested) const;
};

// Whether the modes agree when the case's inputs are given ordinary values, in several ranges.
bool agree_on_ordinary_values(Facts& facts, const Mode& tested, const Mode& trusted);
// The verdict, unless both modes have returned.
std::optional<Verdict> judge_endings(Facts& facts, const Agreement& agreement = {});
// For a mode that has not returned.
Inconclusive without_result(const Outcome& outcome, const char* refusal, const Library& library);
// Agreement, as far as these results have anything to compare.
Verdict agreement_on(const std::vector<Result>& results, bool needs_numbers);
// Whether every one of these gives the very results of `first`.
bool repeats(Facts& facts, std::vector<Mode> modes, const Outcome& first);
// For is_wrong_to_raise: the inputs are tame, and the error does not admit to a gap.
bool is_unexpected_error(const Facts& facts, const Outcome& error);
// Likewise, for a derivative. One that is refused on purpose is refused by a check of its own, and
// a formula that breaks does so in some operator, on operands that the caller never chose.
bool is_accident_of_differentiating(Facts& facts, const Outcome& error);

}  // namespace tensorhound
