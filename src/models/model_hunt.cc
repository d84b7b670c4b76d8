#include "models/model_hunt.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "models/reduction.h"
#include "models/write_up.h"
#include "oracle/verdict.h"
#include "support/text.h"

namespace tensorhound::models {
namespace {

// For each second in the other modes.
constexpr double kSecondsOfCompiling = 0.6;
constexpr double kNominalSecondsPerNode = 0.0005;
// The others take only the newest part of the mutant, which compiles in a fraction of the time.
constexpr uint64_t kWholeModelEvery = 4;
constexpr double kSecondsToReduce = 60;
constexpr uint64_t kMostTriesPerMutant = 3;

double nodes_in(const Graph& graph) { return static_cast<double>(graph.operations().size()); }

std::string signature_of(const Complaint& complaint) {
  return complaint.symptom == Symptom::kFailure
             ? fmt::format("{} {}", complaint.got.error_type, complaint.got.code)
             : "";
}

}  // namespace

ModelHunt::ModelHunt(const ModelHuntOptions& options, Rig& rig, FindingLedger& ledger,
                     EventStream& events, const ConfirmationTime& end)
    : options_(options), rig_(rig), ledger_(ledger), events_(events), end_(end) {
  for (const Mode& mode : options.modes) others_.push_back({mode, rig.plain().device});
  if (rig.plain().device != "cpu") others_.push_back({rig.plain().mode, "cpu"});
}

ModelTally ModelHunt::hunt(const std::string& name, const Graph& seed, const Deadline& turn) {
  const Stopwatch clock;
  Breeder breeder(seed, options_.policy, stable_hash(name, options_.seed));
  tally_ = {.name = name, .nodes = seed.operations().size(), .of_seed = breeder.map().diversity()};
  std::optional<Outcome> of_seed = check(seed, nullptr);
  // The fault has been reported, and the mutants may show others.
  if (!of_seed) of_seed = rig_.run(seed, {rig_.plain()}, end_.shrinking);
  if (!returned(*of_seed))
    tally_.problem = of_seed->status == Status::kNotRun
                         ? "time ran out; give the run more --time"
                         : printable(of_seed->error_type + " " + last_line(of_seed->message), 300);

  Outcome of_parent = *of_seed;
  const uint64_t wanted = options_.mutants.value_or(std::numeric_limits<uint32_t>::max());
  for (uint64_t tries = 0; tally_.problem.empty() && tally_.mutants < wanted &&
                           tries < kMostTriesPerMutant * wanted && !turn.passed();
       ++tries) {
    const Stopwatch breeding;
    Graph mutant = breeder.next(banned_);
    tally_.breeding_seconds += breeding.seconds();
    std::optional<Outcome> outcome =
        check(mutant, breeder.parent().round == 0 ? &*of_seed : &of_parent);
    const Stopwatch learning;
    if (outcome) {
      of_parent = std::move(*outcome);
      breeder.keep(std::move(mutant));
    } else {
      breeder.discard();
    }
    tally_.breeding_seconds += learning.seconds();
  }
  tally_.map = breeder.map();
  tally_.seconds = clock.seconds();
  return tally_;
}

std::optional<Outcome> ModelHunt::check(const Graph& graph, const Outcome* parent) {
  const Stopwatch clock;
  const Setting& plain = rig_.plain();
  Outcome outcome = rig_.run(graph, {plain}, end_.shrinking);
  if (!returned(outcome)) {
    investigate(graph, Symptom::kFailure, plain);
    return std::nullopt;
  }
  tally_.mutants += parent != nullptr ? 1 : 0;
  ++tally_.runs[std::string(plain.mode.name)];
  compile_credit_ +=
      kSecondsOfCompiling *
      (options_.mutants ? kNominalSecondsPerNode * nodes_in(graph) : clock.seconds());

  if (parent != nullptr && !Rig::look_alike(outcome, *parent)) {
    investigate(graph, Symptom::kBrokenRelation, plain);
    return std::nullopt;
  }
  if (const std::optional<Symptom> sign = rig_.screen_costs(graph, outcome, parent);
      sign && investigate(graph, *sign, plain))
    return std::nullopt;
  for (const Setting& setting : others_) {
    if (setting.mode.compiles() && !options_.were_modes_chosen) {
      check_compiled(setting, graph, outcome);
    } else {
      check_in(setting, graph, outcome);
    }
  }
  return outcome;
}

void ModelHunt::check_in(const Setting& setting, const Graph& graph, const Outcome& plain) {
  const Outcome outcome = rig_.run(graph, {setting}, end_.shrinking);
  if (outcome.status == Status::kNotRun) return;
  if (!returned(outcome)) {
    investigate(graph, Symptom::kFailure, setting);
    return;
  }
  ++tally_.runs[std::string(setting.mode.name)];
  const std::optional<Symptom> sign = Rig::look_alike(outcome, plain)
                                          ? rig_.screen_costs(graph, outcome, &plain)
                                          : Symptom::kModesDiffer;
  // A compiler's own memory is no fault of the model.
  if (sign && (sign != Symptom::kHighPeak || !setting.mode.compiles()))
    investigate(graph, *sign, setting);
}

void ModelHunt::check_compiled(const Setting& setting, const Graph& graph, const Outcome& plain) {
  if (compile_credit_ < setting.mode.start_seconds || graph.round == 0) return;
  const bool is_whole = (compilations_ + 1) % kWholeModelEvery == 0;
  const Graph part = is_whole ? graph : newest_part(graph);
  const double estimate =
      setting.mode.start_seconds + (setting.mode.seconds_per_node * nodes_in(part));
  ++compilations_;
  if (end_.shrinking.seconds_left() < 2 * estimate) return;
  const Stopwatch clock;
  const Outcome want = is_whole ? plain : rig_.run(part, {rig_.plain()}, end_.shrinking);
  if (returned(want)) check_in(setting, part, want);
  compile_credit_ -= options_.mutants ? estimate : clock.seconds();
}

// A value on the edge of a step may fall on either side, but not for other data too.
bool ModelHunt::shows_on_other_data(const Graph& graph, const Complaint& complaint) {
  if (complaint.symptom != Symptom::kBrokenRelation && complaint.symptom != Symptom::kModesDiffer)
    return true;
  const auto shows_on = [&](int data) {
    return rig_.examine(graph, complaint.symptom, complaint.launch.setting, data, end_.all)
        .has_value();
  };
  return shows_on(1) && (shows_on(2) || shows_on(3));
}

// A framework need not have every operator, and another release may spell one differently.
bool ModelHunt::is_unsupported(const Graph& graph, const Complaint& complaint) {
  if (complaint.symptom != Symptom::kFailure ||
      judge(complaint.got, rig_.description().library) != Verdict::kRejected)
    return false;
  const bool is_plain = complaint.launch.setting.mode.name == rig_.plain().mode.name;
  const std::vector<Id> nodes = graph.operations();
  const bool is_misspelt =
      is_plain && nodes.size() == 1 &&
      mentions_any(complaint.got.error_type, {"attributeerror", "typeerror", "invalidgraph"});
  if (!is_misspelt && !admits_a_gap(complaint.got)) return false;
  const Operator* op = graph[nodes.back()].op;
  if (is_plain && nodes.size() == 1 && op->family != Family::kNone) banned_.insert(op);
  events_.emit(Warned{fmt::format("{} fails in {} mode, which is not counted as a bug: {}",
                                  op->name, complaint.launch.setting.mode.name,
                                  printable(gist_of(complaint.got), 200))});
  return true;
}

bool ModelHunt::investigate(const Graph& graph, Symptom symptom, const Setting& setting) {
  Patience& patience = patience_[{symptom, setting.mode.name}];
  if (patience.to_skip > 0 || end_.shrinking.passed()) {
    patience.to_skip -= patience.to_skip > 0 ? 1 : 0;
    return false;
  }
  patience.to_skip = (uint64_t{1} << std::min<uint64_t>(patience.fruitless++ / 2, 6)) - 1;

  rig_.executor().forget_state();
  const auto examine = [&](const Graph& candidate, const Deadline& deadline) {
    return rig_.examine(candidate, symptom, setting, 0, deadline);
  };
  // In a large model, a cost can hide in what the rest is allowed.
  Graph small = newest_part(graph);
  std::optional<Complaint> complaint = examine(small, end_.all);
  if (!complaint && graph.round > 0) complaint = examine(small = graph, end_.all);
  if (!complaint || !shows_on_other_data(small, *complaint)) return false;

  const Deadline reducing = end_.all.within(std::min(
      kSecondsToReduce * (setting.mode.compiles() ? 3 : 1), end_.all.seconds_left() * 0.7));
  small = reduce(
      std::move(small),
      [&](const Graph& candidate) {
        std::optional<Complaint> again = examine(candidate, reducing);
        if (!again || signature_of(*again) != signature_of(*complaint)) return false;
        complaint = std::move(again);
        return true;
      },
      reducing);
  if (is_unsupported(small, *complaint)) {
    if (setting.mode.name == rig_.plain().mode.name) patience = {};
    return true;
  }
  if (!shows_on_other_data(small, *complaint)) return false;

  Finding finding = write_up(*complaint, small, rig_, tally_.name);
  if (!ledger_.claim(finding.fingerprint, tally_.name) || !ledger_.note(finding)) return true;
  finding.state = state_shown_by_script(finding, rig_.executor(), end_.all);
  ledger_.record(finding);
  if (finding.state == FindingState::kConfirmed) patience = {};
  return true;
}

}  // namespace tensorhound::models
