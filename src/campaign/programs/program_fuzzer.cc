#include "campaign/programs/program_fuzzer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "campaign/programs/pack.h"
#include "gen/programs/inputs.h"
#include "oracle/programs/definedness.h"
#include "oracle/programs/tracing.h"

namespace tensorhound {
namespace {

constexpr double kSecondsOfAnEagerRun = 5;
constexpr size_t kTriesPerCandidate = 20;
constexpr int kMostEmptyPacks = 12;
// Compilers keep what they have loaded, so their process is replaced after so many programs.
constexpr uint64_t kProgramsPerProcess = 1000;
constexpr double kMostShareOfTriage = 0.5;
constexpr size_t kMostWaiting = 64;
// Shrinking and bisecting each get the time of so many compiles, within these bounds.
constexpr double kCompilesOfShrinking = 24;
constexpr double kLeastSecondsOfShrinking = 8;

}  // namespace

ProgramFuzzer::ProgramFuzzer(const ProgramContext& context, ProgramWorkers& workers, uint64_t seed)
    : shared_(context),
      workers_(workers),
      random_(seed),
      grower_(pool_, tracer_, context.operations.limits, context.length, random_.next()) {
  if (compiler_.lists_patterns)
    grower_.use_patterns(rewrite_patterns(workers.compiler(), context.chosen.library->name));
  workers_.take_discovered();
}

std::optional<ProgramTrace> ProgramFuzzer::trace(const Program& program) {
  const Mode mode = tracing_mode();
  const Outcome outcome =
      workers_.observe(program, {&mode, 1}, set_up_, {shared_.end.shrinking, kSecondsOfAnEagerRun})
          .front();
  std::optional<ProgramTrace> traced = read_trace(program, outcome);
  return traced && why_undefined(program, *traced).empty() ? traced : std::nullopt;
}

Scenario ProgramFuzzer::some_scenario() {
  Scenario scenario{shared_.chosen.backend, shared_.device};
  const double symbolic = compiler_.has_symbolic_shapes ? 1 : 0;
  const double repeated = compiler_.recompiles ? 1 : 0;
  const double differentiable = set_up_.library.ways.contains("with_gradients") ? 1 : 0;
  switch (random_.weighted(
      std::array{50., 20 * differentiable, 16 * symbolic, 10 * repeated, 4 * repeated})) {
    case 1: scenario.has_gradients = true; break;
    case 2: scenario.shapes = Shapes::kSymbolic; break;
    case 3: scenario.history = History::kOtherNumbers; break;
    case 4: scenario.history = History::kOtherSizes; break;
    default: break;
  }
  if (scenario.history != History::kNone) scenario.shapes = Shapes::kAutomatic;
  if (scenario.has_gradients && random_.chance(0.15 * symbolic))
    scenario.shapes = Shapes::kSymbolic;
  if (!compiler_.options.empty() && random_.chance(0.15))
    scenario.option = random_.pick(compiler_.options);
  return scenario;
}

std::optional<ProgramFuzzer::Candidate> ProgramFuzzer::fit_to_judge(Program program,
                                                                    const Check& check) {
  Candidate candidate{std::move(program)};
  const Verdict verdict = examine(fitness_check(check), check.case_of(candidate.program), context_,
                                  shared_.end.shrinking, candidate.recording);
  return std::holds_alternative<Agree>(verdict) ? std::optional(std::move(candidate))
                                                : std::nullopt;
}

// One program that the compiler will not take would spoil its whole pack, so those with an API that
// has yet to prove itself go through the first stage alone.
bool ProgramFuzzer::passes_screen(Candidate& candidate, const Scenario& scenario) {
  const auto is_proven = [&](const std::string& api) {
    const Operation* operation = pool_.named(api);
    return operation != nullptr && operation->compiled >= 2 + (20 * operation->refused);
  };
  if (compiler_.programs_at_once == 1 || (scenario.history == History::kNone &&
                                          std::ranges::all_of(candidate.program.apis(), is_proven)))
    return true;
  Scenario first = scenario;
  first.backend = compiler_.stages.front();
  first.option.clear();
  const Verdict verdict = judge(candidate, first, check_for(first), true);
  if (was_compared(verdict) && !is_failure(verdict)) return true;
  count(verdict);
  count(candidate.program, false);
  return false;
}

std::vector<ProgramFuzzer::Candidate> ProgramFuzzer::some_candidates(const Scenario& scenario) {
  const Check check = check_for(scenario);
  const bool needs_numbers = scenario.history == History::kOtherNumbers;
  std::vector<Candidate> candidates;
  for (size_t left = kTriesPerCandidate * compiler_.programs_at_once;
       left > 0 && candidates.size() < compiler_.programs_at_once &&
       !shared_.end.shrinking.passed();
       --left) {
    std::optional<Program> program =
        grower_.grow(needs_numbers || (compiler_.recompiles && scenario.shapes != Shapes::kStatic &&
                                       random_.chance(0.15)));
    if (!program || (needs_numbers && std::ranges::none_of(program->statements, is_of_python)) ||
        known_.avoid(*program, random_))
      continue;
    std::optional<Candidate> candidate = fit_to_judge(std::move(*program), check);
    if (candidate && passes_screen(*candidate, scenario))
      candidates.push_back(std::move(*candidate));
  }
  return candidates;
}

void ProgramFuzzer::count(const Program& program, bool was_compiled, double discoveries) {
  if (!was_compiled && shared_.end.shrinking.passed()) return;
  ++unreported_.programs;
  unreported_.compiled += was_compiled ? 1 : 0;
  calls_ += program.statements.size();
  for (const std::string& api : program.apis()) {
    unreported_.compiled_by_api[api] += was_compiled ? 1 : 0;
    Operation* operation = pool_.named(api);
    if (operation == nullptr) continue;
    ++(was_compiled ? operation->compiled : operation->refused);
    operation->discoveries += discoveries;
  }
}

void ProgramFuzzer::count(const Verdict& verdict) {
  if (const auto* open = std::get_if<Inconclusive>(&verdict)) {
    ++unreported_.inconclusive[open->reason];
  } else {
    ++unreported_.verdicts;
  }
}

Verdict ProgramFuzzer::judge(Candidate& candidate, const Scenario& scenario, const Check& check,
                             bool was_alone) {
  const Case test = check.case_of(candidate.program);
  Verdict verdict = examine(check, test, context_, shared_.end.shrinking, candidate.recording);
  const auto got =
      std::ranges::find(candidate.recording, check.tested, &Recording::value_type::first);
  shared_.events.emit(ProgramJudged{test, set_up_.library, verdict,
                                    got == candidate.recording.end() ? nullptr : &got->second});
  const auto* failure = std::get_if<Failure>(&verdict);
  if (failure == nullptr) return verdict;
  candidate.is_settled = true;
  Waiting waiting{candidate.program, scenario,
                  was_alone ? std::optional(Suspect{check, test, *failure}) : std::nullopt};
  // Wrong results matter most, and errors are the more common.
  waiting_.insert(failure->got.status == Status::kRaised ? waiting_.end() : waiting_.begin(),
                  std::move(waiting));
  return verdict;
}

Outcome ProgramFuzzer::run_packed(Candidates candidates, const Check& check) {
  std::vector<Program> programs(candidates.size());
  std::ranges::transform(candidates, programs.begin(), &Candidate::program);
  const double seconds =
      check.cost.most_seconds + (3 * compiler_.seconds * static_cast<double>(programs.size()));
  return workers_
      .observe(packed(programs), {&check.tested, 1}, set_up_, {shared_.end.shrinking, seconds})
      .front();
}

// False if the outcome is not that of these programs one after the other.
bool ProgramFuzzer::judge_each(Candidates candidates, const Outcome& outcome,
                               const Scenario& scenario, const Check& check) {
  std::vector<Program> programs(candidates.size());
  std::ranges::transform(candidates, programs.begin(), &Candidate::program);
  std::vector<Outcome> outcomes = unpacked(outcome, programs, scenario.has_gradients);
  for (size_t index = 0; index < outcomes.size(); ++index) {
    Candidate& candidate = candidates[index];
    if (candidate.is_settled || candidate.recording.empty()) continue;
    candidate.recording.emplace_back(check.tested, std::move(outcomes[index]));
    count(judge(candidate, scenario, check, candidates.size() == 1));
    candidate.recording.clear();
  }
  return !outcomes.empty();
}

// Running again costs next to nothing beside compiling.
void ProgramFuzzer::rerun(Candidates candidates, const Scenario& scenario, const Check& check) {
  for (size_t round = 0; round < compiler_.reruns; ++round) {
    for (Candidate& candidate : candidates) {
      if (candidate.is_settled) continue;
      if (auto other = fit_to_judge(with_other_values(candidate.program, round, random_), check))
        candidate = std::move(*other);
    }
    if (std::ranges::all_of(candidates,
                            [](const Candidate& each) { return each.recording.empty(); }))
      continue;
    const Outcome outcome = run_packed(candidates, check);
    if (returned(outcome) || candidates.size() == 1)
      judge_each(candidates, outcome, scenario, check);
    if (!returned(outcome)) return;
  }
}

void ProgramFuzzer::test(Candidates candidates, const Scenario& scenario) {
  if (candidates.empty() || shared_.end.shrinking.passed()) return;
  const Check check = check_for(scenario);
  const Outcome outcome = run_packed(candidates, check);
  const auto size = static_cast<double>(candidates.size());
  const auto discovered = static_cast<double>(workers_.take_discovered());
  if ((returned(outcome) || size == 1) && judge_each(candidates, outcome, scenario, check)) {
    for (const Candidate& candidate : candidates)
      count(candidate.program, returned(outcome),
            shared_.is_repeatable ? 0 : std::log1p(discovered) / size);
    if (returned(outcome)) rerun(candidates, scenario, check);
    return;
  }
  // Halving finds the one that fails, but would wait for one that hangs again and again.
  const size_t step = outcome.status == Status::kTimedOut ? 1 : (candidates.size() + 1) / 2;
  for (size_t first = 0; first < candidates.size(); first += step)
    test(candidates.subspan(first, std::min(step, candidates.size() - first)), scenario);
}

void ProgramFuzzer::investigate(Waiting waiting) {
  const Deadline& deadline = shared_.end.all;
  Scenario& scenario = waiting.scenario;
  std::optional<Suspect> suspect = std::move(waiting.alone);
  if (!suspect) suspect = suspect_in(check_for(scenario), waiting.program, context_, deadline);
  if (!suspect) return count(Inconclusive{"it fails only beside other programs"});
  const double seconds = shared_.is_repeatable ? HUGE_VAL
                                               : std::max(kLeastSecondsOfShrinking,
                                                          kCompilesOfShrinking * compiler_.seconds);
  // Some of what is left must go to bisecting and confirming.
  const auto allowance = [&] {
    return deadline.within(std::min(seconds, deadline.seconds_left() / 3));
  };
  const Bisection bisection(compiler_, context_, allowance());
  if (known_.explain(*suspect, bisection, random_)) {
    ++unreported_.repeats;
    return;
  }
  bisection.simplify(*suspect, scenario);
  const auto admit = [&](const Suspect& small, Finding& finding) {
    const std::string part = Bisection(compiler_, context_, allowance()).first_part_at_fault(small);
    name_cause(finding, small, shared_.chosen.backend, scenario.backend, part);
    known_.add(finding);
    return shared_.ledger.admit(finding);
  };
  if (const std::optional<Finding> finding =
          triage(*suspect, context_, {allowance(), deadline}, admit))
    shared_.ledger.record(*finding);
}

void ProgramFuzzer::investigate_waiting(bool is_the_end) {
  while (!waiting_.empty() && !shared_.end.shrinking.passed()) {
    const bool is_urgent =
        !waiting_.front().alone || waiting_.front().alone->failure.got.status != Status::kRaised;
    const double share = is_urgent ? kMostShareOfTriage : kMostShareOfTriage / 3;
    if (!is_the_end && !shared_.is_repeatable && seconds_of_triage_ > share * clock_.seconds())
      break;
    const Stopwatch clock;
    Waiting next = std::move(waiting_.front());
    waiting_.pop_front();
    investigate(std::move(next));
    seconds_of_triage_ += clock.seconds();
  }
  // The time to confirm what was found last is also enough for one more.
  if (is_the_end && !waiting_.empty() && shared_.end.all.seconds_left() > 20 * compiler_.seconds) {
    investigate(std::move(waiting_.front()));
    waiting_.pop_front();
  }
  const size_t kept = is_the_end ? 0 : std::min(waiting_.size(), kMostWaiting);
  unreported_.unexamined += waiting_.size() - kept;
  waiting_.resize(kept);
  workers_.take_discovered();
}

void ProgramFuzzer::run(std::optional<uint64_t> calls) {
  uint64_t programs_by_process = 0;
  for (int empty = 0;
       empty < kMostEmptyPacks && !shared_.end.shrinking.passed() && (!calls || calls_ < *calls);) {
    const Scenario scenario = some_scenario();
    std::vector<Candidate> candidates = some_candidates(scenario);
    empty = candidates.empty() ? empty + 1 : 0;
    test(candidates, scenario);
    programs_by_process += unreported_.programs;
    shared_.events.emit(ProgramsRan{std::exchange(unreported_, {})});
    investigate_waiting(false);
    if (programs_by_process < kProgramsPerProcess || compiler_.seconds < 0.01) continue;
    workers_.compiler().forget_state();
    programs_by_process = 0;
  }
  investigate_waiting(true);
  shared_.events.emit(ProgramsRan{std::exchange(unreported_, {})});
}

}  // namespace tensorhound
