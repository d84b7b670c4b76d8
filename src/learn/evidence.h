// What the library has said about the calls of one overload, and the rules that follow from it.
//
// Rules come in two layers. Among the core calls, as a rule the plain ones, each distinct error
// message is taken as one check in the library, and gets the simplest rules that stop its calls and
// no accepted one. The other calls meet special cases without end, and to describe those exactly
// would bury the rules that matter: they get coarse rules, which spare the core.
#pragma once

#include <map>
#include <set>

#include "exec/outcome.h"
#include "learn/condition.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

// Tells the checks of a library apart.
std::string check_behind(const Outcome& rejection);

class Evidence {
 public:
  struct Rejection {
    Call call;
    const std::string* message;  // of its check
  };

  explicit Evidence(SignaturePtr declared) : declared_(std::move(declared)), rules_{declared_} {}

  const SignaturePtr& declared() const { return declared_; }
  // Before the first revision only.
  void widen(SignaturePtr declared) { rules_.signature = declared_ = std::move(declared); }
  void choose_core(bool (*test)(const Call&)) { is_core_ = test; }
  bool is_core(const Call& call) const { return is_core_(call); }

  // Each returns whether the current rules predicted otherwise.
  bool add_accepted(Call call);
  bool add_rejected(Call call, const Outcome& outcome);
  // A test that rules may be made of, from the next fresh revision on.
  void suggest(const std::string& test);

  const std::vector<Call>& accepted() const { return accepted_; }
  const std::vector<Rejection>& rejected() const { return rejected_; }

  // Brings the rules up to date: drops those that an accepted core call breaks, and adds others
  // until the rejected calls are explained. Starting afresh also replaces rules that have become
  // needlessly specific. Needs an accepted call.
  void revise(bool afresh);

  // Over the signature narrowed to what was accepted. Here a rule is required if no accepted core
  // call breaks it; learn/grading.h gives the final word.
  const RuleSet& rules() const { return rules_; }
  const std::shared_ptr<const Vocabulary>& vocabulary() const {
    return table_->shared_vocabulary();
  }

 private:
  struct Check {
    std::string message;
    size_t calls = 0;
    std::vector<int64_t> constants;  // the numbers in all its messages so far
    std::vector<size_t> core_rows;
    std::vector<size_t> fringe_rows;
    std::vector<size_t> arrivals;  // among the rejected, since the last revision
    size_t surprises = 0;          // among the arrivals
    size_t unexplained_rows = 0;
  };

  void read_message(Check& check, const std::string& message);
  void update_vocabulary(bool afresh);
  void tabulate();
  void tabulate_accepted(size_t index);
  bool drop_refuted_rules();
  void add_rule(Strength strength, const Condition& condition, const std::string& message);
  void explain_core(Check& check);
  void explain_fringe();
  void drop_redundant_rules();

  SignaturePtr declared_;
  bool (*is_core_)(const Call&) = [](const Call&) { return true; };
  std::vector<Call> accepted_;
  std::vector<bool> is_tabulated_;
  std::vector<Rejection> rejected_;
  std::map<std::string, Check> checks_;
  std::vector<std::string> suggestions_;

  // Only a sample of the calls is tabulated: all that surprised the rules, and some that did not.
  std::vector<Call> row_calls_;
  Rows accepted_rows_;
  Rows accepted_core_rows_;
  std::optional<Usage> usage_;
  std::optional<TruthTable> table_;

  RuleSet rules_;
  // So many rules, from the first, hold of so many accepted calls.
  size_t verified_rules_ = 0;
  size_t verified_calls_ = 0;
};

}  // namespace tensorhound
