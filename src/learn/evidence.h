// What the library has said about the calls of one overload, and the rules that follow from it.
// Each distinct error message is taken as one check in the library, and gets the simplest rules
// that stop its calls and no accepted call.
#pragma once

#include <map>

#include "execute/outcome.h"
#include "learn/truth_table.h"
#include "rules/rule_set.h"

namespace tensorhound {

// The mask of the parameters whose names are words of the message.
uint64_t parameters_named_in(std::string_view message, const Signature& signature);

// Tells the checks of a library apart.
std::string check_behind(const Outcome& rejection);

class Evidence {
 public:
  explicit Evidence(SignaturePtr declared) : declared_(std::move(declared)), rules_{declared_} {}

  // Before the first revision only.
  void widen(SignaturePtr declared) { rules_.signature = declared_ = std::move(declared); }

  // Each returns whether the current rules predicted otherwise.
  bool add_accepted(Call call);
  bool add_rejected(Call call, const Outcome& outcome);

  const std::vector<Call>& accepted() const { return accepted_; }

  // Brings the rules up to date: drops those that an accepted call breaks, and adds others until
  // the rejected calls are explained. Starting afresh also replaces rules that have become
  // needlessly specific. Needs an accepted call.
  void revise(bool afresh);

  // Over the signature narrowed to what was accepted.
  const RuleSet& rules() const { return rules_; }
  const std::shared_ptr<const Vocabulary>& vocabulary() const {
    return table_->shared_vocabulary();
  }

 private:
  struct Check {
    std::string message;
    std::vector<size_t> rows;
    std::vector<Call> arrivals;  // since the last revision
    size_t unexplained_rows = 0;
    size_t surprises = 0;  // among the arrivals
  };

  void update_vocabulary();
  void tabulate();
  void tabulate_accepted(size_t index);
  bool drop_refuted_rules();
  void explain(Check& check);
  void drop_redundant_rules();

  SignaturePtr declared_;
  std::vector<Call> accepted_;
  std::vector<bool> is_tabulated_;
  std::map<std::string, Check> checks_;

  // Only a sample of the calls is tabulated: all that surprised the rules, and some that did not.
  std::vector<Call> row_calls_;
  Rows accepted_rows_;
  std::optional<Usage> usage_;
  std::optional<TruthTable> table_;
  RuleSet rules_;
  size_t verified_rules_ =
      0;  // these, from the first, hold of the first `verified_calls_` accepted
  size_t verified_calls_ = 0;
};

}  // namespace tensorhound
