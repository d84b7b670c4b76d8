#include "localize/failing_script.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "exec/introspection.h"
#include "exec/outcome_kind.h"
#include "oracle/comparison.h"
#include "store/script_guard.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"
#include "triage/identity.h"
#include "triage/script.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr int kRuns = 6;
// It may have to start a compiler, and nothing can be ranked without it.
constexpr double kShareOfFirstRun = 0.8;

bool passes(const Outcome& outcome) {
  return outcome.status == Status::kReturned ||
         (outcome.status == Status::kExited && outcome.code == 0);
}

Outcome only_outcome(std::vector<Outcome> outcomes) {
  return outcomes.empty() ? Outcome{.status = Status::kNotRun} : std::move(outcomes.front());
}

bool is_our_comparison(const Script& script) {
  return contains(script.source, kWrongResultSymptom);
}

bool computes_what_it_wants(const Script& script) {
  const size_t start = std::min(script.source.find("want = "), script.source.size());
  const std::string line = split(script.source.substr(start), '\n').front();
  return is_our_comparison(script) && (line.empty() || contains(line, "call") ||
                                       contains(line, "variant") || contains(line, "loads"));
}

// In a script of ours, what comes before and after the call and its inputs is the oracle.
std::pair<size_t, size_t> editable_part(const Script& script) {
  const std::string& source = script.source;
  if (!source.starts_with(kHeadingWords)) return {0, source.size()};
  // The last import is where a switch goes.
  const size_t start = preamble_of(source).rfind('\n');
  if (!is_our_comparison(script))
    return {start, std::min({source.rfind("except (ImportError"), source.rfind("except Exception"),
                             source.size()})};
  if (const size_t inputs = source.find("def inputs():"); inputs != std::string::npos)
    return {start, std::min(source.find("\n\n", inputs), source.size())};
  const size_t want = std::min(source.find("want = "), source.size());
  return {std::min(source.find("def call("), want), std::min(want, source.find("\nunits = "))};
}

}  // namespace

bool is_a_file_of_assertions(std::string_view path) {
  return contains(path, "/testing/") || contains(path, "/unittest/");
}

FailingScript::FailingScript(Script script, const WorkerOptions& options,
                             const std::string& against, const Deadline& deadline)
    : script_(std::move(script)) {
  WorkerOptions own = options;
  own.watch_side_effects = false;
  const std::vector<std::string> modules = read_imports(own);
  if (!against.empty()) {
    WorkerOptions other = own;
    other.python = against;
    good_release_ = make_worker(other);
  }
  own.covering = Covering::kOncePerChild;
  own.purpose = "localizing";
  worker_ = make_worker(own);
  if (const std::string problem = worker_->status().coverage_problem; !problem.empty())
    warning_ = problem + ", so only Python code is ranked";
  worker_->import_ahead(modules);
  read_outline();
  reproduce(deadline);
  if (worker_->status().has_lost_coverage) warning_ = kLostCoverageWarning;
  sort_places();
  run_again(deadline);
  if (good_release_ && !passes(run_alone(*good_release_, script_.source, seed_,
                                         {deadline, deadline.seconds_left()}, true)))
    throw UserError("the script fails under --against too. Name a release in which it passes.");
}

std::vector<std::string> FailingScript::read_imports(WorkerOptions& options) {
  const json reply = make_worker({.python = options.python, .roots = options.roots})
                         ->ask({{"imports_of", script_.source}, {"path", script_.path}});
  if (!reply.contains("packages")) {
    throw UserError(fmt::format(
        "{} does not parse ({}). Correct it, so that this interpreter can run it.", script_.path,
        printable(reply.value("syntax_error", reply.value("error", "")), 200)));
  }
  reply.at("packages").get_to(packages_);
  reply.at("folders").get_to(options.folders);
  for (const std::string module : reply["modules"]) {
    if (std::ranges::count(packages_, split(module, '.').front()) > 0)
      options.targets.push_back(module);
  }
  return reply["modules"];
}

void FailingScript::read_outline() {
  const json reply = worker_->ask({{"outline", script_.source}, {"packages", packages_}});
  if (reply.contains("error"))
    throw UserError(
        fmt::format("cannot read {}: {}", script_.path, printable(reply.value("error", ""), 200)));
  library_ = read_library(reply.at("library"));
  reply.at("apis").get_to(apis_);
  reply.at("passing_scripts").get_to(passing_scripts_);
  check_lines_ = reply.at("checks");
  const auto [first, end] = editable_part(script_);
  for (const json& edit : reply.at("edits")) {
    if (first <= edit.at(1) && edit.at(1) <= edit.at(2) && edit.at(2) <= end)
      edits_.push_back({edit.at(0), edit.at(1), edit.at(2), edit.at(3)});
  }
}

std::string FailingScript::request_for(std::span<const std::string> sources, uint64_t seed,
                                       bool wants_values, const CompilerSwitch& change) const {
  std::string request =
      json_text(json{{"trace", script_.path},
                     {"seed", seed},
                     {"wants_values", wants_values},
                     {"switch", compiles_ ? json::array({change.stage, change.off}) : json()}});
  for (const std::string& source : sources) request += "\n" + json_text(json(source));
  return request;
}

Outcome FailingScript::run_alone(Executor& worker, const std::string& source, uint64_t seed,
                                 const RunLimits& limits, bool imports_ahead) {
  worker.forget_state();
  auto [outcomes, reply] =
      worker.trace(request_for({&source, 1}, seed, good_release_ != nullptr), 1, limits);
  worker.forget_state();
  if (imports_ahead && reply.contains("imported")) worker.import_ahead(reply["imported"]);
  if (&worker == worker_.get() && reply.is_object()) {
    compiles_ |= reply.value("compiles", false);
    stages_ = reply.value("stages", stages_);
    parts_ = reply.value("parts", parts_);
  }
  return only_outcome(std::move(outcomes));
}

// A compiler takes seconds to wake up in a new process, so one serves on if the script allows that.
Outcome FailingScript::run_next(const std::string& source, const CompilerSwitch& change,
                                const RunLimits& limits) {
  const bool keeps_process = compiles() && !rerun_.empty();
  if (!keeps_process) worker_->forget_state();
  std::vector<Outcome> outcomes =
      worker_->trace(request_for({&source, 1}, seed_, has_good_release(), change), 1, limits).first;
  if (!keeps_process) worker_->forget_state();
  return only_outcome(std::move(outcomes));
}

void FailingScript::reproduce(const Deadline& deadline) {
  const RunLimits limits{.seconds_per_call = (kShareOfFirstRun * deadline.seconds_left()) + 1};
  int failures = 0;
  int runs = 0;
  // The first run only shows what the script imports late, which is no part of its spectrum.
  for (; runs < kRuns &&
         (runs < 2 || (!compiles() && seconds_per_run_ < deadline.seconds_left() / 20));
       ++runs) {
    const Stopwatch clock;
    Outcome outcome = run_alone(*worker_, script_.source, runs, limits, runs == 0);
    seconds_per_run_ = clock.seconds();
    if (Deadline::interrupted()) throw Interrupted();
    if (outcome.status == Status::kTimedOut) {
      throw UserError(fmt::format(
          "the script hangs: it did not end in {:.0f} s. If it is only slow, give it more "
          "--time. If the hang is the bug, have the script give up with "
          "faulthandler.dump_traceback_later(2, exit=True).",
          limits.seconds_per_call));
    }
    if (passes(outcome)) continue;
    ++failures;
    outcome_ = std::move(outcome);
    seed_ = runs;
  }
  if (failures == 0)
    throw UserError(
        fmt::format("the script passes, in all of {} runs, so there is no fault to find. Check "
                    "--python, and that it raises or exits non-zero.",
                    runs));
  if (outcome_.error_type == "ModuleNotFoundError" && outcome_.traceback.size() <= 3)
    throw UserError(fmt::format(
        "the script cannot start ({}). Choose another interpreter with --python.", symptom()));
  if (failures == runs) return;
  const std::string sometimes =
      fmt::format("the script fails only sometimes, in {} of {} runs", failures, runs);
  if (outcome_.status != Status::kSignalled)
    throw UserError(sometimes +
                    ". Seed its random numbers, or repeat its calls until it always fails.");
  warning_ = sometimes + ", as damage to memory does; the ranking is less sure";
}

std::string FailingScript::symptom() const {
  return outcome_.status == Status::kRaised
             ? printable(outcome_.error_type + ": " + gist_of(outcome_), 200)
             : describe_death(outcome_);
}

bool FailingScript::is_in_a_check(const Place& place) const {
  return path_of(place.unit) == script_.path &&
         std::ranges::any_of(check_lines_, [&](const auto& lines) {
           return lines.first <= place.offset && place.offset <= lines.second;
         });
}

void FailingScript::sort_places() {
  const Unit own = unit_at(script_.path);
  bool is_checking = false;
  for (const Place& place : outcome_.reached) {
    if (place.unit == own) {
      is_checking = is_in_a_check(place);
      continue;
    }
    places_.push_back(place);
    if (is_checking) in_checks_.insert(place.key());
  }
  if (places_.empty())
    throw UserError(
        fmt::format("the script fails ({}) before it runs any code of a library, so the fault is "
                    "in the script or in an import.",
                    symptom()));
  if (outcome_.status == Status::kRaised && !outcome_.traceback.empty()) {
    const Place& raiser = outcome_.traceback.front();
    const bool is_test_helper = is_a_file_of_assertions(path_of(raiser.unit));
    const bool is_verdict =
        outcome_.error_type == "AssertionError" || outcome_.error_type == "SystemExit";
    is_wrong_result_ = is_verdict ? raiser.unit == own || is_test_helper
                                  : is_in_a_check(raiser) && in_checks_.empty();
  }
  if (!is_wrong_result_) in_checks_.clear();
}

void FailingScript::run_again(const Deadline& deadline) {
  if (outcome_.status != Status::kRaised && !compiles()) return;
  const std::vector<Outcome> both =
      run_together(std::array{script_.source, script_.source},
                   deadline.within(deadline.seconds_left() / (compiles() ? 2 : 4)));
  if (both.size() < 2 || !fails_alike(both.back())) return;
  for (const Place& place : both.back().reached) rerun_.insert(place.key());
}

bool FailingScript::fails_alike(const Outcome& other) const {
  if (other.status != outcome_.status) return false;
  if (other.status == Status::kRaised) {
    return other.error_type == outcome_.error_type &&
           (is_wrong_result_ || mask_message(other.message) == mask_message(outcome_.message));
  }
  if (other.status != Status::kSignalled) return other.code == outcome_.code;
  return identify(other, "", library_).fingerprint == identify(outcome_, "", library_).fingerprint;
}

Ending FailingScript::compare_installs(const std::string& source, const Outcome& here,
                                       const RunLimits& limits) {
  const Outcome there = run_alone(*good_release_, source, seed_, limits);
  if (passes(there) != passes(here)) return passes(there) ? Ending::kFails : Ending::kUndecided;
  if (!passes(there) && !fails_alike(there)) return Ending::kUndecided;
  const Comparison values(here.results, there.results, {.coarsest = DType::kFloat32},
                          {.relative = 2e-4, .floor = 1});
  if (values.difference_in_shapes() || values.difference_in_numbers()) return Ending::kFails;
  return here.results.empty() ? Ending::kUndecided : Ending::kPasses;
}

FailingScript::Run FailingScript::run_variation(const std::string& source,
                                                const Deadline& deadline) {
  const RunLimits limits{.deadline = deadline, .seconds_per_call = 1 + (2 * seconds_per_run_)};
  Run run{run_next(source, {stage_}, limits), std::nullopt};
  const bool is_alike = fails_alike(run.outcome);
  if (!passes(run.outcome) && !is_alike) {
    if (run.outcome.status == Status::kRaised) run.ending = Ending::kUndecided;
  } else if (!is_wrong_result_) {
    run.ending = is_alike ? Ending::kFails : Ending::kPasses;
  } else if (good_release_) {
    run.ending = compare_installs(source, run.outcome, limits);
  } else if (is_alike) {
    // An expected value that is written out is wrong for other inputs, fault or no fault.
    run.ending = computes_what_it_wants(script_) ? Ending::kFails : Ending::kUndecided;
  } else {
    // If the library did all that it did before, then only the check has changed.
    std::unordered_set<uint64_t> reached;
    for (const Place& place : run.outcome.reached) reached.insert(place.key());
    const bool did_the_same = std::ranges::all_of(places_, [&](const Place& place) {
      return reached.contains(place.key()) || ran_in_a_check(place);
    });
    run.ending = did_the_same ? Ending::kUndecided : Ending::kPasses;
  }
  return run;
}

FailingScript::Run FailingScript::run_switched(const CompilerSwitch& change,
                                               const Deadline& deadline) {
  Run run{run_next(script_.source, change, {deadline, deadline.seconds_left()}), std::nullopt};
  if (passes(run.outcome)) run.ending = Ending::kPasses;
  if (!fails_alike(run.outcome)) return run;
  run.ending = Ending::kFails;
  if (!change.off.empty()) return run;
  stage_ = change.stage;
  for (const Place& place : run.outcome.reached) at_the_stage_.insert(place.key());
  return run;
}

std::vector<Outcome> FailingScript::run_together(std::span<const std::string> sources,
                                                 const Deadline& deadline) {
  worker_->forget_state();
  return worker_
      ->trace(
          request_for(sources, seed_, false), sources.size(),
          {.deadline = deadline, .seconds_per_call = 2 + (compiles() ? 2 * seconds_per_run_ : 0)})
      .first;
}

std::optional<Ending> FailingScript::ending_of_bare_call(const Outcome& outcome) const {
  if (!is_wrong_result_ && fails_alike(outcome)) return Ending::kFails;
  if (outcome.status == Status::kRaised) return Ending::kUndecided;
  if (!passes(outcome)) return std::nullopt;
  return is_wrong_result_ ? Ending::kUndecided : Ending::kPasses;
}

}  // namespace tensorhound
