// Judges the recorded calls of one API as they were made, and then calls that the same code could
// make on other data. Neither needs rules.
#pragma once

#include "campaign/calls/check_runner.h"
#include "campaign/calls/watched_executor.h"
#include "campaign/subject.h"
#include "store/workload.h"

namespace tensorhound {

// Whether the mode makes the call itself, or its first derivative, on any device or compiled.
bool makes_the_call_as_it_is(const Mode& mode);

class RecordedRunner {
 public:
  RecordedRunner(const Subject& subject, ApiTraits& traits, const OracleOptions& oracles,
                 WatchedExecutor& watched, CheckRunner& checks, FailureReporter& failures,
                 EventStream& events)
      : subject_(subject),
        context_{subject.description, watched, traits},
        oracles_(oracles),
        watched_(watched),
        checks_(checks),
        failures_(failures),
        events_(events) {}

  void judge(std::span<const RecordedCall> recorded, const Deadline& deadline);
  void hunt_near(std::span<const RecordedCall> recorded, uint64_t seed, uint64_t most_calls,
                 const Deadline& deadline);

 private:
  struct Entry {
    Call call;
    bool has_backward = false;
    std::string called_at{};  // empty for a call that is only near one
    bool is_accepted = false;
    std::string problem = kRunEndedFirst;  // empty once it has a verdict
  };

  std::vector<Entry> entries_of(std::span<const RecordedCall> recorded) const;
  void make(Entry& entry, const Deadline& deadline);
  bool is_wanted(const Check& check, const Entry& entry) const;
  bool decides(const Check& check) const;
  std::optional<Sample> sample_of(Entry& entry, const Check& check);
  void run(std::vector<Sample> samples, FailureReporter::Callers callers, const Deadline& deadline);
  void compare(Entry& entry, const Deadline& deadline);
  void compare_in_packs(std::span<Entry> entries, const Check& check, const Deadline& deadline);
  void run_all(std::span<Entry> entries, const Deadline& deadline);

  const Subject& subject_;
  TestContext context_;
  const OracleOptions& oracles_;
  WatchedExecutor& watched_;
  CheckRunner& checks_;
  FailureReporter& failures_;
  EventStream& events_;
  Random random_{0};
};

}  // namespace tensorhound
