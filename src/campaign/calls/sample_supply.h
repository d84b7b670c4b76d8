// Gives the checks of one API their calls: by the sweep while that has open cells, and then from
// those that fuzzing brings.
#pragma once

#include <map>
#include <optional>

#include "campaign/calls/call_pool.h"
#include "campaign/calls/sample.h"
#include "campaign/calls/size_budget.h"
#include "campaign/calls/variety.h"
#include "store/workspace.h"

namespace tensorhound {

struct SupplyOptions {
  double most_elements = 0;
  bool is_repeatable = true;
  bool is_first_turn = true;  // of this API in this run
  uint64_t seed = 0;
};

class SampleSupply {
 public:
  SampleSupply(const ValueLimits& limits, const TestContext& context, const Checks& checks,
               const SupplyOptions& options, Workspace& workspace);

  void offer(const Call& call, bool was_accepted);
  CallPool& pool() { return pool_; }
  SizeBudget& sizes() { return sizes_; }

  // Adds to the sweep the checks that have turned out to apply.
  void plan();
  bool is_planned(const Check& check) const { return implementations_.contains(&check); }
  bool is_sweeping(const Check& check) const;
  bool has_swept(const Check& check) const {
    return !is_planned(check) || sweep_.is_done(implementations_.at(&check));
  }

  std::optional<Sample> draw(const Check& check);
  // As it was accepted, but for its values.
  std::optional<Sample> draw_small(const Check& check);
  static bool has_size_for(const Check& check, const Call& call);
  // Whether the check is worth running on a call that was drawn for another.
  bool is_served_by(const Sample& sample, const Check& check);
  // The samples of one batch aim at different cells.
  void end_batch() { sweep_.release(); }
  // With the same types, strides and options, so that nothing is compiled again. The first rounds
  // go through the classes of values.
  Call with_other_values(const Call& call, size_t round);

  void note(const Sample& sample, const Check& check, const Verdict& verdict);
  // Adds its cells to those in the workspace.
  SweepSummary save();

 private:
  std::optional<Sample> sweep_or_search(const Check& check);
  std::optional<Sample> draw_for_variety(const Check& check);
  std::optional<Call> search(const Check& check);
  Sample sample_of(const Call& call, const Check& check);
  std::vector<std::string> parameters_never_given() const;

  TestContext context_;
  const Checks& checks_;
  Workspace& workspace_;
  Random random_;
  CallPool pool_{context_, random_};
  SizeBudget sizes_;
  double most_swept_elements_;
  Sweep sweep_;
  std::map<const Check*, size_t> implementations_;
  Variety variety_;
  Call prepared_;  // kept for its memory
};

}  // namespace tensorhound
