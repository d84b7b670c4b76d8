#include "fuzz/tally.h"

#include <algorithm>

#include "support/text.h"

namespace tensorhound {
namespace {

// Lower is sooner. A silent wrong number on ordinary input does the most harm.
int urgency_of(const Finding& finding) {
  const bool is_fatal = finding.kind == "crash" || finding.kind == "memory";
  const bool is_wrong = finding.kind == "wrong-result";
  if (finding.input != "valid") return is_fatal ? 4 : is_wrong ? 6 : 5;
  if (is_wrong) return finding.fingerprint.ends_with("|type") ? 2 : 0;
  return is_fatal ? 1 : 3;
}

}  // namespace

ApiTally* Tally::find(const std::string& api) {
  const auto found = std::ranges::find(apis_.rbegin(), apis_.rend(), api, &ApiTally::name);
  return found == apis_.rend() ? nullptr : &*found;
}

void Tally::add_calls(const CallsRan& ran) {
  for (ApiTally* tally : {find(ran.api), &total_}) {
    if (tally == nullptr) continue;
    tally->discovered.add(ran.discovered);
    if (ran.intents.empty()) {
      tally->learning_calls += ran.outcomes.size();
      continue;
    }
    tally->seconds += ran.seconds;
    for (size_t index = 0; index < ran.outcomes.size(); ++index) {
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
    for (const auto& [oracle, count] : compared.by_oracle) tally->comparisons[oracle] += count;
  }
}

void Tally::add(const Event& event) {
  if (const auto* ran = std::get_if<CallsRan>(&event)) {
    add_calls(*ran);
  } else if (const auto* compared = std::get_if<ResultsCompared>(&event)) {
    add_comparisons(*compared);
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
  } else if (const auto* taught = std::get_if<ClassifierTrained>(&event)) {
    const Trained& trained = taught->trained;
    ClassifierTally& tally = find(taught->api)
                                 ->classifier.emplace(ClassifierTally{
                                     {}, trained.calls, trained.seconds, trained.fresh});
    for (const Classifier& each : trained.classifiers)
      tally.models.push_back(kModelNames[static_cast<size_t>(each.model.kind)]);
  } else if (const auto* obtained = std::get_if<RulesObtained>(&event)) {
    ApiTally& api = *find(obtained->subject.description.name);
    api.provenance = obtained->provenance;
    total_.provenance.from_model.add(api.provenance.from_model);
    for (const RuleSet& set : obtained->subject.rules) api.rules += set.rules.size();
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
    return std::tuple(finding.state != FindingState::kConfirmed, contains(finding.api, "._"),
                      finding.kind == "hang", urgency_of(finding), finding.input == "invalid",
                      finding.api, finding.id);
  });
}

}  // namespace tensorhound
