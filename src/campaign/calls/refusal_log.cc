#include "campaign/calls/refusal_log.h"

#include <algorithm>

#include "exec/outcome_kind.h"
#include "ir/tier.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kMostErrors = 64;
constexpr size_t kCallsKeptOfAnError = 128;
constexpr size_t kCallsTriedOfAnError = 2;

bool is_a_test(const std::string& statement) {
  return statement.starts_with("assert ") || statement.starts_with("if ");
}

}  // namespace

void RefusalLog::add(const Call& call, const Outcome& error) {
  const bool is_stated = is_a_test(error.statement);
  const std::string key = is_stated
                              ? error.statement
                              : error.statement + error.error_type + mask_message(error.message);
  if (rarity_of(call) > 0 || (errors_.size() == kMostErrors && !errors_.contains(key))) return;
  const auto [found, is_new] = errors_.try_emplace(key);
  Error& kept = found->second;
  if (is_new) {
    kept.text = printable(is_stated                 ? error.statement
                          : error.statement.empty() ? error.error_type + ": " + gist_of(error)
                                                    : error.error_type + " in " + error.statement,
                          160);
    kept.is_of_a_name = error.error_type == "NameError";
  }
  ++limits_[kept.text];
  // The test of an assert may itself go wrong.
  if (kept.was_taken || (is_stated && error.error_type == "AssertionError")) return;
  // Each call has the same chance to be among those that are kept.
  const size_t place =
      ++kept.count <= kCallsKeptOfAnError ? kept.calls.size() : random_.below(kept.count);
  if (place == kept.calls.size() && place < kCallsKeptOfAnError) kept.calls.emplace_back();
  if (place < kept.calls.size()) kept.calls[place] = call;
}

std::vector<Call> RefusalLog::take_likely_accidents(const AcceptedKinds& accepted) {
  std::vector<Call> likely;
  for (auto& [key, error] : errors_) {
    std::ranges::stable_sort(error.calls, {}, &Call::largest_tensor);
    size_t taken = 0;
    for (const Call& call : error.calls) {
      if ((error.is_of_a_name || accepted.has_one_like(call)) && ++taken <= kCallsTriedOfAnError)
        likely.push_back(call);
    }
    if (taken > 0) error.calls.clear();
    error.was_taken |= taken > 0;
  }
  return likely;
}

}  // namespace tensorhound
