// Where an API's rules come from: the user's file, else the workspace or the shipped rules if they
// still hold, else learning. All jobs of a run share one supply.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "campaign/events.h"
#include "campaign/subject.h"
#include "exec/executor.h"
#include "learn/llm/chat_server.h"
#include "store/shipped_rules.h"
#include "store/workspace.h"

namespace tensorhound {

struct ExampleScript {
  std::string path;
  std::string source;
};

struct LearningOptions {
  uint64_t seed = 0;
  double seconds_per_api = 120;
  bool is_afresh = false;  // neither stored nor shipped rules will do
  bool uses_shipped = true;
  bool starts_from_docs = true;
  bool starts_from_samples = true;
  std::vector<WrittenCall> example_calls{};
  std::vector<ExampleScript> example_scripts{};
  std::string examples_digest{};
  std::optional<ChatServerOptions> model{};
  std::string reference{};  // of a kernel, which has a say in what is valid
};

class RuleSupply {
 public:
  RuleSupply(const LearningOptions& options, Workspace& workspace, EventStream& events);

  // Scripts run in the worker, so this is done once for each API.
  void read_examples(Subject& subject, Executor& executor, const Deadline& deadline) const;
  void obtain(Subject& subject, Executor& executor, const Deadline& deadline);
  // Gives it again the rules that obtain() gave, so that no one needs to keep them in memory.
  void recall(Subject& subject) const;

 private:
  class Lookup;

  const LearningOptions& options_;
  Workspace& workspace_;
  EventStream& events_;
  ShippedRules shipped_;
  std::optional<ChatServer> model_;
  mutable std::mutex mutex_;
  // Under which each API's rules were obtained. An edit during the run would give another one.
  std::map<std::string, std::string> settings_;
  std::set<std::string> writers_;  // the APIs that were seen to write to their arguments
};

}  // namespace tensorhound
