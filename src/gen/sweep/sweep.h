// The plan for one API. Its cells are all pairs of levels, and the triples of a dtype, a length and
// an implementation. A verdict covers all the cells of its call, and each call is made to cover
// many.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "gen/sweep/factors.h"
#include "ir/sweep_record.h"

namespace tensorhound {

struct Implementation {
  std::string key;   // the same in every run
  std::string name;  // for people; several may share one
  // Brings a call into its range. False if it does not apply.
  std::function<bool(Call&)> fit;
  double least_elements = 0;
  double most_elements = HUGE_VAL;
  bool is_cheap = true;  // enough to serve the pairs that name no implementation
};

// What the cells of earlier runs are to this one.
enum class EarlierCells : uint8_t { kCountOnly, kComeLast, kAreDone };

class Sweep {
 public:
  using CellId = size_t;
  struct Aimed {
    Call call;
    CellId cell;
  };

  Sweep(Factors factors, size_t most_implementations, EarlierCells earlier, uint64_t seed);

  Factors& factors() { return factors_; }
  // Plans its cells. Implementations count from 0, in the order in which they are added.
  size_t add(Implementation implementation);

  // A call for its most ordinary cell that is still open. Nothing once there is none, or while
  // that cell needs more elements than it may have now. It passes over cells beyond
  // `most_elements`.
  std::optional<Aimed> next(size_t implementation, double most_elements, double most_elements_now);
  // Whether it has yet to try each of its ordinary cells once.
  bool is_under_way(size_t implementation) const;
  // Whether next() has nothing more to give.
  bool is_done(size_t implementation) const;
  // False if the row has no open cell for it. Otherwise no further call aims at those cells, until
  // release().
  bool claim(size_t implementation, const Row& row);
  void release() { ++batch_; }

  void cover(size_t implementation, const Row& row);
  // The call for this cell was none for it. Cells that this keeps happening to are ruled out.
  void refuse(size_t implementation, CellId aim);

  // Takes in what other runs and jobs have swept, and gives all of it together.
  SweptCells merged_with(const SweptCells& others);
  SweepSummary summary() const;

 private:
  struct Cell {
    // Levels from Factors come first, and then one for each implementation.
    std::array<LevelId, 3> levels;
    size_t size;
    uint32_t digest;
    int rarity;
    double least_elements = 0;
    bool is_covered = false;
    bool was_covered = false;  // by another run
    bool was_ruled_out = false;
    int aims = 0;
    int refusals = 0;
    uint64_t claimed_in = 0;

    std::span<const LevelId> parts() const { return std::span(levels).first(size); }
  };
  struct Lane {
    Implementation implementation;
    std::vector<CellId> order{};
    size_t position = 0;  // goes through `order` several times
    size_t verdicts = 0;
    size_t refusals = 0;
    std::vector<CellId> triples{};  // by dtype, and then by length
  };

  CellId add_cell(std::initializer_list<LevelId> levels);
  void recall(Cell& cell) const;
  void name_levels(const std::vector<bool>& is_seen, SweepSummary& summary) const;
  LevelId level_of(size_t implementation) const {
    return factors_.levels().size() + implementation;
  }
  CellId pair(LevelId one, LevelId other) const { return pairs_[(one * width_) + other]; }
  template <typename Visitor>
  void for_each_cell(size_t implementation, const Row& row, const Visitor& visit);
  bool is_ruled_out(const Cell& cell) const;
  bool is_open(const Cell& cell) const;
  bool is_due(const Cell& cell, size_t implementation, size_t pass) const;
  std::optional<LevelId> best_level(size_t factor, size_t implementation, const Row& chosen,
                                    int most_rarity);
  Row row_for(const Cell& cell, size_t implementation, bool is_plain);
  std::optional<Call> call_for(const Cell& cell, size_t implementation, bool is_plain,
                               double most_elements);

  Factors factors_;
  EarlierCells earlier_;
  Random random_;
  SweptCells remembered_;
  size_t width_;
  std::vector<uint64_t> digests_;  // by level
  std::vector<Cell> cells_;
  std::vector<CellId> pairs_;
  size_t shared_cells_ = 0;  // the first ones, which name no implementation
  std::vector<Lane> lanes_;
  uint64_t batch_ = 1;
};

}  // namespace tensorhound
