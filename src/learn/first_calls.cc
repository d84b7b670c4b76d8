#include "learn/first_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gen/examples.h"
#include "ir/python_text.h"
#include "ir/subscripts.h"
#include "learn/last_resorts.h"
#include "learn/learner.h"
#include "spec/binding.h"
#include "spec/signatures.h"
#include "spec/type_hint.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kSearchBatch = 64;
constexpr int kBatchesForStatedRules = 16;
constexpr size_t kMostSearchCalls = 40'000;
constexpr size_t kSearchPatience = 3000;
constexpr size_t kCallsUntilStuck = 128;
constexpr double kShareUntilStuck = 0.1;
constexpr ptrdiff_t kMostGuessedParameters = 3;
// Where only odd calls pass, plain ones get this many more tries.
constexpr size_t kPatienceForPlainCalls = 1500;
constexpr ptrdiff_t kEnoughPlainCalls = 8;
constexpr double kSearchShareOfTime = 0.5;
constexpr size_t kMostSeeds = 40;
constexpr size_t kMostStrings = 32;

bool is_complete(const Call& call) {
  return std::ranges::equal(call.arguments, call.signature->parameters,
                            [](const Value& argument, const Parameter& parameter) {
                              return argument.is_given() || parameter.is_optional;
                            });
}

// Search could not have found a number that no template has, so perhaps it is the only right one.
void suggest_its_numbers(const Call& seed, Evidence& evidence) {
  constexpr int64_t kLargestInTemplates = 4;
  for (size_t index = 0; index < seed.arguments.size(); ++index) {
    const std::string& name = seed.signature->parameters[index].name;
    const Value& argument = seed.arguments[index];
    if (argument.integer > kLargestInTemplates)
      evidence.suggest(fmt::format("{} == {}", name, argument.integer));
    const Shape& shape = argument.tensor.shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] > kLargestInTemplates)
        evidence.suggest(
            fmt::format("shape({}, -{}) == {}", name, shape.size() - axis, shape[axis]));
    }
  }
}

void adopt_strings(const std::string& complaint, Parameter& parameter) {
  std::vector<std::string> words = words_of(complaint.substr(0, complaint.find('\n')));
  const bool is_about_it =
      std::ranges::count(words, parameter.name) > 0 || contains(complaint, kAnyString);
  // A complaint about the type, where a string was only a guess, lists no options.
  if (!is_about_it || std::ranges::count(words, "str") > 0) return;
  if (std::vector<std::string> quoted = quoted_strings(complaint); quoted.size() > 1)
    words = std::move(quoted);
  for (std::string& word : words) {
    if (word != words_of(kAnyString).front() && parameter.type.strings.size() < kMostStrings) {
      parameter.type.widen_to_admit(Value::of_string(std::move(word)));
    }
  }
}

}  // namespace

void FirstCalls::widen(Signature wider) {
  experiments_.evidence().widen(std::make_shared<const Signature>(std::move(wider)));
  search_.widen(experiments_.declared());
}

size_t FirstCalls::try_seeds(const std::vector<Call>& seeds) {
  std::vector<Call> calls;
  const size_t stride = 1 + (seeds.size() / kMostSeeds);
  for (size_t index = 0; index < seeds.size(); index += stride) {
    if (!is_complete(seeds[index])) continue;
    for (Call call : {seeds[index], scaled_down(seeds[index], true, experiments_.drawer()),
                      scaled_down(seeds[index], false, experiments_.drawer())}) {
      const bool is_repeated = !calls.empty() && calls.back().arguments == call.arguments;
      if (experiments_.drawer().is_within_limits(call) && !is_repeated)
        calls.push_back(std::move(call));
    }
  }
  for (Call& call : calls) Mutator(experiments_.drawer()).finish(call);

  const std::vector<Outcome> outcomes = experiments_.run(calls);
  Signature wider = *experiments_.declared();
  std::vector<Call> passed;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    if (experiments_.kind_of(outcomes[index]) != OutcomeKind::kAccepted) continue;
    for (size_t place = 0; place < wider.parameters.size(); ++place) {
      Type& type = wider.parameters[place].type;
      type.widen_to_admit(calls[index].arguments[place]);
      // An empty list does not say what it would hold.
      if (type.kinds.has(Kind::kList) && type.item_kinds.empty()) type.item_kinds = {Kind::kInt};
    }
    passed.push_back(calls[index]);
  }
  widen(std::move(wider));
  note_rejections(calls, outcomes);
  for (size_t index = 0; index < outcomes.size(); ++index) {
    if (experiments_.kind_of(outcomes[index]) == OutcomeKind::kRejected)
      experiments_.evidence().add_rejected(calls[index], outcomes[index]);
  }
  for (Call& call : passed) {
    call.signature = experiments_.declared();
    experiments_.evidence().add_accepted(call);
    suggest_its_numbers(call, experiments_.evidence());
  }
  return passed.size();
}

bool FirstCalls::has_enough_plain() const {
  return std::ranges::count_if(experiments_.evidence().accepted(), is_plain) >= kEnoughPlainCalls;
}

// A doc may be wrong or misread, and an assert may hold only on some path.
Call FirstCalls::propose() {
  Random& random = experiments_.random();
  const bool is_stuck = was_stuck_ && !has_any();
  if (is_stuck && random.chance(0.5))
    return unit_call(experiments_.declared(), noted_, experiments_.drawer());
  Call call = search_.propose();
  if (noted_.empty() || random.chance(0.15)) return call;
  (random.chance(0.7) ? noted_ : asserted_).repair(call, experiments_.drawer(!is_stuck));
  return call;
}

void FirstCalls::try_rules(const std::vector<std::string>& rules) {
  if (rules.empty()) return;
  noted_.add(rules);
  for (int batch = 0; batch < kBatchesForStatedRules && !has_enough_plain(); ++batch) try_batch();
}

size_t FirstCalls::try_batch() {
  std::vector<Call> calls(experiments_.affordable(kSearchBatch, 0.05));
  for (Call& call : calls) {
    call = !has_any() || experiments_.random().chance(0.5)
               ? propose()
               : experiments_.near_miss(experiments_.random().chance(0.7));
    Mutator(experiments_.drawer()).finish(call);
  }
  note_rejections(calls, experiments_.observe(calls));
  return calls.size();
}

// Their errors would mislead the search, so only a call that passes is kept.
void FirstCalls::try_unstated_values() {
  const std::vector<Value> values = unstated_values(experiments_.library());
  const std::vector<Parameter>& parameters = experiments_.declared()->parameters;
  const auto required = std::ranges::count(parameters, false, &Parameter::is_optional);
  if (required == 0 || required > kMostGuessedParameters) return;
  std::vector<Call> calls(experiments_.affordable(kCallsUntilStuck, 0.05));
  for (Call& call : calls) {
    call = experiments_.drawer().plain_call(experiments_.declared());
    for (size_t index = 0; index < parameters.size(); ++index) {
      if (parameters[index].is_optional) {
        call.arguments[index] = {};
      } else if (parameters[index].type.has_tensors() && experiments_.random().chance(0.6)) {
        const Value& value = experiments_.random().pick(values);
        // Where a tensor is declared, whatever else passes has only slipped through.
        if (!kTextKinds.has(value.kind) || is_guessed(parameters[index].type))
          call.arguments[index] = value;
      }
    }
  }
  const std::vector<Outcome> outcomes = experiments_.run(calls);
  std::vector<Call> passed;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const bool is_new = !calls[index].conforms_to(*experiments_.declared());
    if (is_new && outcomes[index].status == Status::kReturned) passed.push_back(calls[index]);
  }
  if (!passed.empty()) try_seeds(passed);
}

void FirstCalls::search() {
  size_t tried_since_first = 0;
  for (size_t tried = 0; tried < kMostSearchCalls && !has_enough_plain() &&
                         tried_since_first < kPatienceForPlainCalls &&
                         search_.calls_since_progress() < kSearchPatience &&
                         !experiments_.is_past(kSearchShareOfTime);) {
    const size_t count = try_batch();
    tried += count;
    if (has_any()) tried_since_first += count;
    const bool is_early = tried < kCallsUntilStuck && !experiments_.is_past(kShareUntilStuck);
    if (has_any() || is_early || std::exchange(was_stuck_, true)) continue;
    noted_.add(late_notes_);
    try_unstated_values();
  }
}

Call FirstCalls::propose_elsewhere(const RuleSet& rules) {
  Call call = search_.propose();
  for (int tries = 0; tries < 4 && (rules.prefers(call) || !is_plain(call)); ++tries)
    call = search_.propose();
  Mutator(experiments_.drawer()).finish(call);
  return call;
}

void FirstCalls::note_rejections(const std::vector<Call>& calls,
                                 const std::vector<Outcome>& outcomes) {
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const Outcome& outcome = outcomes[index];
    if (outcome.status != Status::kRaised || !calls[index].conforms_to(*experiments_.declared()))
      continue;
    search_.observe_rejection(calls[index], outcome);
    asserted_.add(outcome.demands);
    noted_.add(outcome.demands);
    Error& error = errors_[check_behind(outcome)];
    ++rejections_;
    if (is_plain(calls[index]) && error.plain_count++ == 0) error.call = calls[index];
    if (error.count++ > 0) continue;
    error.first_seen = rejections_;
    error.statement = outcome.statement;
    error.message = outcome.error_type + ": " + outcome.message;
    error.call = calls[index];
  }
}

bool FirstCalls::adopt_strings_from_errors() {
  std::vector<Call> bases;
  if (has_any()) {
    bases.push_back(experiments_.evidence().accepted().front());
  } else {
    for (const auto& [check, error] : errors_) bases.push_back(error.call);
  }
  Signature wider = *experiments_.declared();
  for (size_t index = 0; index < wider.parameters.size(); ++index) {
    Parameter& parameter = wider.parameters[index];
    // Other devices are the user's to choose, and any word would pass for subscripts.
    const Type& type = parameter.type;
    if (!type.kinds.has(Kind::kString) || type.strings.empty() ||
        type.admits(Value::of_string("cpu")) || type.strings.front() == kSubscripts)
      continue;
    std::vector<Call> probes = bases;
    for (Call& call : probes) call.arguments[index] = Value::of_string(std::string(kAnyString));
    for (const Outcome& outcome : experiments_.run(probes)) {
      if (outcome.status == Status::kRaised) adopt_strings(outcome.message, parameter);
      if (outcome.status == Status::kReturned)
        parameter.type.widen_to_admit(probes.front().arguments[index]);
    }
  }
  if (wider == *experiments_.declared()) return false;
  widen(std::move(wider));
  return true;
}

std::string FirstCalls::advice() const {
  if (errors_.empty()) return "";
  // The search dwells on the check that stops it, and meets that one later than those before it.
  const auto depth_of = [&](const auto& entry) {
    const Error& error = entry.second;
    const bool persists =
        error.plain_count > 4 && 50 * error.plain_count > rejections_ - error.first_seen;
    return std::tuple(persists, !error.message.starts_with("TypeError"),
                      !contains(error.message, kInTheReference), error.first_seen);
  };
  const Error& last = std::ranges::max_element(errors_, {}, depth_of)->second;
  Call example = last.call;
  for_each_tensor(example, [](Tensor& tensor) {
    tensor = {.dtype = tensor.dtype, .shape = tensor.shape, .low = 0, .high = 0};
  });
  return fmt::format(
      "No call got past {}{}. {} calls were tried, on arrays of {}. Write one that gets past it in "
      "a script, and name that with --examples. The "
      "nearest was {}",
      last.statement.empty() ? "" : fmt::format("`{}`, which raises ", last.statement),
      printable(trim(last.message), 160), rejections_, experiments_.library().name,
      printable(to_python_expression(example, experiments_.library().dialect), 900));
}

std::string FirstCalls::commonest_error() const {
  const auto commonest =
      std::ranges::max_element(errors_, {}, [](auto& entry) { return entry.second.count; });
  return commonest == errors_.end() ? "" : printable(commonest->second.message, 160);
}

}  // namespace tensorhound
