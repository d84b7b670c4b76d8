#include "fuzz/investigator.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

constexpr size_t kCallsThatMayBeToBlame = 200;
constexpr double kShrinkSeconds = 4;

// On a logarithmic scale. Any whole number may be a size, even inside a tensor.
double work_asked_by(const Call& call) {
  double work = 0;
  for (const Value& argument : call.arguments) {
    for_each_leaf(argument, [&](const Value& leaf) {
      const Tensor& tensor = leaf.tensor;
      const bool holds_sizes =
          leaf.kind == Kind::kTensor && traits(tensor.dtype).holds_whole_numbers();
      work += holds_sizes ? tensor.shape.elements() * std::log1p(std::abs(tensor.high))
                          : std::log1p(std::min(1e4, std::abs(static_cast<double>(leaf.integer))));
    });
  }
  return work;
}

}  // namespace

void Investigator::report(Finding finding, std::span<const Call> history) {
  // A call that asks for much work may only be slow, so of those that wait, the smallest is tried.
  for (Case& open : queue_) {
    if (finding.kind == "hang" && open.finding.fingerprint == finding.fingerprint &&
        work_asked_by(history.back()) < work_asked_by(open.history.back()))
      open.history = {history.back()};
  }
  if (!ledger_.claim(finding.fingerprint, api_.name)) return;
  finding = make_suspect(std::move(finding), history.back(), api_).finding;
  if (!ledger_.note(finding)) return;
  history =
      history.last(finding.kind == "crash" ? std::min(history.size(), kCallsThatMayBeToBlame) : 1);
  queue_.push_back({std::move(finding), {history.begin(), history.end()}});
}

// Quicker than the script, which has to import the library.
bool Investigator::call_still_fails(const Finding& finding, const Deadline& deadline) {
  if (finding.api != api_.name || !finding.fails_by_itself()) return false;
  const auto again = isolate(std::array{stored_call(finding)}, api_, executor_, deadline);
  return again && again->finding.fingerprint == finding.fingerprint;
}

void Investigator::resume(const Deadline& deadline) {
  for (Finding& finding : ledger_.workspace().findings_reached_through(api_.name)) {
    const bool is_own_pending = finding.state == FindingState::kPending && finding.api == api_.name;
    if (!is_own_pending && finding.state != FindingState::kConfirmed) continue;
    if (!ledger_.claim(finding.fingerprint, api_.name)) continue;
    if (is_own_pending && finding.fails_by_itself()) {
      queue_.push_back({finding, {stored_call(finding)}});
    } else if (!call_still_fails(finding, deadline)) {
      ledger_.recheck(finding, executor_, deadline);
      continue;
    }
    ledger_.record(finding);
  }
}

void Investigator::work(const std::vector<RuleSet>& rules, const ConfirmationTime& time,
                        bool with_hangs) {
  std::ranges::stable_partition(queue_,
                                [](const Case& open) { return open.finding.kind != "hang"; });
  while (!queue_.empty() && (with_hangs || queue_.front().finding.kind != "hang") &&
         !time.all.passed()) {
    investigate(queue_.front(), rules, {time.shrinking.within(kShrinkSeconds), time.all});
    queue_.pop_front();
    executor_.forget_state();
  }
}

void Investigator::investigate(const Case& open, const std::vector<RuleSet>& rules,
                               const ConfirmationTime& time) {
  const std::optional<Suspect> suspect = isolate(open.history, api_, executor_, time.all);
  if (time.all.passed()) return;
  if (!suspect || suspect->finding.fingerprint != open.finding.fingerprint) {
    Finding dismissed = open.finding;
    dismissed.state = FindingState::kUnreproduced;
    ledger_.record(dismissed);
    // By itself it may show as another bug.
    if (!suspect || !ledger_.claim(suspect->finding.fingerprint, api_.name) ||
        !ledger_.note(suspect->finding))
      return;
  }
  ledger_.record(confirm(*suspect, api_, rules, executor_, time));
}

}  // namespace tensorhound
