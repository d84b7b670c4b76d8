#include "fuzz/inspection.h"

#include "generate/edges.h"
#include "store/fingerprint.h"
#include "store/script_guard.h"
#include "support/text.h"
#include "triage/control.h"
#include "triage/discrepancy.h"
#include "triage/identity.h"
#include "triage/shrinker.h"

namespace tensorhound {
namespace {

constexpr size_t kPooledCalls = 256;
constexpr size_t kFirstSurveys = 32;
constexpr int kCandidates = 8;
// For each second of plain fuzzing, if every check applies.
constexpr double kSecondsOfChecks = 2.5;
constexpr double kShrinkSeconds = 2;

// Calls of one kind tend to take one path through a library.
uint64_t kind_of(const Check& check, const Call& call) {
  std::string kind;
  for (const Value& argument : call.arguments) {
    kind += static_cast<char>(argument.kind);
    if (argument.kind == Kind::kTensor) kind += static_cast<char>(argument.tensor.dtype);
  }
  return stable_hash(kind, stable_hash(check.key()));
}

// Shrinking must not trade a wrong number for a wrong dtype, or one crash for another.
std::string signature_of(const Discrepancy& discrepancy, const ApiDescription& api) {
  const Aspect aspect = discrepancy.difference.aspect;
  if (aspect == Aspect::kFailure)
    return identify(discrepancy.got, api.name, api.library).fingerprint;
  return std::to_string(static_cast<int>(aspect)) +
         mask_message(discrepancy.got.message + discrepancy.want.message);
}

}  // namespace

Inspection::Inspection(const Subject& subject, const InspectionOptions& options, Executor& main,
                       Crew& crew, Nature& nature, FindingLedger& ledger)
    : subject_(subject),
      options_(options),
      crew_(crew),
      nature_(nature),
      ledger_(ledger),
      main_(main),
      examiner_(
          subject.description,
          [this](Side side) -> Executor& {
            return side == Side::kMain ? main_ : crew_.at(side, subject_.description.library);
          },
          nature),
      checks_(checks_for(subject.description, options.oracles)),
      random_(options.seed) {
  // One API's slow calls are not the next one's debt.
  for (const Check& check : checks_) {
    if (check.start_seconds == 0) crew_.credit(check) = 0;
  }
}

void Inspection::offer(const Call& call, const Outcome& outcome) {
  const Verdict verdict = judge(outcome, subject_.description.library);
  const bool is_wanted = verdict == Verdict::kAccepted ||
                         (verdict == Verdict::kRejected && !options_.oracles.against.empty());
  if (checks_.empty() || !is_wanted ||
      (outcome.was_slow && !options_.is_repeatable && !accepted_.empty()))
    return;
  std::vector<Call>& pool = verdict == Verdict::kAccepted ? accepted_ : rejected_;
  Call& pooled = pool.size() < kPooledCalls ? pool.emplace_back() : random_.pick(pool);
  pooled = call;
  // Checks bring their own.
  if (const auto out = call.signature->index_of("out");
      out && call.signature->parameters[*out].is_optional)
    pooled.arguments[*out] = {};
}

std::optional<Call> Inspection::choose(const Check& check) {
  const bool takes_rejected =
      check.takes_rejected_calls() && !rejected_.empty() && random_.chance(0.3);
  std::optional<Call> best;
  size_t* fewest_trials = nullptr;
  // Always taking the rarest kind would starve the usual ones.
  for (int wanted = random_.chance(0.5) || check.side == Side::kCompiler ? kCandidates : 1,
           tries = 4 * kCandidates;
       wanted > 0 && tries > 0; --tries) {
    Call call = random_.pick(takes_rejected ? rejected_ : accepted_);
    check.prepare(call, nature_, random_);
    if (!examiner_.applies(check, call)) continue;
    --wanted;
    size_t& trials = trials_by_kind_[kind_of(check, call)];
    if (best && trials >= *fewest_trials) continue;
    best = std::move(call);
    fewest_trials = &trials;
  }
  if (best) ++*fewest_trials;
  return best;
}

Finding Inspection::identified(const Discrepancy& seen, const Check& check,
                               const Call& call) const {
  Finding finding = identify(seen, check, call, subject_.description);
  // A migrated finding is stored under the name of its own API, and not that of an alias.
  if (const std::string own = fingerprint_by_own_name(finding);
      own != finding.fingerprint && ledger_.workspace().finding(own))
    finding.fingerprint = own;
  return finding;
}

void Inspection::run(const Check& check, Call call, const ConfirmationTime& end,
                     Comparisons& made) {
  const ApiDescription& api = subject_.description;
  const Stopwatch clock;
  uint64_t compared = 0;
  Examination examination;
  for (size_t round = 0; round < check.values_per_shape && !examination.discrepancy; ++round) {
    if (round > 0 || check.values_per_shape == 1) vary_elements(call, random_);
    examination = examiner_.examine(check, call, end.shrinking);
    if (!examination.inconclusive.empty()) ++made.inconclusive[examination.inconclusive];
    if (!examination.was_compared && compared == 0) break;
    compared += examination.was_compared ? 1 : 0;
  }
  made.by_oracle[check.oracle] += compared;
  const bool both_ran = compared > 0 || !examination.inconclusive.empty();
  // Starting up was paid for in advance.
  const bool was_first = check.start_seconds > 0 && both_ran && !crew_.has_worked(check);
  crew_.credit(check) -= options_.is_repeatable || was_first ? check.seconds : clock.seconds();
  const std::optional<Discrepancy>& seen = examination.discrepancy;
  const bool has_raised = seen && seen->difference.aspect == Aspect::kRaised;
  crew_.has_worked(check) |= both_ran && !has_raised;
  if (!seen || (has_raised && !crew_.has_worked(check))) return;
  const std::string fingerprint = identified(*seen, check, call).fingerprint;
  if (investigated_.insert(fingerprint).second && ledger_.is_open(fingerprint, api.name))
    investigate(check, std::move(call), *seen, end);
}

void Inspection::investigate(const Check& check, Call call, Discrepancy seen,
                             const ConfirmationTime& end) {
  const ApiDescription& api = subject_.description;
  const std::string signature = signature_of(seen, api);
  const auto shows_it = [&](const Call& candidate, const Deadline& deadline) {
    Examination again = examiner_.examine(check, candidate, deadline);
    if (!again.discrepancy || signature_of(*again.discrepancy, api) != signature) return false;
    seen = std::move(*again.discrepancy);
    return true;
  };
  // Earlier calls may have damaged the process, or changed its settings.
  if (check.side == Side::kMain) {
    examiner_.forget_state(check);
    if (!shows_it(call, end.all)) return;
  }
  const Deadline shrinking = end.shrinking.within(kShrinkSeconds + (2 * check.seconds));
  call = shrink(
      call,
      [&](const std::vector<Call>& candidates) -> std::optional<size_t> {
        for (size_t index = 0; index < candidates.size() && !shrinking.passed(); ++index) {
          if (shows_it(candidates[index], end.shrinking)) return index;
        }
        return std::nullopt;
      },
      shrinking);

  Finding finding = identified(seen, check, call);
  finding.input = check.is_misuse ? "invalid" : validity_of(call, subject_.rules);
  finding.call = call_to_store(call);
  if (!ledger_.claim(finding.fingerprint, api.name)) return;
  const std::string control = may_be_fixed_by_refusing(finding)
                                  ? find_control(api, subject_.rules, crew_.main(), end.all)
                                  : "";
  finding.script = write_script(finding, seen, check, call, api, control);
  if (!ledger_.note(finding)) return;
  finding.state = state_shown_by_script(finding, main_, end.all);
  ledger_.record(finding);
}

Comparisons Inspection::work(double fuzzing_seconds, const Deadline& turn,
                             const ConfirmationTime& end) {
  Comparisons compared;
  if (accepted_.empty()) return compared;
  // Surveys go on, since rare options may make an API random.
  do {
    examiner_.survey(random_.pick(accepted_), end.shrinking);
  } while (++surveys_ < 2 * kFirstSurveys && nature_.surveyed < kFirstSurveys && !turn.passed());

  double weights = 0;
  for (const Check& check : checks_) weights += check.weight;
  for (const Check& check : checks_) {
    double& credit = crew_.credit(check);
    credit += fuzzing_seconds * kSecondsOfChecks * check.weight / weights;
    // A dear check that the end of the run would cut off is not begun.
    while (credit > 0 && !turn.passed() &&
           end.shrinking.seconds_left() > check.seconds + check.start_seconds) {
      std::optional<Call> call = choose(check);
      if (call) {
        run(check, std::move(*call), end, compared);
      } else {
        credit = 0;
      }
    }
  }
  return compared;
}

}  // namespace tensorhound
