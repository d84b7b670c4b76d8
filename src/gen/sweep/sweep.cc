#include "gen/sweep/sweep.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr int kRefusalsOfACell = 2;
constexpr size_t kRefusalsOfAnImplementation = 16;
constexpr int kStartsPerCell = 6;
constexpr double kElementsOfAnyStart = 256;
// The first pass packs many cells into each call. One of those may have spoilt it, so the later
// ones aim at one cell alone. The last is for the cells of earlier runs.
constexpr size_t kPassesOverOpenCells = 3;
// A call may have levels up to this rarity, even if its own cell is more ordinary.
constexpr int kRarityOfAnyCall = 1;

bool has_level(std::span<const LevelId> row, LevelId level) {
  return std::ranges::count(row, level) > 0;
}

std::vector<uint32_t> sorted_once(std::vector<uint32_t> digests) {
  std::ranges::sort(digests);
  digests.erase(std::ranges::unique(digests).begin(), digests.end());
  return digests;
}

}  // namespace

Sweep::Sweep(Factors factors, size_t most_implementations, EarlierCells earlier, uint64_t seed)
    : factors_(std::move(factors)),
      earlier_(earlier),
      random_(seed),
      width_(factors_.levels().size() + most_implementations),
      pairs_(width_ * width_) {
  const std::vector<Factors::Level>& levels = factors_.levels();
  for (const Factors::Level& level : levels)
    digests_.push_back(stable_hash(
        level.name,
        stable_hash(factors_.names()[level.factor], level.factor < Factors::kFirstOption ? 1 : 2)));
  for (LevelId one = 0; one < levels.size(); ++one) {
    for (LevelId other = one + 1; other < levels.size(); ++other) {
      if (levels[one].factor != levels[other].factor) add_cell({one, other});
    }
  }
  shared_cells_ = cells_.size();
}

Sweep::CellId Sweep::add_cell(std::initializer_list<LevelId> levels) {
  Cell cell{{}, levels.size(), 0, 0};
  std::ranges::copy(levels, cell.levels.begin());
  uint64_t sum = 0;
  for (const LevelId level : levels) {
    sum += Random(digests_[level]).next();
    if (level >= factors_.levels().size()) continue;
    cell.rarity += factors_.levels()[level].rarity;
    cell.least_elements += factors_.levels()[level].least_elements;
  }
  cell.digest = static_cast<uint32_t>(sum >> 32);
  recall(cell);
  if (cell.size == 2)
    pairs_[(cell.levels[0] * width_) + cell.levels[1]] =
        pairs_[(cell.levels[1] * width_) + cell.levels[0]] = cells_.size();
  cells_.push_back(cell);
  return cells_.size() - 1;
}

void Sweep::recall(Cell& cell) const {
  cell.was_covered = std::ranges::binary_search(remembered_.covered, cell.digest);
  cell.was_ruled_out = std::ranges::binary_search(remembered_.ruled_out, cell.digest);
}

size_t Sweep::add(Implementation implementation) {
  const size_t index = lanes_.size();
  const LevelId own = level_of(index);
  digests_.push_back(stable_hash(implementation.key));
  Lane& lane = lanes_.emplace_back(Lane{std::move(implementation)});
  const CellId first = cells_.size();
  for (LevelId level = 0; level < factors_.levels().size(); ++level) add_cell({level, own});
  // Dtypes come first, so the others are tried with one that it takes.
  for (Cell& cell : std::span(cells_).subspan(first)) {
    if (!cell.was_covered && !call_for(cell, index, true, HUGE_VAL))
      cell.refusals = kRefusalsOfACell;
  }
  for (const LevelId dtype : factors_.levels_of(Factors::kDType)) {
    for (const LevelId length : factors_.levels_of(Factors::kLength))
      lane.triples.push_back(add_cell({dtype, length, own}));
  }
  lane.order.resize(lane.implementation.is_cheap ? shared_cells_ : 0);
  std::iota(lane.order.begin(), lane.order.end(), 0);
  for (CellId id = first; id < cells_.size(); ++id) lane.order.push_back(id);
  random_.shuffle(lane.order);
  // The calls for triples cover most pairs on their way.
  std::ranges::stable_sort(lane.order, {}, [&](CellId id) {
    return std::pair(cells_[id].rarity + (cells_[id].size == 3 ? 0 : 1), id < shared_cells_);
  });
  return index;
}

template <typename Visitor>
void Sweep::for_each_cell(size_t implementation, const Row& row, const Visitor& visit) {
  for (size_t one = 0; one < row.size(); ++one) {
    visit(cells_[pair(row[one], level_of(implementation))]);
    for (size_t other = 0; other < one; ++other) visit(cells_[pair(row[one], row[other])]);
  }
  const std::span<const LevelId> dtypes = factors_.levels_of(Factors::kDType);
  const std::span<const LevelId> lengths = factors_.levels_of(Factors::kLength);
  if (row.size() > 1 && has_level(dtypes, row[0]) && has_level(lengths, row[1]))
    visit(cells_[lanes_[implementation].triples[((row[0] - dtypes.front()) * lengths.size()) +
                                                row[1] - lengths.front()]]);
}

// By what this run has seen.
bool Sweep::is_ruled_out(const Cell& cell) const {
  if (cell.is_covered) return false;
  if (cell.refusals >= kRefusalsOfACell) return true;
  const LevelId last = cell.parts().back();
  if (last < factors_.levels().size()) return false;
  const Lane& lane = lanes_[last - factors_.levels().size()];
  if (lane.verdicts == 0 && lane.refusals >= kRefusalsOfAnImplementation) return true;
  return cell.size == 3 && (is_ruled_out(cells_[pair(cell.levels[0], last)]) ||
                            is_ruled_out(cells_[pair(cell.levels[1], last)]));
}

bool Sweep::is_open(const Cell& cell) const {
  return !cell.is_covered && cell.claimed_in != batch_ &&
         (earlier_ == EarlierCells::kCountOnly || !(cell.was_covered || cell.was_ruled_out)) &&
         !is_ruled_out(cell);
}

bool Sweep::is_due(const Cell& cell, size_t implementation, size_t pass) const {
  const LevelId own = level_of(implementation);
  const auto is_beyond_it = [&](LevelId level) {
    return level != own && is_ruled_out(cells_[pair(level, own)]);
  };
  if (cell.aims >= static_cast<int>(kPassesOverOpenCells) ||
      std::ranges::any_of(cell.parts(), is_beyond_it))
    return false;
  if (pass < kPassesOverOpenCells) return is_open(cell);
  return cell.aims == 0 && !cell.is_covered && cell.claimed_in != batch_ && !is_ruled_out(cell);
}

// The one that makes the most open pairs with those that are chosen. Any will do for a dtype.
std::optional<LevelId> Sweep::best_level(size_t factor, size_t implementation, const Row& chosen,
                                         int most_rarity) {
  std::optional<LevelId> best;
  double most = factor == Factors::kDType ? -1 : 0.99;
  for (const LevelId level : factors_.levels_of(factor)) {
    const Cell& own = cells_[pair(level, level_of(implementation))];
    if (factors_.levels()[level].rarity > most_rarity || is_ruled_out(own)) continue;
    double gain = (0.9 * random_.unit()) + (is_open(own) ? 2 : 0);
    for (const LevelId other : chosen) gain += is_open(cells_[pair(level, other)]) ? 1 : 0;
    if (gain > most) best = level;
    most = std::max(most, gain);
  }
  return best;
}

// In the order in which they are to be set: options may change the shapes that the rest depend on.
Row Sweep::row_for(const Cell& cell, size_t implementation, bool is_plain) {
  Row row(cell.parts().begin(), cell.parts().end());
  std::erase(row, level_of(implementation));
  const auto factor_of = [&](LevelId level) { return factors_.levels()[level].factor; };
  const size_t own = row.size();
  for (size_t factor = 0; factor < (is_plain ? Factors::kDType + 1 : factors_.names().size());
       ++factor) {
    if (std::ranges::count(row, factor, factor_of) > 0) continue;
    // Long tensors are dear, so only their own cells get them.
    const int most = factor == Factors::kLength || is_plain
                         ? kRarityOfAnyCall
                         : std::max(kRarityOfAnyCall, cell.rarity);
    if (const auto level = best_level(factor, implementation, row, most)) row.push_back(*level);
  }
  // The cell's own options come after the others, which may undo what was set before them.
  std::ranges::rotate(row, row.begin() + static_cast<ptrdiff_t>(own));
  std::ranges::stable_sort(row, {}, [&](LevelId level) {
    return factor_of(level) >= Factors::kFirstOption ? 0 : 1 + factor_of(level);
  });
  return row;
}

std::optional<Call> Sweep::call_for(const Cell& cell, size_t implementation, bool is_plain,
                                    double most_elements) {
  const Implementation& target = lanes_[implementation].implementation;
  const auto is_own = [&](LevelId level) { return level == level_of(implementation); };
  for (int attempt = 0; attempt < kStartsPerCell; ++attempt) {
    const LevelId hardest =
        cell.levels[random_.below(cell.size == 3 || !is_own(cell.levels[1]) ? 2 : 1)];
    const bool starts_there =
        attempt % 2 == 1 && factors_.levels()[hardest].least_elements <= kElementsOfAnyStart;
    Call call =
        starts_there ? random_.pick(factors_.levels()[hardest].examples) : factors_.some_call();
    const Row wanted = row_for(cell, implementation, is_plain || attempt >= kStartsPerCell / 2);
    const auto is_set = [&](LevelId level) {
      return factors_.set(call, level, std::min(most_elements, target.most_elements)) ||
             !has_level(cell.parts(), level);
    };
    if (!std::ranges::all_of(wanted, is_set) || call.largest_tensor() < target.least_elements ||
        !target.fit(call))
      continue;
    const Row row = factors_.row_of(call);
    if (std::ranges::all_of(cell.parts(),
                            [&](LevelId level) { return is_own(level) || has_level(row, level); }))
      return call;
  }
  return std::nullopt;
}

std::optional<Sweep::Aimed> Sweep::next(size_t implementation, double most_elements,
                                        double most_elements_now) {
  Lane& lane = lanes_[implementation];
  while (!is_done(implementation)) {
    const size_t pass = lane.position / lane.order.size();
    const CellId id = lane.order[lane.position % lane.order.size()];
    Cell& cell = cells_[id];
    const bool is_wanted =
        cell.least_elements <= most_elements && is_due(cell, implementation, pass);
    if (is_wanted && cell.least_elements > most_elements_now) break;
    ++lane.position;
    if (!is_wanted) continue;
    const bool is_plain = cell.aims++ > 0;
    if (std::optional<Call> call = call_for(cell, implementation, is_plain, most_elements)) {
      claim(implementation, factors_.row_of(*call));
      return Aimed{std::move(*call), id};
    }
    ++cell.refusals;
  }
  return std::nullopt;
}

bool Sweep::is_under_way(size_t implementation) const {
  const Lane& lane = lanes_[implementation];
  return lane.position < lane.order.size() &&
         cells_[lane.order[lane.position]].rarity < Factors::kEdgeRarity;
}

bool Sweep::is_done(size_t implementation) const {
  const size_t passes = kPassesOverOpenCells + (earlier_ == EarlierCells::kComeLast ? 1 : 0);
  const Lane& lane = lanes_[implementation];
  return lane.position >= passes * lane.order.size() ||
         (lane.verdicts == 0 && lane.refusals >= kRefusalsOfAnImplementation);
}

bool Sweep::claim(size_t implementation, const Row& row) {
  bool has_news = false;
  for_each_cell(implementation, row, [&](Cell& cell) { has_news |= is_open(cell); });
  if (has_news) for_each_cell(implementation, row, [&](Cell& cell) { cell.claimed_in = batch_; });
  return has_news;
}

void Sweep::cover(size_t implementation, const Row& row) {
  ++lanes_[implementation].verdicts;
  for_each_cell(implementation, row, [](Cell& cell) { cell.is_covered = true; });
}

void Sweep::refuse(size_t implementation, CellId aim) {
  ++lanes_[implementation].refusals;
  Cell& cell = cells_[aim];
  ++cell.refusals;
  // Most often it is the dtype that an implementation lacks.
  if (cell.size == 3) ++cells_[pair(cell.levels[0], level_of(implementation))].refusals;
}

SweptCells Sweep::merged_with(const SweptCells& others) {
  SweptCells all = others;
  for (const Cell& cell : cells_) {
    if (cell.is_covered) all.covered.push_back(cell.digest);
    if (is_ruled_out(cell)) all.ruled_out.push_back(cell.digest);
  }
  all = {sorted_once(std::move(all.covered)), sorted_once(std::move(all.ruled_out))};
  std::erase_if(all.ruled_out,
                [&](uint32_t digest) { return std::ranges::binary_search(all.covered, digest); });
  remembered_ = others;
  for (Cell& cell : cells_) recall(cell);
  return all;
}

SweepSummary Sweep::summary() const {
  SweepSummary summary;
  std::vector<bool> is_seen(width_);
  const auto is_possible = [&](const Cell& cell) {
    return !cell.was_ruled_out && !is_ruled_out(cell);
  };
  std::vector<bool> has_an_implementation(width_);
  for (const Cell& cell : std::span(cells_).subspan(shared_cells_)) {
    for (const LevelId level : cell.parts())
      has_an_implementation[level] = has_an_implementation[level] || is_possible(cell);
  }
  for (const Cell& cell : cells_) {
    const bool is_covered = cell.is_covered || cell.was_covered;
    const bool is_planned = is_possible(cell) && has_an_implementation[cell.levels[0]] &&
                            has_an_implementation[cell.levels[1]];
    summary.covered += is_covered ? 1 : 0;
    summary.cells += is_covered || is_planned ? 1 : 0;
    for (const LevelId level : cell.parts()) is_seen[level] = is_seen[level] || is_covered;
  }
  name_levels(is_seen, summary);
  return summary;
}

void Sweep::name_levels(const std::vector<bool>& is_seen, SweepSummary& summary) const {
  for (size_t factor = 0; factor < factors_.names().size(); ++factor) {
    std::vector<std::string> names;
    bool has_the_default = false;
    for (const LevelId level : factors_.levels_of(factor)) {
      if (is_seen[level] && !factors_.levels()[level].repeats_the_default)
        names.push_back(factors_.levels()[level].name);
      has_the_default |= is_seen[level] && factors_.levels()[level].repeats_the_default;
    }
    if (factor < Factors::kFirstOption) summary.levels[factors_.names()[factor]] = names;
    if (factor >= Factors::kFirstOption && names.size() + (has_the_default ? 1 : 0) < 2)
      summary.unvaried.push_back(factors_.names()[factor]);
  }
  std::vector<std::string>& names = summary.levels["implementation"];
  for (size_t index = 0; index < lanes_.size(); ++index) {
    const std::string& name = lanes_[index].implementation.name;
    if (is_seen[level_of(index)] && std::ranges::count(names, name) == 0) names.push_back(name);
  }
}

}  // namespace tensorhound
