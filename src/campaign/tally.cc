#include "campaign/tally.h"

#include <fmt/format.h>
#include <algorithm>

#include "exec/outcome_kind.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Lower is sooner. Maintainers fix a silent wrong number first, pool the checks that are missing
// for invalid input, and close reports of rounding.
int urgency_of(const Finding& finding) {
  if (finding.severity == "imprecise") return 9;
  const bool is_silent = finding.kind == "wrong-result" && finding.diagnosis.sign == Sign::kNumber;
  const bool is_fatal = finding.kind == "crash" || finding.kind == "memory";
  if (finding.input == "invalid") return is_fatal ? 6 : is_silent ? 8 : 7;
  return (finding.input == "valid" ? 0 : 3) + (is_silent ? 0 : is_fatal ? 1 : 2);
}

void note_acceptance(std::span<const Outcome> outcomes, ApiTally& tally) {
  constexpr size_t kMostErrorTypes = 16;
  for (const Outcome& outcome : outcomes) {
    if (tally.has_accepted_a_call |= returned(outcome); tally.has_accepted_a_call) return;
    if (outcome.status != Status::kRaised ||
        (tally.errors.size() == kMostErrorTypes && !tally.errors.contains(outcome.error_type)))
      continue;
    ApiTally::Errors& errors = tally.errors[outcome.error_type];
    if (errors.count++ == 0) errors.first = gist_of(outcome);
  }
}

}  // namespace

std::string ApiTally::why_untested() const {
  if (has_accepted_a_call) return "";
  const size_t advised = provenance.problem.find("No call got past");
  const std::string example =
      advised == std::string::npos ? "" : provenance.problem.substr(advised);
  if (errors.empty() && !example.empty()) return provenance.problem;
  if (fuzzing.calls + learning_calls == 0)
    return "no call was made; give the run more --time, or wider --dtypes and --max-elements";
  if (errors.empty()) return "no call returned";
  const auto& [type, commonest] =
      *std::ranges::max_element(errors, {}, [](const auto& each) { return each.second.count; });
  const std::string confinement = advice_on_confinement(type + commonest.first + example);
  const std::string advice = confinement.empty() ? example : confinement;
  if (contains(advice, commonest.first.substr(0, 100))) return "no call was accepted. " + advice;
  return fmt::format("no call was accepted; most often {}: {}{}", printable(type, 60),
                     commonest.first, advice.empty() ? "" : ". " + advice);
}

ApiTally* Tally::find(const std::string& api) {
  const auto found = std::ranges::find(apis_.rbegin(), apis_.rend(), api, &ApiTally::name);
  return found == apis_.rend() ? nullptr : &*found;
}

void Tally::add_calls(const CallsRan& ran) {
  for (ApiTally* tally : {find(ran.api), &total_}) {
    if (tally == nullptr) continue;
    tally->discovered.add(ran.discovered);
    note_acceptance(ran.outcomes, *tally);
    if (ran.intents.empty()) {
      tally->learning_calls += ran.outcomes.size();
      continue;
    }
    tally->seconds += ran.seconds;
    for (size_t index = 0; index < ran.outcomes.size(); ++index) {
      if (ran.outcomes[index].status == Status::kNotRun) continue;
      const CallCount one{1, ran.outcomes[index].status == Status::kReturned ? 1U : 0U};
      tally->fuzzing.add(one);
      if (ran.intents[index] == Intent::kValid) tally->meant_valid.add(one);
    }
  }
}

void Tally::add_comparisons(const ResultsCompared& compared) {
  for (ApiTally* tally : {find(compared.api), &total_}) {
    if (tally == nullptr) continue;
    tally->seconds += compared.seconds;
    tally->comparisons.add(compared.comparisons);
  }
}

// Another job may have dropped the API meanwhile, here and below.
void Tally::add_classifier(const ClassifierTrained& taught) {
  ApiTally* api = find(taught.api);
  if (api == nullptr) return;
  const Trained& trained = taught.trained;
  api->classifier = {{}, trained.calls, trained.seconds, trained.fresh, trained.hard};
  for (const Classifier& each : trained.classifiers)
    api->classifier->models.push_back(kModelNames[static_cast<size_t>(each.model.kind)]);
}

void Tally::add_rules(const RulesObtained& obtained) {
  total_.provenance.from_model.add(obtained.provenance.from_model);
  ApiTally* api = find(obtained.subject.description.name);
  if (api == nullptr) return;
  api->provenance = obtained.provenance;
  api->is_own_code = obtained.subject.description.is_own_code;
  for (const RuleSet& set : obtained.subject.rules) api->rules += set.rules.size();
}

void Tally::add(const Event& event) {
  if (const auto* ran = std::get_if<CallsRan>(&event)) {
    add_calls(*ran);
  } else if (const auto* compared = std::get_if<ResultsCompared>(&event)) {
    add_comparisons(*compared);
  } else if (const auto* swept = std::get_if<Swept>(&event)) {
    if (ApiTally* api = find(swept->api)) api->sweep = swept->summary;
  } else if (const auto* judged = std::get_if<RecordedJudged>(&event)) {
    for (ApiTally* api : {find(judged->api), &total_}) {
      if (api != nullptr) api->recorded.add(judged->counts);
    }
    if (ApiTally* api = find(judged->api)) api->is_own_code = judged->is_own_code;
  } else if (const auto* grown = std::get_if<ProgramsRan>(&event)) {
    programs_.add(grown->counts);
  } else if (const auto* run = std::get_if<RunStarted>(&event)) {
    planned_apis_ = run->apis;
  } else if (const auto* started = std::get_if<ApiStarted>(&event)) {
    apis_.push_back({started->api});
  } else if (const auto* skipped = std::get_if<ApiSkipped>(&event)) {
    std::erase_if(apis_, [&](const ApiTally& api) { return api.name == skipped->api; });
    if (std::ranges::count(skipped_, skipped->api, &ApiSkipped::api) == 0)
      skipped_.push_back(*skipped);
  } else if (const auto* updated = std::get_if<FindingUpdated>(&event)) {
    findings_[updated->finding.fingerprint] = updated->finding;
  } else if (const auto* withdrawn = std::get_if<FindingWithdrawn>(&event)) {
    findings_.erase(withdrawn->fingerprint);
  } else if (const auto* taught = std::get_if<ClassifierTrained>(&event)) {
    add_classifier(*taught);
  } else if (const auto* obtained = std::get_if<RulesObtained>(&event)) {
    add_rules(*obtained);
  }
}

std::vector<Finding> Tally::findings(FindingState state) const {
  std::vector<Finding> chosen;
  for (const auto& [fingerprint, finding] : findings_) {
    if (finding.state == state) chosen.push_back(finding);
  }
  rank_findings(chosen);
  return chosen;
}

void rank_findings(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.state != FindingState::kConfirmed, finding.is_in_base,
                      finding.called_at.empty(), tier_of(finding), contains(finding.api, "._"),
                      finding.kind == "hang", urgency_of(finding), finding.api, finding.id);
  });
}

}  // namespace tensorhound
