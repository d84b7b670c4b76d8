#include "campaign/models/model_fuzzer.h"

#include <fmt/format.h>

#include <algorithm>

#include "exec/outcome_kind.h"
#include "gen/models/lowering.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound::models {
namespace {

// For each second in the other modes.
constexpr double kSecondsOfCompiling = 0.6;
constexpr double kNominalSecondsPerNode = 0.0005;
// The others take only the newest part of the mutant, which compiles in a fraction of the time.
constexpr uint64_t kWholeModelEvery = 4;
constexpr uint64_t kMostTriesPerMutant = 3;
constexpr size_t kCalibrationNodes = 40;
constexpr double kMostShrinkSeconds = 180;

double nodes_in(const Program& model) { return static_cast<double>(model.live().size()); }

Program trivial_model() {
  Graph chain;
  Id x = chain.add_leaf("Input", {2, 8});
  while (chain.nodes.size() <= kCalibrationNodes)
    x = chain.add("Reshape", {x}, {chain[x].shape[1], chain[x].shape[0]});
  chain.outputs = {x};
  return lower(chain);
}

}  // namespace

ModelFuzzer::Model::Model(const Graph& graph)
    : whole(lower(graph)),
      newest(graph.round == 0 ? whole : lower(newest_part(graph))),
      round(graph.round) {}

ModelFuzzer::ModelFuzzer(const ModelFuzzOptions& options, ApiDescription framework,
                         Executor& executor, FindingLedger& ledger, EventStream& events,
                         const TriageTime& end)
    : options_(options),
      api_(std::move(framework)),
      executor_(executor),
      ledger_(ledger),
      events_(events),
      end_(end) {
  const Setting& plain = options.plain;
  for (const ModelMode& mode : options.modes) others_.push_back({mode, plain.device});
  if (plain.device != "cpu") others_.push_back({plain.mode, "cpu"});
  const Program trivial = trivial_model();
  const Outcome outcome = train(trivial, plain, {}, CostScale::kLeakSteps);
  if (Deadline::interrupted()) throw Interrupted();
  if (!returned(outcome)) {
    throw UserError(
        fmt::format("{} cannot run even a trivial model on {} ({}). Check --device, and that the "
                    "framework works under plain Python.",
                    api_.library.name, plain.device,
                    printable(outcome.error_type + ": " + last_line(outcome.message), 300)));
  }
  scale_ = CostScale::of(trivial, outcome);
}

Outcome ModelFuzzer::train(const Program& model, const Setting& setting, const Deadline& deadline,
                           int steps) {
  Outcome outcome = executor_
                        .observe(model, std::array{setting.training(steps)}, api_,
                                 {deadline, setting.cost().most_seconds})
                        .front();
  if (returned(outcome) && !has_readings(outcome)) outcome.status = Status::kUnbuildable;
  return outcome;
}

void ModelFuzzer::resume_findings() {
  for (const Finding& finding : ledger_.workspace().findings_reached_through(api_.name)) {
    if (finding.state <= FindingState::kConfirmed &&
        finding.library.starts_with(api_.library.name + " ") &&
        ledger_.claim(finding.fingerprint, api_.name))
      ledger_.recheck(finding, executor_, end_.all);
  }
}

ModelTally ModelFuzzer::fuzz(const std::string& name, const Graph& seed, const Deadline& turn) {
  api_.name = name;
  resume_findings();
  const Stopwatch clock;
  ModelMutator mutator(seed, options_.policy, stable_hash(name, options_.seed));
  tally_ = {.name = name, .nodes = seed.operations().size(), .of_seed = mutator.map().diversity()};
  std::optional<Outcome> of_seed = check(seed, nullptr);
  // The fault has been reported, and the mutants may show others.
  if (!of_seed) of_seed = train(lower(seed), options_.plain, end_.shrinking);
  if (!returned(*of_seed))
    tally_.problem = of_seed->status == Status::kNotRun
                         ? "time ran out; give the run more --time"
                         : printable(of_seed->error_type + " " + last_line(of_seed->message), 300);

  Outcome of_parent = *of_seed;
  const uint64_t wanted = options_.mutants.value_or(std::numeric_limits<uint32_t>::max());
  for (uint64_t tries = 0; tally_.problem.empty() && tally_.mutants < wanted &&
                           tries < kMostTriesPerMutant * wanted && !turn.passed();
       ++tries) {
    const Stopwatch building;
    Graph mutant = mutator.next(banned_);
    tally_.building_seconds += building.seconds();
    std::optional<Outcome> outcome =
        check(mutant, mutator.parent().round == 0 ? &*of_seed : &of_parent);
    const Stopwatch learning;
    if (outcome) {
      of_parent = std::move(*outcome);
      mutator.keep(std::move(mutant));
    } else {
      mutator.discard();
    }
    tally_.building_seconds += learning.seconds();
  }
  tally_.map = mutator.map();
  tally_.seconds = clock.seconds();
  return tally_;
}

std::optional<Outcome> ModelFuzzer::check(const Graph& graph, const Outcome* parent) {
  const Stopwatch clock;
  const Setting& plain = options_.plain;
  const Model model(graph);
  Outcome outcome = train(model.whole, plain, end_.shrinking);
  if (!returned(outcome)) {
    follow_up(model, model_failure_check(plain));
    return std::nullopt;
  }
  tally_.mutants += parent != nullptr ? 1 : 0;
  ++tally_.runs[plain.mode.name];
  compile_credit_ +=
      kSecondsOfCompiling *
      (options_.mutants ? kNominalSecondsPerNode * nodes_in(model.whole) : clock.seconds());

  if (parent != nullptr && !look_alike(outcome, *parent)) {
    follow_up(model, relation_check(plain));
    return std::nullopt;
  }
  if (const auto cost = scale_.suspect_cost(model.whole, model.newest, plain, outcome, parent);
      cost && follow_up(model, *cost))
    return std::nullopt;
  for (const Setting& setting : others_) {
    if (setting.mode.compiles() && !options_.were_modes_chosen) {
      check_compiled(setting, model, outcome);
    } else {
      check_in(setting, model, outcome);
    }
  }
  return outcome;
}

void ModelFuzzer::check_in(const Setting& setting, const Model& model, const Outcome& plain) {
  const Outcome outcome = train(model.whole, setting, end_.shrinking);
  if (outcome.status == Status::kNotRun) return;
  if (returned(outcome)) ++tally_.runs[setting.mode.name];
  const std::optional<Check> check =
      !returned(outcome) ? model_failure_check(setting)
      : !look_alike(outcome, plain)
          ? setting_check(setting, options_.plain)
          : scale_.suspect_cost(model.whole, model.newest, setting, outcome, &plain);
  if (check) follow_up(model, *check);
}

void ModelFuzzer::check_compiled(const Setting& setting, const Model& model, const Outcome& plain) {
  if (compile_credit_ < setting.mode.start_seconds || model.round == 0) return;
  const bool is_whole = ++compilations_ % kWholeModelEvery == 0;
  Model part = model;
  if (!is_whole) part.whole = model.newest;
  const double estimate =
      setting.mode.start_seconds + (setting.mode.seconds_per_node * nodes_in(part.whole));
  if (end_.shrinking.seconds_left() < 2 * estimate) return;
  const Stopwatch clock;
  const Outcome want = is_whole ? plain : train(part.whole, options_.plain, end_.shrinking);
  if (returned(want)) check_in(setting, part, want);
  compile_credit_ -= options_.mutants ? estimate : clock.seconds();
}

std::optional<Suspect> ModelFuzzer::examined(const Check& check, const Program& model) {
  const Case test = check.case_of(model);
  Recording recording;
  const Verdict verdict = examine(check, test, context(), end_.all, recording);
  if (const auto* open = std::get_if<Inconclusive>(&verdict)) {
    ++tally_.inconclusive[open->reason];
  } else {
    ++tally_.verdicts;
  }
  return is_failure(verdict) ? std::optional(Suspect{check, test, std::get<Failure>(verdict)})
                             : std::nullopt;
}

// A value on the edge of a step may fall on either side, but not for other data too.
bool ModelFuzzer::shows_on_other_data(const Suspect& suspect) {
  const auto shows_on = [&](uint32_t data) {
    Program model = suspect.test.program;
    for (Input& input : model.inputs) input.tensor.seed += data << 24;
    return suspect_in(suspect.check, model, context(), end_.all).has_value();
  };
  if (!suspect.test.trusted || (shows_on(1) && (shows_on(2) || shows_on(3)))) return true;
  ++tally_.inconclusive["it shows on one set of data only"];
  return false;
}

// A framework need not have every operator, and another release may spell one differently.
bool ModelFuzzer::is_unsupported(const Suspect& suspect) {
  if (suspect.failure.difference.aspect != Aspect::kRaised) return false;
  const Outcome& error = suspect.failure.got;
  const Program& model = suspect.test.program;
  const std::string& name = model.statements[model.live().back()].call.signature->api;
  const bool is_plain = suspect.claim().subject == options_.plain.name();
  const bool is_own_fault = is_plain && model.live().size() == 1;
  if (!admits_a_gap(error) &&
      !(is_own_fault &&
        mentions_any(error.error_type, {"attributeerror", "typeerror", "invalidgraph"})))
    return false;
  if (const Operator* op = operator_named(name);
      is_own_fault && op != nullptr && op->family != Family::kNone)
    banned_.insert(op);
  if (is_plain) patience_[suspect.check.key()] = {};
  ++tally_.inconclusive["the framework lacks an operator"];
  events_.emit(Warned{fmt::format("{} fails in {} mode, which is not counted as a bug: {}", name,
                                  split(suspect.claim().subject, ' ').front(),
                                  printable(gist_of(error), 200))});
  return true;
}

bool ModelFuzzer::follow_up(const Model& model, const Check& check) {
  Patience& patience = patience_[check.key()];
  if (patience.to_skip > 0 || end_.shrinking.passed()) {
    patience.to_skip -= patience.to_skip > 0 ? 1 : 0;
    ++tally_.inconclusive["a sign was not followed up"];
    return false;
  }
  patience.to_skip = (uint64_t{1} << std::min<uint64_t>(patience.fruitless++ / 2, 6)) - 1;

  executor_.forget_state();
  // In a large model, a cost can hide in what the rest is allowed.
  std::optional<Suspect> suspect = examined(check, model.newest);
  if (!suspect && model.round > 0) suspect = examined(check, model.whole);
  if (!suspect || !shows_on_other_data(*suspect)) return false;

  bool is_real = true;
  const auto admit = [&](const Suspect& small, Finding& finding) {
    if (is_unsupported(small)) return false;
    is_real = shows_on_other_data(small);
    return is_real && ledger_.admit(finding);
  };
  const double seconds =
      std::min({check.cost.most_seconds, kMostShrinkSeconds, end_.all.seconds_left() * 0.7});
  if (const auto finding =
          triage(*suspect, context(), {end_.all.within(seconds), end_.all}, admit)) {
    ledger_.record(*finding);
    if (finding->state == FindingState::kConfirmed) patience = {};
  }
  return is_real;
}

}  // namespace tensorhound::models
