// Gets the verdicts on one batch of samples. Where compiling is what takes the time, the samples go
// through it as one pack, and then get more sets of values.
#pragma once

#include <map>
#include <span>

#include "campaign/calls/call_pack.h"
#include "campaign/calls/sample_supply.h"
#include "campaign/calls/scorekeeper.h"

namespace tensorhound {

// What a batch has cost one of its checks.
struct BatchCost {
  size_t samples = 0;
  double seconds = 0;  // only in proportion to the others'
  double nominal_seconds = 0;
  bool has_compared = false;
};

class BatchRunner {
 public:
  // With `is_patient`, a run gets all the time that its check allows.
  BatchRunner(const TestContext& context, SampleSupply& supply, Scorekeeper& scores,
              const Deadline& deadline, bool is_repeatable, bool is_patient)
      : context_(context),
        supply_(supply),
        scores_(scores),
        deadline_(deadline),
        is_repeatable_(is_repeatable),
        is_patient_(is_patient) {}

  // The first check of the first sample says whether they are packed, and get more values.
  std::map<const Check*, BatchCost> run(std::vector<Sample> samples);
  // Those on which the plain call has timed out.
  const std::vector<Call>& slow_calls() const { return slow_calls_; }

 private:
  // A sample with one set of values.
  struct Entry {
    Sample sample;
    Call first_call = sample.call;
    std::vector<Case> cases{};  // one for each check; none while it is not to be judged
    Recording recording{};
    bool has_compared = false;
    bool is_settled = false;  // it gets no more values
  };

  void give(Entry& entry, Call call) const;
  void record_trusted(std::span<Entry> entries);
  bool record_packed(std::span<Entry> entries, const CallPack& pack);
  void run_packed(std::span<Entry> entries);
  void run_more_values(std::span<Entry> entries, CallPack* pack, double first_seconds);
  void find_what_spoils(std::span<Entry> entries);
  void judge(std::span<Entry> entries, bool is_packed);
  void settle(Entry& entry, std::span<const Trial> trials);

  TestContext context_;
  SampleSupply& supply_;
  Scorekeeper& scores_;
  Deadline deadline_;
  bool is_repeatable_;
  bool is_patient_;
  const Check* lead_ = nullptr;
  bool has_more_values_ = true;
  int refusals_in_a_row_ = 0;
  std::map<const Check*, BatchCost> costs_;
  std::vector<Call> slow_calls_;
};

}  // namespace tensorhound
