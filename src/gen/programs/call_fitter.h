// Makes a call around values that exist already: it puts them into a call that the rules accept,
// and repairs the other arguments.
#pragma once

#include <optional>
#include <span>

#include "gen/programs/operations.h"
#include "gen/repairer.h"
#include "ir/program.h"

namespace tensorhound {

struct Operand {
  std::optional<ValueId> id;  // none for a tensor that is to become an input
  Tensor tensor;
};

struct FittedCall {
  Call call;       // with references to the operands that it takes
  Call by_itself;  // with their recipes instead
};

class CallFitter {
 public:
  explicit CallFitter(Drawer& drawer) : drawer_(drawer), random_(drawer.random()) {}

  // The call takes the first of `wanted` if it takes any tensor, the others if it has room, and
  // perhaps some of `offered`. It may still be invalid, since rules are not the last word. With
  // `wants_unlike`, its other tensors tend to differ in shape from the first.
  std::optional<FittedCall> fit(Operation& operation, std::span<const Operand> wanted,
                                std::span<const Operand> offered, bool wants_unlike = false);

 private:
  struct Binding {
    Slot slot;
    Operand operand;
  };

  Call starting_call(const Operation& operation, const RuleSet& rules);
  void adapt(Call& call, Slot slot, const Tensor& tensor);
  void vary_options(Call& call, const Tensor* model);
  void vary_argument(Value& argument, const Type& type, const Tensor& model);
  std::vector<int64_t> list_from(const Shape& shape);
  Value scalar_beside(const Tensor& model);
  void make_unlike(Shape& shape, Call& call);
  void make_a_part(Shape& shape, Call& call);
  void vary_free_tensors(Call& call, bool wants_unlike);
  void join(Call& call, const RuleSet& rules, Slot slot, std::span<const Operand> offered);
  std::vector<Slot> free_tensors(const Call& call) const;
  void bind(Call& call, Slot slot, const Operand& operand);
  bool repair(Call& call, const RuleSet& rules, int steps);

  Drawer& drawer_;
  Random& random_;
  std::vector<Binding> bindings_;
};

}  // namespace tensorhound
