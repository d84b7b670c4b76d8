#include "campaign/calls/check_runner.h"

#include <fmt/format.h>

#include "exec/introspection.h"
#include "exec/outcome_kind.h"
#include "gen/edges.h"
#include "oracle/oracles.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/write_up.h"

namespace tensorhound {
namespace {

constexpr size_t kPooledCalls = 256;
constexpr size_t kFirstSurveys = 32;
constexpr int kCandidates = 8;
// For each second of plain fuzzing, if every check applies.
constexpr double kSecondsOfChecks = 2.5;
constexpr double kShrinkSeconds = 2;
constexpr double kSetUpSeconds = 120;

// Calls of one kind tend to take one path through a library.
uint64_t trial_key(const std::string& check, const Call& call) {
  std::string kind;
  for (const Value& argument : call.arguments) {
    kind += static_cast<char>(argument.kind);
    if (argument.kind == Kind::kTensor) kind += static_cast<char>(argument.tensor.dtype);
  }
  return stable_hash(kind, stable_hash(check));
}

}  // namespace

CheckRunner::CheckRunner(const TestContext& context, const CheckRunnerOptions& options,
                         CheckAccounts& accounts, FindingLedger& ledger)
    : context_(context),
      options_(options),
      accounts_(accounts),
      ledger_(ledger),
      checks_(checks_for(context.api, options.oracles)),
      random_(options.seed) {
  for (const Check& check : checks_) {
    // Who names the oracles wants them to run, even in a short hunt.
    const double debt = options.oracles.chosen.empty() ? check.cost.start_seconds : 0;
    CheckAccount& account = accounts.try_emplace(check.key(), CheckAccount{-debt}).first->second;
    // One API's slow calls are not the next one's debt.
    if (check.cost.start_seconds == 0) account.credit = 0;
  }
}

void CheckRunner::offer(const Call& call, const Outcome& outcome) {
  const OutcomeKind kind = kind_of(outcome, context_.api.library);
  const bool is_wanted = kind == OutcomeKind::kAccepted ||
                         (kind == OutcomeKind::kRejected && !options_.oracles.against.empty());
  if (checks_.empty() || !is_wanted ||
      (outcome.was_slow && !options_.is_repeatable && !accepted_.empty()))
    return;
  std::vector<Call>& pool = kind == OutcomeKind::kAccepted ? accepted_ : rejected_;
  Call& pooled = pool.size() < kPooledCalls ? pool.emplace_back() : random_.pick(pool);
  pooled = call;
  // Checks bring their own.
  if (const auto out = call.signature->index_of("out");
      out && call.signature->parameters[*out].is_optional)
    pooled.arguments[*out] = {};
}

std::optional<Call> CheckRunner::choose(const Check& check) {
  const bool takes_rejected =
      check.scope.takes_rejected_calls && !rejected_.empty() && random_.chance(0.3);
  const std::string key = check.key();
  std::optional<Call> best;
  size_t* fewest_trials = nullptr;
  // Always taking the rarest kind would starve the usual ones.
  for (int wanted = random_.chance(0.5) || check.tested.host == Host::kCompiler ? kCandidates : 1,
           tries = 4 * kCandidates;
       wanted > 0 && tries > 0; --tries) {
    Call call = random_.pick(takes_rejected ? rejected_ : accepted_);
    check.scope.prepare(call, context_.api_traits, random_);
    if (!check.applies(call, context_.api_traits)) continue;
    --wanted;
    size_t& trials = trials_by_kind_[trial_key(key, call)];
    if (best && trials >= *fewest_trials) continue;
    best = std::move(call);
    fewest_trials = &trials;
  }
  if (best) ++*fewest_trials;
  return best;
}

std::optional<Suspect> CheckRunner::run(const Check& check, Call call, const TestContext& watched,
                                        const Deadline& deadline, Comparisons& made) {
  const Stopwatch clock;
  uint64_t compared = 0;
  std::optional<Suspect> suspect;
  for (size_t round = 0;
       round < check.cost.values_per_shape && !suspect && (round == 0 || compared > 0); ++round) {
    if (round > 0 || check.cost.values_per_shape == 1) vary_elements(call, random_);
    const Case test = check.case_of(program_of(call));
    Recording recording;
    const Verdict verdict = examine(check, test, watched, deadline, recording);
    compared += was_compared(verdict) ? 1 : 0;
    if (const auto* open = std::get_if<Inconclusive>(&verdict)) ++made.inconclusive[open->reason];
    if (const auto* failure = std::get_if<Failure>(&verdict)) suspect = {check, test, *failure};
  }
  made.by_oracle[check.claim.oracle] += compared;
  CheckAccount& account = accounts_[check.key()];
  // Starting up was paid for in advance.
  const bool was_first = check.cost.start_seconds > 0 && compared > 0 && !account.has_worked;
  account.credit -= options_.is_repeatable || was_first ? check.cost.seconds : clock.seconds();
  const bool has_raised = suspect && suspect->failure.difference.aspect == Aspect::kRaised;
  account.has_worked |= compared > 0 && !has_raised;
  if (account.has_worked || !has_raised) return suspect;
  ++made.inconclusive["the mode has never worked"];
  return std::nullopt;
}

void CheckRunner::follow_up(Suspect suspect, const TriageTime& end) {
  const std::string fingerprint = ledger_.fingerprint_for(write_up(suspect, context_));
  if (!followed_.insert(fingerprint).second || !ledger_.is_open(fingerprint, context_.api.name))
    return;
  // Earlier calls may have damaged the process, or changed its settings.
  if (suspect.check.tested.host == Host::kMain) {
    context_.executor.forget_state();
    std::optional<Suspect> again =
        suspect_in(suspect.check, suspect.test.program, context_, end.all);
    if (!again) return;
    suspect = std::move(*again);
  }
  const TriageTime time = {end.shrinking.within(kShrinkSeconds + (2 * suspect.check.cost.seconds)),
                           end.all};
  const auto admit = [this](const Suspect& /*small*/, Finding& finding) {
    return ledger_.admit(finding);
  };
  if (const std::optional<Finding> finding = triage(suspect, context_, time, admit))
    ledger_.record(*finding);
}

Comparisons CheckRunner::work(double fuzzing_seconds, Executor& watched, const Deadline& turn,
                              const TriageTime& end) {
  Comparisons made;
  if (accepted_.empty()) return made;
  const TestContext context = {context_.api, watched, context_.api_traits};
  // Surveys go on, since rare options may make an API random.
  do {
    survey_call(random_.pick(accepted_), context, end.shrinking);
  } while (++surveys_ < 2 * kFirstSurveys && context.api_traits.surveyed < kFirstSurveys &&
           !turn.passed());
  if (!context.api_traits.is_repeatable())
    ++made.inconclusive["the API is random, or leaves its result unwritten"];

  double weights = 0;
  for (const Check& check : checks_) weights += check.cost.weight;
  for (const Check& check : checks_) {
    double& credit = accounts_[check.key()].credit;
    credit += fuzzing_seconds * kSecondsOfChecks * check.cost.weight / weights;
    // A dear check that the end of the run would cut off is not begun.
    while (credit > 0 && !turn.passed() &&
           end.shrinking.seconds_left() > check.cost.seconds + check.cost.start_seconds) {
      std::optional<Call> call = choose(check);
      if (!call) credit = 0;
      if (auto suspect =
              call ? run(check, std::move(*call), context, end.shrinking, made) : std::nullopt)
        follow_up(std::move(*suspect), end);
    }
  }
  return made;
}

void check_set_up(const ApiDescription& api, const OracleOptions& options, Executor& executor) {
  const auto refuse = [](std::string_view flag, const std::string& cause, std::string_view advice) {
    if (!Deadline::interrupted())
      throw UserError(
          fmt::format("{} cannot be used ({}). {}", flag, printable(cause, 300), advice));
  };
  const auto require = [&](const Mode& mode, std::string_view flag, std::string_view advice) {
    const Program identity = {.inputs = {{Tensor{.shape = {2}}}}, .outputs = {id_of_input(0)}};
    const Outcome outcome =
        executor.observe(identity, {&mode, 1}, api, {.seconds_per_call = kSetUpSeconds}).front();
    if (!returned(outcome))
      refuse(flag, outcome.error_type + ": " + last_line(outcome.message), advice);
  };
  if (!options.reference.empty()) {
    if (const Survey found = survey(executor, options.reference); found.is_missing || !found.is_api)
      refuse("--reference", options.reference + " is no function",
             "Name a function that takes the API's arguments, as module:function.");
  }
  if (!options.against.empty())
    require({.host = Host::kOtherInstall}, "--against",
            "Name an interpreter that holds the library too.");
  if (options.device.empty()) return;
  const Mode there = on_device(api.library, options.device);
  if (!can_run(there, api.library))
    throw UserError(fmt::format("--device: {} has no devices. Leave it out.", api.library.name));
  require(there, "--device", "Check that the library sees this device under plain Python.");
}

}  // namespace tensorhound
