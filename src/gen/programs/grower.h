// Grows programs a call at a time. It knows no operator: the rules say what may follow, and running
// says what did.
#pragma once

#include <optional>
#include <vector>

#include "exec/introspection.h"
#include "gen/programs/draft.h"

namespace tensorhound {

class Grower {
 public:
  // `length` is the number of calls in a program; 0 lets it vary. The references must outlive it.
  Grower(OperationPool& pool, const Tracer& tracer, const ValueLimits& limits, size_t length,
         uint64_t seed);
  Grower(const Grower&) = delete;
  Grower& operator=(const Grower&) = delete;

  // Those that have the most in common with the targets are used the most.
  void use_patterns(std::vector<Pattern> patterns);
  // With `takes_numbers`, scalars tend to be arguments of the compiled function.
  std::optional<Program> grow(bool takes_numbers);

 private:
  std::vector<Operation*> planned_targets();
  Operation* some_joint();
  void add_all(const std::vector<Operation*>& operations, double share_of_joints);
  void add_shared_inputs();
  std::optional<ValueId> add(Operation* operation, std::vector<Operand> wanted = {},
                             bool is_outside = false);
  std::optional<ValueId> try_adding(Operation& operation, const std::vector<Operand>& wanted,
                                    bool is_outside);
  std::vector<Operand> some_operand(bool is_last_resort);
  std::vector<Operand> operands_of_a_write();
  std::optional<Operand> sibling_of(ValueId view, bool of_a_new_input);
  std::optional<ValueId> constant_like(const Tensor& tensor);
  bool has_the_shape_of_its_operand(ValueId view) const;
  Operand operand(ValueId id) const { return {id, *draft_.value(id).tensor}; }

  OperationPool& pool_;
  const Tracer& tracer_;
  size_t length_;
  Drawer drawer_;
  Random& random_ = drawer_.random();
  CallFitter fitter_{drawer_};
  std::vector<Pattern> patterns_;
  std::vector<double> pattern_weights_;
  bool is_a_pattern_wanted_ = false;
  Draft draft_{tracer_, drawer_};
  bool takes_numbers_ = false;
};

}  // namespace tensorhound
