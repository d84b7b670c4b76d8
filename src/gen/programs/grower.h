// Grows programs a call at a time. It knows no operator: the rules say what may follow, and running
// says what did.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "exec/introspection.h"
#include "gen/programs/draft.h"
#include "gen/programs/program_sweep.h"

namespace tensorhound {

struct GrowthOptions {
  ValueLimits limits;
  size_t length = 0;              // the calls in a program; 0 lets it vary
  bool is_choosy = false;         // a compile costs far more than many tries at a better call
  double most_long_elements = 0;  // of a tensor in a variant
  double variants = 0;            // of each new program, on average
  // Its faults lie in single operators, some of which compute whole numbers in floating point.
  bool is_for_a_converter = false;
};

class Grower {
 public:
  // The pool and the tracer must outlive it.
  Grower(OperationPool& pool, const Tracer& tracer, const GrowthOptions& options, uint64_t seed);
  Grower(const Grower&) = delete;
  Grower& operator=(const Grower&) = delete;

  // Those that have the most in common with the targets are used the most.
  void use_patterns(std::vector<Pattern> patterns);
  // It has led the compiler to new code, so some of the next programs are its mutants.
  void remember(Program program);
  // With `takes_numbers`, scalars tend to be arguments of the compiled function.
  std::optional<Program> grow(bool takes_numbers);

 private:
  // Calls that matter to a compiler, but would lose against those that are easier to fit.
  enum class Wish : uint8_t {
    kNone,
    kWholeView,      // it is taken out, and what depends on it may be forgotten
    kUnlikeOperands  // one broadcasts, or covers only a part of the other
  };

  // What the operands of a target are made of. Each target goes through all of these in turn.
  enum class Operands : uint8_t {
    kSameTwice,
    kViewFirst,
    kConstantSecond,
    kCastTwice,
    kViewSecond,
    kConstantFirst
  };
  static constexpr size_t kKindsOfOperands = static_cast<size_t>(Operands::kConstantFirst) + 1;

  std::optional<Program> new_program(bool takes_numbers);
  std::optional<Program> single_call(Operation* operation);
  std::vector<Operand> operands_of_kind(Operands kind);
  void add_target(Operation* operation);
  std::vector<Operation*> planned_targets();
  Operation* some_joint();
  bool add_some_near_miss();
  bool add_some_mutant();
  void add_targets();
  void add_all(const std::vector<Operation*>& operations, double share_of_joints);
  void add_shared_inputs();
  std::optional<ValueId> add(Operation* operation, std::vector<Operand> wanted = {},
                             bool is_outside = false);
  std::optional<ValueId> try_adding(Operation& operation, const std::vector<Operand>& wanted,
                                    bool is_outside, Wish wish);
  std::vector<Operand> some_operand(bool is_last_resort);
  std::vector<Operand> operands_of_a_write();
  std::optional<Operand> sibling_of(ValueId view, bool of_a_new_input);
  std::optional<ValueId> constant_like(const Tensor& tensor);
  bool fulfils(Wish wish, ValueId id) const;
  Operand operand(ValueId id) const { return {id, *draft_.value(id).tensor}; }

  OperationPool& pool_;
  const Tracer& tracer_;
  size_t length_;
  int tries_per_wish_;
  bool is_for_a_converter_;
  Drawer drawer_;
  Random& random_ = drawer_.random();
  CallFitter fitter_{drawer_};
  std::vector<Pattern> patterns_;
  std::vector<double> pattern_weights_;
  std::vector<size_t> pattern_uses_;
  bool is_a_pattern_wanted_ = false;
  std::deque<Program> corpus_;  // the newest first
  Draft draft_{tracer_, drawer_};
  bool takes_numbers_ = false;
  ProgramSweep sweep_;
  double variants_per_program_;
  double variants_due_ = 0;
  size_t new_programs_ = 0;
  Program last_new_program_;
};

}  // namespace tensorhound
