// What the engine and the worker exchange. python/tensorhound/worker/channel.py is the other end.
//
// The worker is a parent, which imports the library and never runs an operator, and one forked
// child at a time, which runs calls.
//
//  1. Descriptor 3 is the parent's control socket, one JSON object a packet. The engine sends the
//     settings; the parent imports, sets breakpoints if asked to, and answers {"ready"} or
//     {"cannot_import"}.
//  2. The engine sends {"fork"}. When that child is gone, by itself or after {"stop"}, the parent
//     answers {"ended": wait status}.
//  3. Descriptor 5 is shared memory. The engine writes a request there: a JSON header line, and
//     a line for each call. The tensors' bytes have an area of their own. It rings descriptor 4.
//  4. The child stores each call's index before it runs it, and appends a reply line for each call
//     that does not simply return. Both outlive a crash, which is how a death is pinned on its
//     call. It rings back when the request is done.
//  5. Each mode of a program counts as a call. Its reply line lists the results, whose elements
//     have an area of their own: a plain tensor's as its bytes, and any others as doubles. Between
//     two programs, the child stops early if that area is filling up.
//
// Fuzzed code can scribble over all of it, so nothing read from there is trusted.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "crash_record.h"
#include "exec/executor.h"
#include "exec/jailed_process.h"
#include "ir/call.h"

namespace tensorhound {

class SharedMemory {
 public:
  SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  int descriptor() const { return file_.number(); }
  static nlohmann::json offsets();

  void write_request(std::string_view text);
  // Writes as many calls as fit, and returns how many: none if the first is too large by itself.
  size_t write_calls(std::span<const Call> calls, bool is_dry_run);

  // Likewise.
  size_t write_observations(std::span<const Observation> observations, const ApiDescription& api);
  // -1 before the first call, and the number of calls after the last.
  int64_t current_call() const;
  // Changes while a call imports modules.
  int64_t heartbeat() const;
  std::string_view reply() const;

  // Fills in the calls that did not simply return.
  void read_outcomes(std::span<Outcome> outcomes) const;
  // The hits that were logged since the last reading go to the calls that made them.
  void read_coverage(std::span<Outcome> outcomes, bool only_in_calls = false);
  bool has_lost_coverage() const;
  bool is_coverage_log_half_full() const;
  // Only while no child lives.
  void clear_coverage();
  // Adds what the agent recorded as the child died.
  void read_crash(Outcome& outcome) const;

 private:
  struct Layout;
  Descriptor file_;
  Layout* memory_;
  uint32_t hits_read_ = 0;
};

}  // namespace tensorhound
