#include "campaign/calls/discoveries.h"

#include <nlohmann/json.hpp>

#include "exec/executor.h"
#include "ir/call_json.h"
#include "support/json.h"

namespace tensorhound {

CoverageCount Discoveries::count(const Outcome& outcome) {
  if (outcome.reached.empty()) return {};
  const CoverageCount added = map_.add(outcome.reached);
  places_ += added.places();
  return added;
}

CoverageCount Discoveries::note(const Call& call, const Outcome& outcome) {
  const CoverageCount added = count(outcome);
  // Mutants of a crash would mostly crash again, and a slow call's would be slow.
  if (added.places() > 0 && !ended_the_process(outcome) && !outcome.was_slow) {
    fresh_.push_back(call);
    unsaved_.push_back(json_text(call_to_json(call)));
  }
  return added;
}

void Discoveries::save() {
  if (!unsaved_.empty())
    workspace_.add_to_corpus(subject_.description.name, std::exchange(unsaved_, {}));
}

std::vector<Call> Discoveries::stored() const {
  // Learning may have found strings and kinds that are not declared.
  std::vector<SignaturePtr> signatures;
  signatures.reserve(subject_.rules.size() + subject_.declared.size());
  for (const RuleSet& set : subject_.rules) signatures.push_back(set.signature);
  signatures.insert(signatures.end(), subject_.declared.begin(), subject_.declared.end());
  const Drawer drawer(0, subject_.limits);
  std::vector<Call> calls;
  for (const std::string& line : workspace_.corpus(subject_.description.name)) {
    const WrittenCall written = call_from_json(parse_json(line));
    for (const SignaturePtr& signature : signatures) {
      std::optional<Call> call = bind_call(written, signature, subject_.description);
      if (!call || !call->conforms_to(*signature) || !drawer.is_within_limits(*call)) continue;
      calls.push_back(std::move(*call));
      break;
    }
  }
  return calls;
}

}  // namespace tensorhound
