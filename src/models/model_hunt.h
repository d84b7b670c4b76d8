// The work on one seed: breed, run, screen, and follow each sign to a reduced and confirmed script.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/finding_ledger.h"
#include "models/breeder.h"
#include "models/rig.h"
#include "triage/confirmation.h"

namespace tensorhound::models {

struct ModelTally {
  std::string name;
  size_t nodes = 0;
  uint64_t mutants = 0;                    // that ran in the plainest mode
  std::map<std::string, uint64_t> runs{};  // by mode
  double seconds = 0;
  double breeding_seconds = 0;
  Diversity of_seed{};
  DiversityMap map{};
  std::string problem{};  // why the seed itself does not run
};

struct ModelHuntOptions {
  std::vector<Mode> modes{};  // beside the plainest
  bool were_modes_chosen = false;
  std::string policy = "qr-dqn";
  uint64_t seed = 0;
  std::optional<uint64_t> mutants{};
};

// One job's hunts, which share what it has learned of the framework.
class ModelHunt {
 public:
  ModelHunt(const ModelHuntOptions& options, Rig& rig, FindingLedger& ledger, EventStream& events,
            const ConfirmationTime& end);

  ModelTally hunt(const std::string& name, const Graph& seed, const Deadline& turn);

 private:
  // Empty where the graph does not run, or shows a fault that its children would inherit.
  std::optional<Outcome> check(const Graph& graph, const Outcome* parent);
  void check_in(const Setting& setting, const Graph& graph, const Outcome& plain);
  void check_compiled(const Setting& setting, const Graph& graph, const Outcome& plain);
  // Whether the symptom is real.
  bool investigate(const Graph& graph, Symptom symptom, const Setting& setting);
  bool is_unsupported(const Graph& graph, const Complaint& complaint);
  bool shows_on_other_data(const Graph& graph, const Complaint& complaint);

  // A symptom that keeps leading nowhere, or to known findings, is looked into less and less.
  struct Patience {
    uint64_t fruitless = 0;
    uint64_t to_skip = 0;
  };

  const ModelHuntOptions& options_;
  Rig& rig_;
  FindingLedger& ledger_;
  EventStream& events_;
  ConfirmationTime end_;
  std::vector<Setting> others_;
  Banned banned_;
  std::map<std::pair<Symptom, std::string_view>, Patience> patience_;
  double compile_credit_ = 0;  // in seconds
  uint64_t compilations_ = 0;
  ModelTally tally_;
};

}  // namespace tensorhound::models
