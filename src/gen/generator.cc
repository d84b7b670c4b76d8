#include "gen/generator.h"

#include <algorithm>

#include "gen/edges.h"

namespace tensorhound {
namespace {

constexpr size_t kWalkers = 32;
// Keeps Z3, at milliseconds a model, to a small share of the time.
constexpr size_t kWalksPerRegion = 8000;
constexpr int kShortRepair = 8;
constexpr int kLongRepair = 100;
constexpr int kTriesPerWalk = 4;
constexpr int kFailuresBeforeSolving = 40;
constexpr double kEdgeShare = 0.3;

}  // namespace

Generator::Generator(const RuleSet& rules, const ValueLimits& limits, uint64_t seed)
    : rules_(rules), drawer_(seed, limits), breaches_(rules.rules.size()) {
  for (Call example : rules.examples) {
    example.signature = rules.signature;
    for_each_tensor(example, [&, stand_in = drawer_.dtype()](Tensor& tensor) {
      if (!drawer_.allows(tensor.dtype)) tensor.dtype = stand_in;
      tensor.fit_to_dtype();
    });
    if (repairer_.repair(example, kLongRepair)) add_walker(std::move(example));
  }
  for (size_t attempt = 0; attempt < 2 * kWalkers && walkers_.size() < kWalkers; ++attempt) {
    Call call = drawer_.call(rules.signature);
    if (repairer_.repair(call, kLongRepair) && is_ordinary(call)) add_walker(std::move(call));
  }
  for (int attempt = 0; attempt < 4 && walkers_.empty(); ++attempt) {
    if (std::optional<Call> call = solve(nullptr)) add_walker(std::move(*call));
  }
}

void Generator::add_walker(Call call) {
  if (walkers_.size() < kWalkers) {
    walkers_.push_back(std::move(call));
  } else {
    random_.pick(walkers_) = std::move(call);
  }
}

std::optional<Call> Generator::solve(const Rule* to_break) {
  if (!solver_) solver_ = std::make_unique<Solver>(rules_, drawer_);
  std::optional<Call> call = solver_->solve(to_break);
  if (!call) return std::nullopt;
  // The solver is not told the limit on elements, or which numbers each dtype holds.
  for_each_tensor(*call, [&](Tensor& tensor) {
    while (tensor.shape.elements() > drawer_.limits().max_elements) {
      *std::ranges::max_element(tensor.shape) /= 2;
    }
  });
  return repairer_.repair(*call, kLongRepair, to_break) ? call : std::nullopt;
}

Call Generator::walk() {
  if (++walks_ % kWalksPerRegion == 0 && !rules_.rules.empty()) {
    if (std::optional<Call> call = solve(nullptr)) add_walker(std::move(*call));
  }
  Call& walker = random_.pick(walkers_);
  Call call;
  for (int attempt = 0; attempt < kTriesPerWalk; ++attempt) {
    call = walker;
    do {
      mutator_.step(call);
    } while (random_.chance(0.5));
    if (!repairer_.repair(call, kShortRepair)) continue;
    // Edges are visited but not settled in: nearly every rule holds of an empty tensor.
    if (is_ordinary(call) || !is_ordinary(walker)) walker = call;
    return call;
  }
  return walker;
}

void Generator::try_edges(Call& call, const Rule* to_break) {
  if (!drawer_.limits().is_plain && random_.chance(kEdgeShare)) {
    Call edged = call;
    do {
      add_edge(edged, drawer_);
    } while (random_.chance(0.4));
    if (repairer_.repair(edged, kShortRepair, to_break)) call = std::move(edged);
  }
  mutator_.finish(call);
}

Call Generator::valid() {
  Call call = walk();
  try_edges(call, nullptr);
  return call;
}

std::optional<Call> Generator::valid_near(const Call& parent) {
  Call call = parent;
  call.signature = rules_.signature;
  do {
    // Most of a library's code is one copy for each dtype, and a path to it is worth trying in all.
    if (random_.chance(0.3)) {
      mutator_.replace_dtype_everywhere(call, random_.pick(drawer_.limits().dtypes));
    } else if (random_.chance(0.2)) {
      mutator_.stretch(call);
    } else {
      mutator_.step(call);
    }
  } while (random_.chance(0.4));
  if (!repairer_.repair(call, kShortRepair)) return std::nullopt;
  try_edges(call, nullptr);
  return call;
}

std::optional<Call> Generator::solved() {
  std::optional<Call> call = solve(nullptr);
  if (call) mutator_.finish(*call);
  return call;
}

Call Generator::drawn() {
  Call call = drawer_.call(rules_.signature);
  mutator_.finish(call);
  return call;
}

std::optional<Call> Generator::breaking_one_rule() {
  if (breaches_.empty()) return std::nullopt;
  return breaking(random_.below(breaches_.size()));
}

std::optional<Call> Generator::breaking(size_t rule_index) {
  const Rule* rule = &rules_.rules[rule_index];
  Breach& breach = breaches_[rule_index];
  Call call = walk();
  if (breach.last && random_.chance(0.3)) {
    call = *breach.last;
    mutator_.step(call);
  } else if (!drawer_.limits().is_plain && random_.chance(0.2)) {
    add_edge(call, drawer_);
  }
  if (!repairer_.repair(call, kShortRepair, rule)) {
    if (!breach.last && ++breach.failures == kFailuresBeforeSolving) breach.last = solve(rule);
    return std::nullopt;
  }
  breach.last = call;
  try_edges(call, rule);
  return call;
}

Call Generator::wild_near(Call start) {
  for (int attempt = 0; attempt < kTriesPerWalk; ++attempt) {
    Call call = start;
    while (random_.chance(0.4)) mutator_.step(call);
    do {
      add_edge(call, drawer_);
    } while (random_.chance(0.6));
    if (random_.chance(0.03)) add_foreign_value(call, random_);
    mutator_.finish(call);
    if (drawer_.is_within_limits(call)) return call;
  }
  mutator_.finish(start);
  return start;
}

}  // namespace tensorhound
