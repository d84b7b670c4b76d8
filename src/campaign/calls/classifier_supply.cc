#include "campaign/calls/classifier_supply.h"

#include <algorithm>
#include <optional>
#include <string>

#include "support/text.h"

namespace tensorhound {

std::vector<Classifier> stored_classifiers(const Subject& subject, const Workspace& workspace) {
  const std::string& api = subject.description.name;
  const std::optional<std::string> text = workspace.classifiers(api, subject.setting());
  return text ? read_classifiers(*text, api) : std::vector<Classifier>();
}

std::vector<Classifier> new_classifiers(const Subject& subject, Executor& executor,
                                        const TrainingRun& run) {
  const ApiDescription& api = subject.description;
  TrainingMaterial material{subject.declared, subject.rules, api.library,
                            subject.limits,   executor,      stable_hash(api.name, run.seed),
                            run.deadline};
  // A rule file may declare what introspection could not find.
  for (const RuleSet& set : subject.rules) {
    if (std::ranges::none_of(subject.declared, [&](const SignaturePtr& own) {
          return own->is_same_overload(*set.signature);
        }))
      material.overloads.push_back(set.signature);
  }
  Trained trained = train_classifiers(material, run.options);
  if (run.deadline.passed()) {
    run.events.emit(Warned{api.name + " got no classifier in time; give the run more --time"});
    return {};
  }
  run.workspace.save_classifiers(
      api.name, subject.setting(),
      classifiers_to_text(trained.classifiers, api.library.name + " " + api.library.version));
  run.events.emit(ClassifierTrained{api.name, trained});
  return std::move(trained.classifiers);
}

}  // namespace tensorhound
