// Small changes to a call. They keep to the types of the call's signature and know no rules.
#pragma once

#include "gen/drawer.h"
#include "ir/slot.h"

namespace tensorhound {

class Mutator {
 public:
  explicit Mutator(Drawer& drawer) : drawer_(drawer), random_(drawer.random()) {}

  // One ordinary change, anywhere or in one argument.
  void step(Call& call);
  void step_in(Call& call, size_t parameter);

  void redraw(Call& call, Slot slot);
  // One of the call's dtypes becomes this one.
  void replace_dtype_everywhere(Call& call, DType new_dtype);
  // Makes one size long enough for unrolled and blocked loops.
  void stretch(Call& call);
  // Gives the slot this value, as the evaluator reads it. False if the slot cannot hold it.
  bool assign(Call& call, Slot slot, double target);

  // The last step before a call is used: gives every tensor new elements, and a layout that the
  // library has.
  void finish(Call& call);

 private:
  void replace_size_everywhere(Call& call);
  void change_rank_everywhere(Call& call);
  void set_length(Call& call, size_t parameter, size_t length);
  void set_rank(Tensor& tensor, size_t rank, const Call& context);
  bool assign_in_tensor(Call& call, Slot slot, double target);

  Drawer& drawer_;
  Random& random_;
  std::vector<Slot> slots_;
};

// Changes a size wherever it stands: in shapes, integer arguments and the ends of index ranges.
void replace_size(Call& call, int64_t old_size, int64_t new_size);
// Offsets that ran from 0 to the old size then run to the new one.
void move_last_offset(Tensor& tensor, int64_t old_size, int64_t new_size);

}  // namespace tensorhound
