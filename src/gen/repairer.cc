#include "gen/repairer.h"

#include <cmath>

namespace tensorhound {
namespace {

constexpr int kTriesPerStep = 6;

}  // namespace

bool Repairer::repair(Call& call, int steps, const Rule* to_break) {
  while (const Rule* wrong = some_wrong_rule(call, to_break)) {
    if (steps-- == 0) return false;
    mend(call, *wrong, wrong == to_break);
  }
  return drawer_.is_within_limits(call) && call.conforms_to(*rules_.signature);
}

const Rule* Repairer::some_wrong_rule(const Call& call, const Rule* to_break) {
  const size_t count = rules_.rules.size();
  size_t index = random_.below(count);
  for (size_t left = count; left > 0; --left) {
    const Rule& rule = rules_.rules[index];
    if (is_broken(rule.program, call) != (&rule == to_break)) return &rule;
    if (++index == count) index = 0;
  }
  return nullptr;
}

// A value for a slot that would close one of the traced comparisons, were the slot one of its
// sides, a summand or a factor.
double Repairer::aim(double current) {
  auto [own, other] = random_.pick(before_.comparisons);
  if (other == current || (own != current && random_.chance(0.5))) std::swap(own, other);
  const double past =
      random_.chance(0.5) ? 0 : static_cast<double>(random_.pick(std::array{-1, 1, -1, 1, -2, 2}));
  if (own == current) return other + past;
  const double scaled = current * other / own;
  if (scaled == std::floor(scaled) && random_.chance(0.5)) return scaled;
  return current + (other - own) + past;
}

void Repairer::mend(Call& call, const Rule& rule, bool should_break) {
  evaluate(rule.program, call, before_);
  for (const Slot leaf : pinned_) {
    std::erase_if(before_.reads, [&](Slot read) {
      return read.parameter == leaf.parameter &&
             (read.item == leaf.item || read.field <= Field::kLength);
    });
  }
  if (before_.reads.empty()) return;
  for (int attempt = 1;; ++attempt) {
    const Slot slot = random_.pick(before_.reads);
    saved_ = call.arguments[slot.parameter];
    bool is_aimed = !before_.comparisons.empty() && random_.chance(0.75);
    if (is_aimed) {
      const double target = aim(read_slot(call, slot));
      // Emptying a tensor satisfies most rules about it, and would drain the walk of real work.
      const bool empties = slot.field == Field::kSize && target == 0;
      is_aimed = (!empties || should_break) && mutator_.assign(call, slot, target);
    }
    if (!is_aimed) mutator_.redraw(call, slot);

    const bool is_broken_now = evaluate(rule.program, call, after_) == 0;
    const bool got_further = !should_break && after_.progress > before_.progress;
    // The last change stays even if it did not help: some rules need two.
    if (is_broken_now == should_break || got_further || attempt == kTriesPerStep) return;
    call.arguments[slot.parameter] = saved_;
  }
}

}  // namespace tensorhound
