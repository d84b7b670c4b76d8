#include "fuzz/hunt.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/screening.h"
#include "learn/learner.h"
#include "rules/declarations.h"
#include "rules/rule_file.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr uint64_t kBatchCalls = 256;
// Ends a --calls budget that steering would otherwise never let it spend.
constexpr uint64_t kMostGeneratedPerCall = 20;

}  // namespace

Subject make_subject(ApiDescription description, const HuntOptions& options,
                     bool allow_side_effects) {
  Subject subject{std::move(description)};
  const ApiDescription& api = subject.description;
  std::vector<Signature> signatures = signatures_of(api);
  if (const auto effect =
          allow_side_effects ? std::nullopt : apparent_side_effect(api, signatures)) {
    throw Untestable(fmt::format("it seems that it {}; --allow-side-effects includes it", *effect));
  }
  for (Signature& signature : signatures)
    subject.declared.push_back(std::make_shared<const Signature>(std::move(signature)));
  const auto has_file = [&](const RuleSet& set) { return set.signature->api == api.name; };
  if (subject.declared.empty() && std::ranges::none_of(options.user_rules, has_file)) {
    throw Untestable(fmt::format("{}; a file given with --rules can declare one",
                                 api.overloads.empty()
                                     ? "it has no signature that introspection can find"
                                     : "it has no signature whose arguments can be generated"));
  }
  subject.limits = {api.library.dtypes, options.max_elements, api.library.dialect.has_layouts()};
  if (!options.dtypes.empty()) {
    std::erase_if(subject.limits.dtypes,
                  [&](DType dtype) { return std::ranges::count(options.dtypes, dtype) == 0; });
  }
  if (subject.limits.dtypes.empty())
    throw Untestable(fmt::format("{} has none of the --dtypes", api.library.name));
  return subject;
}

std::string Hunt::setting() const {
  const ApiDescription& api = subject_.description;
  std::string details = fmt::format("{} {}", api.version, subject_.limits.max_elements);
  for (const DType dtype : subject_.limits.dtypes) details += traits(dtype).name;
  for (const SignaturePtr& signature : subject_.declared) details += to_text(*signature);
  return fmt::format("{} {} {:016x}", api.library.name, api.library.version, stable_hash(details));
}

std::vector<RuleSet> Hunt::learn_rules(const Deadline& deadline, std::string& problem) {
  const ApiDescription& api = subject_.description;

  std::vector<RuleSet> rules;
  bool is_complete = true;
  size_t overloads_left = subject_.declared.size();
  for (const SignaturePtr& signature : subject_.declared) {
    Learned learned =
        learn(signature, api.library, subject_.limits, watched_,
              stable_hash(api.name, context_.options.seed),
              deadline.within(deadline.seconds_left() / static_cast<double>(overloads_left--)));
    is_complete = is_complete && !learned.was_cut_short;
    if (learned.rules) rules.push_back(std::move(*learned.rules));
    if (problem.empty()) problem = learned.commonest_error;
  }
  problem = rules.empty()
                ? "no valid call found" + (problem.empty() ? "" : "; most often " + problem)
                : "";
  if (!is_complete)
    problem = "learning ran out of time" + (problem.empty() ? "" : ", and " + problem);

  // Later runs read the stored text, so this one does too: one seed then gives the same calls.
  const std::string text = to_rule_file(rules);
  if (is_complete) context_.workspace.save_rules(api.name, setting(), text);
  return parse_rule_file(text, "the learned rules");
}

std::vector<RuleSet> Hunt::obtain_rules(const Deadline& deadline) {
  const std::string& api = subject_.description.name;
  const Stopwatch clock;
  std::vector<RuleSet> rules;
  std::string source = "file";
  std::string problem;
  std::ranges::copy_if(context_.options.user_rules, std::back_inserter(rules),
                       [&](const RuleSet& set) { return set.signature->api == api; });
  if (rules.empty()) {
    const auto stored =
        context_.options.relearn ? std::nullopt : context_.workspace.rules(api, setting());
    source = stored ? "workspace" : "learned";
    rules = stored ? parse_rule_file(*stored, "the stored rules of " + api)
                   : learn_rules(deadline, problem);
    if (stored && rules.empty()) problem = "no valid call found";
  }
  context_.events.emit(RulesObtained{api, source, rules, clock.seconds(), problem});
  return rules;
}

void Hunt::fuzz(size_t lane, const Deadline& deadline, std::optional<uint64_t> calls) {
  const ApiDescription& api = subject_.description;
  const HuntOptions& options = context_.options;
  CallMix mix(subject_.rules, subject_.declared, subject_.limits, options.invalid_share,
              stable_hash(fmt::format("{} {}", api.name, lane), options.seed));
  if (lane == 0 && !subject_.rules.empty() && !mix.can_make_valid_calls()) {
    context_.events.emit(
        Warned{fmt::format("no call of {} within --dtypes and --max-elements obeys its rules; "
                           "check that they do not contradict each other",
                           api.name)});
  }
  // A run that finds its rules in the workspace has not seen what learning saw.
  if (options.is_repeatable) watched_.forget_failures();
  watched_.restart_clock();
  executor_.forget_state();
  uint64_t left = calls.value_or(std::numeric_limits<uint64_t>::max());
  for (uint64_t generated = 0; mix.can_make_calls() && left > 0 && !deadline.passed() &&
                               (!calls || generated / kMostGeneratedPerCall < *calls);) {
    std::vector<Call> batch;
    std::vector<Intent> intents;
    for (; batch.size() < std::min(left, kBatchCalls); ++generated) {
      auto [call, intent] = mix.next();
      batch.push_back(std::move(call));
      intents.push_back(intent);
    }
    for (const Outcome& outcome : watched_.run(batch, intents, {.deadline = deadline})) {
      left -= outcome.status == Status::kNotRun ? 0 : 1;
    }
    investigator_.work(subject_.rules, context_.end, /*with_hangs=*/false);
    watched_.restart_clock();
  }
  investigator_.work(subject_.rules, context_.end, /*with_hangs=*/true);
}

}  // namespace tensorhound
