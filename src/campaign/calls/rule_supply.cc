#include "campaign/calls/rule_supply.h"

#include <fmt/format.h>

#include <algorithm>

#include "exec/introspection.h"
#include "learn/learner.h"
#include "learn/verification.h"
#include "spec/rules/contracts.h"
#include "spec/rules/declarations.h"
#include "spec/rules/rule_file.h"
#include "spec/shape_notes.h"
#include "spec/type_notes.h"
#include "support/text.h"
#include "triage/control.h"
#include "triage/examination.h"

namespace tensorhound {
namespace {

constexpr double kSecondsForDocs = 2;
// Of the time for one API.
constexpr double kShareForDocs = 0.25;
constexpr double kShareForChecking = 0.4;
// Rules that were cut short are learned again once there is this much more time.
constexpr double kTimeWorthRelearning = 2;
constexpr double kSecondsThatOutdoShippedRules = 20;
constexpr double kNoTime = 1e-3;
constexpr std::string_view kProblemComment = "\n# ";
constexpr size_t kCallsWatchedForWrites = 3;

// A library's own APIs have shipped contracts.
bool is_seen_to_write(const Subject& subject, Executor& executor, const Deadline& deadline) {
  const ApiDescription& api = subject.description;
  if (api.is_of_the_library || has_clause(api.contracts, api.name, Promise::kWrites)) return false;
  const std::vector<Call> calls = likely_valid_calls(subject.rules, api.library);
  return std::ranges::any_of(
      std::span(calls).first(std::min(calls.size(), kCallsWatchedForWrites)),
      [&](const Call& call) { return writes_to_its_inputs(call, api, executor, deadline); });
}

void note_that_it_writes(ApiDescription& api) {
  api.contracts.push_back({{api.name}, "learned by running it", {{Promise::kWrites}}});
}

}  // namespace

// Getting the rules of one API.
class RuleSupply::Lookup {
 public:
  Lookup(RuleSupply& supply, Subject& subject, Executor& executor, const Deadline& deadline)
      : supply_(supply), subject_(subject), executor_(executor), deadline_(deadline) {}

  std::string rules_text(Provenance& provenance) {
    if (auto stored = supply_.workspace_.rules(api_.name, setting_);
        stored && will_do(*stored) && !is_outgrown(*stored)) {
      provenance.source = "workspace";
      if (const size_t note = stored->text.find(kProblemComment); note != std::string::npos) {
        provenance.problem =
            trim(std::string_view(stored->text).substr(note + kProblemComment.size()));
      }
      return stored->text;
    }
    StoredRules fresh{.text = "", .leads = leads_digest()};
    if (options_.uses_shipped && !options_.is_afresh && fresh.leads.empty() &&
        shipped_rules_hold()) {
      provenance.source = "shipped";
      fresh.text = to_rule_file(shipped_);
    } else {
      provenance.source = "learned";
      fresh.text = to_rule_file(learn_overloads(provenance));
      if (!provenance.problem.empty())
        fresh.text.append(kProblemComment).append(provenance.problem);
    }
    if (was_cut_short_)
      fresh.cut_short_at = deadline_.was_stopped() ? kNoTime : std::max(kNoTime, seconds_);
    supply_.workspace_.save_rules(api_.name, setting_, fresh);
    return fresh.text;
  }

 private:
  std::string leads_digest() const {
    return options_.examples_digest + (options_.model ? options_.model->model : "") +
           (api_.is_of_the_library ? "" : options_.reference);
  }

  bool will_do(const StoredRules& stored) const {
    return !options_.is_afresh && (leads_digest().empty() || leads_digest() == stored.leads) &&
           (stored.cut_short_at == 0 || seconds_ < kTimeWorthRelearning * stored.cut_short_at);
  }

  bool is_dear_to_verify() const {
    return api_.is_of_the_library && api_.library.compiles_each_shape;
  }

  // What the code accepts may depend on more than its source, such as a file that it reads.
  bool is_outgrown(const StoredRules& stored) const {
    const std::vector<RuleSet> sets =
        parse_rule_file(stored.text, "the stored rules of " + api_.name);
    if (sets.empty() && !subject_.recorded.empty()) return true;
    if (sets.empty() || is_dear_to_verify()) return !api_.is_of_the_library;
    const Deadline deadline = deadline_.within(kShareForChecking * seconds_);
    return std::ranges::any_of(sets, [&](const RuleSet& set) {
      return excludes_accepted_calls(set, api_.library, subject_.limits, !api_.is_of_the_library,
                                     executor_, deadline);
    });
  }

  // Valid calls may have been hard to find, and most survive an edit.
  void add_earlier_examples(const SignaturePtr& signature, std::vector<Call>& seeds) const {
    if (options_.is_afresh || api_.is_of_the_library) return;
    for (const RuleSet& earlier : parse_rule_file(supply_.workspace_.latest_rules(api_.name),
                                                  "the stored rules of " + api_.name)) {
      if (!earlier.signature->is_same_overload(*signature)) continue;
      for (const Call& example : earlier.examples)
        seeds.emplace_back(example).signature = signature;
    }
  }

  bool shipped_rules_hold() {
    auto [rules, version] = supply_.shipped_.find(api_.library, api_.name);
    shipped_ = std::move(rules);
    const Deadline deadline = deadline_.within(kShareForChecking * seconds_);
    const bool is_their_release = split(api_.library.version, '+').front() == version;
    // There, only learning for longer than they had would do better.
    const bool will_do_anyway = is_their_release && seconds_ < kSecondsThatOutdoShippedRules;
    bool all_hold = !shipped_.empty();
    for (RuleSet& set : shipped_) {
      const bool is_declared =
          std::ranges::any_of(subject_.declared, [&](const SignaturePtr& signature) {
            return signature->is_same_overload(*set.signature);
          });
      all_hold =
          all_hold && is_declared &&
          ((is_their_release && is_dear_to_verify()) ||
           still_hold(set, api_.library, subject_.limits, executor_, deadline) || will_do_anyway);
    }
    return all_hold;
  }

  std::vector<WrittenCall> written_calls() {
    supply_.read_examples(subject_, executor_, deadline_);
    std::vector<WrittenCall> calls = *subject_.examples;
    std::ranges::move(subject_.real_calls(), std::back_inserter(calls));
    if (options_.starts_from_docs && (contains(api_.doc, ">>>") || contains(api_.doc, "```"))) {
      const Deadline deadline =
          deadline_.within(std::min(kSecondsForDocs, kShareForDocs * seconds_));
      std::ranges::move(calls_in_docs(executor_, api_.name, deadline), std::back_inserter(calls));
    }
    return calls;
  }

  std::vector<Call> bound(const std::vector<WrittenCall>& calls,
                          const SignaturePtr& signature) const {
    std::vector<Call> seeds;
    for (const WrittenCall& written : calls) {
      if (std::optional<Call> call = bind_call(written, signature, api_))
        seeds.push_back(std::move(*call));
    }
    return seeds;
  }

  Leads leads_for(const SignaturePtr& signature, const std::vector<WrittenCall>& written,
                  bool wants_samples) {
    Leads leads{.doc = api_.doc,
                .seeds = bound(written, signature),
                .model = supply_.model_ ? &*supply_.model_ : nullptr};
    leads.doc_notes = rules_in_type_notes(api_.doc, *signature);
    std::ranges::move(
        rules_in_shape_notes(api_, *signature),
        std::back_inserter(api_.is_of_the_library ? leads.doc_notes : leads.shape_notes));
    leads.given_rules = subject_.rules_of_examples;
    leads.may_be_fused = !api_.is_of_the_library;
    if (wants_samples && options_.starts_from_samples) {
      leads.more_seeds = [this, signature] {
        if (!samples_) samples_ = calls_in_samples(executor_, api_.name, deadline_);
        return bound(*samples_, signature);
      };
    }
    for (const RuleSet& outdated : shipped_) {
      if (!outdated.signature->is_same_overload(*signature)) continue;
      for (const Rule& rule : outdated.rules) {
        if (rule.strength == Strength::kRequire)
          leads.suggestions.push_back(to_text(rule.expression));
      }
      for (const Call& example : outdated.examples)
        leads.seeds.emplace_back(example).signature = signature;
    }
    add_earlier_examples(signature, leads.seeds);
    return leads;
  }

  std::vector<RuleSet> learn_overloads(Provenance& provenance) {
    const std::vector<WrittenCall> written = written_calls();
    std::vector<RuleSet> rules;
    std::string error;
    size_t overloads_left = subject_.declared.size();
    for (const SignaturePtr& signature : subject_.declared) {
      const Deadline deadline =
          deadline_.within(deadline_.seconds_left() / static_cast<double>(overloads_left--));
      Learned learned = learn(signature, api_.library, subject_.limits, executor_,
                              stable_hash(api_.name, options_.seed), deadline,
                              leads_for(signature, written, rules.empty() && overloads_left == 0));
      was_cut_short_ = was_cut_short_ || learned.was_cut_short;
      provenance.from_model.add(learned.from_model);
      if (learned.rules) rules.push_back(std::move(*learned.rules));
      if (!error.empty() || learned.commonest_error.empty()) continue;
      error = learned.commonest_error;
      if (!api_.is_of_the_library || api_.answers_to_references) error += ". " + learned.advice;
    }
    provenance.was_cut_short = was_cut_short_;
    if (rules.empty() && !error.empty())
      provenance.problem = "no valid call found; most often " + error;
    return rules;
  }

  RuleSupply& supply_;
  const LearningOptions& options_ = supply_.options_;
  Subject& subject_;
  const ApiDescription& api_ = subject_.description;
  Executor& executor_;
  Deadline deadline_;
  double seconds_ = deadline_.seconds_left();
  std::string setting_ = subject_.setting();
  std::vector<RuleSet> shipped_;
  std::optional<std::vector<WrittenCall>> samples_;
  bool was_cut_short_ = false;
};

RuleSupply::RuleSupply(const LearningOptions& options, Workspace& workspace, EventStream& events)
    : options_(options), workspace_(workspace), events_(events) {
  if (!options.model) return;
  model_.emplace(
      *options.model,
      AnswerCache{[&](const std::string& question) { return workspace.answer(question); },
                  [&](const std::string& question, const std::string& answer) {
                    workspace.save_answer(question, answer);
                  }},
      [&](const std::string& text) { events.emit(Warned{text}); });
}

void RuleSupply::read_examples(Subject& subject, Executor& executor,
                               const Deadline& deadline) const {
  if (subject.examples) return;
  const std::string& api = subject.description.name;
  std::vector<WrittenCall>& calls = subject.examples.emplace();
  std::ranges::copy_if(options_.example_calls, std::back_inserter(calls),
                       [&](const WrittenCall& call) { return call.api == api; });
  for (const auto& [path, source] : options_.example_scripts)
    std::ranges::move(calls_in_script(executor, api, path, source, deadline),
                      std::back_inserter(calls));
}

void RuleSupply::obtain(Subject& subject, Executor& executor, const Deadline& deadline) {
  const std::string& api = subject.description.name;
  const Stopwatch clock;
  Provenance provenance{.source = "file"};
  if (subject.rules.empty()) {
    // Later runs read the stored text, so this one does too: one seed then gives the same calls.
    const std::string text =
        Lookup(*this, subject, executor, deadline.within(options_.seconds_per_api))
            .rules_text(provenance);
    subject.rules = parse_rule_file(text, "the stored rules of " + api);
    const std::scoped_lock lock(mutex_);
    settings_[api] = subject.setting();
  }
  if (subject.rules.empty() && provenance.problem.empty())
    provenance.problem = "no valid call found";
  if (is_seen_to_write(subject, executor, deadline)) {
    note_that_it_writes(subject.description);
    const std::scoped_lock lock(mutex_);
    writers_.insert(api);
  }
  provenance.seconds = clock.seconds();
  events_.emit(RulesObtained{subject, provenance});
}

void RuleSupply::recall(Subject& subject) const {
  const std::string& api = subject.description.name;
  std::unique_lock lock(mutex_);
  if (writers_.contains(api)) note_that_it_writes(subject.description);
  if (!subject.rules.empty()) return;
  const std::string setting = settings_.contains(api) ? settings_.at(api) : subject.setting();
  lock.unlock();
  if (const auto stored = workspace_.rules(api, setting)) {
    subject.rules = parse_rule_file(stored->text, "the stored rules of " + api);
  }
}

}  // namespace tensorhound
