// An API as a campaign knows it.
#pragma once

#include "classify/classifier.h"
#include "exec/executor.h"
#include "gen/drawer.h"
#include "spec/binding.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

struct SubjectOptions {
  std::vector<DType> dtypes{};  // all of the library's where empty
  double max_elements = 4096;
  bool allow_side_effects = false;
  std::vector<RuleSet> user_rules{};  // replace all other rules of the APIs that they name
  Contracts user_contracts{};         // likewise, of the shipped contracts
  // From versions_of() on the machine that has handed out this task. Other code is a UserError.
  std::map<std::string, std::string> expected_code{};
};

// Of its library, without the build, and of its own module where that is no part of the library.
std::map<std::string, std::string> versions_of(const ApiDescription& api);

struct Subject {
  ApiDescription description;
  std::vector<SignaturePtr> declared{};
  ValueLimits limits{};
  std::vector<RuleSet> rules{};
  std::optional<std::vector<WrittenCall>> examples{};  // the user's, once they have been read
  std::vector<WrittenCall> recorded{};                 // by the user's own command

  std::vector<std::string> rules_of_examples{};  // which calls are held to beside a reference
  std::vector<Classifier> classifiers{};

  // The recorded calls, and those of public models.
  std::vector<WrittenCall> real_calls() const;
  // To a declared signature of which it gives all that is required, and best with the right types.
  std::optional<Call> bound(const WrittenCall& written) const;
  // Whether the rules of some overload accept the call.
  bool accepts(const WrittenCall& written) const;
  // The highest that the classifier of any overload gives.
  double probability_of(const WrittenCall& written) const;
  // What rules and classifiers depend on; stored ones of another setting do not apply.
  std::string setting() const;
};

// With the user's rules, if there are any. Throws Untestable.
Subject make_subject(ApiDescription description, const SubjectOptions& options,
                     Confinement confinement = {});
// The same, for the API as this worker finds it and confines it.
Subject make_subject(Executor& worker, const std::string& api, const SubjectOptions& options);

}  // namespace tensorhound
