// The APIs that programs are made of, with what has come of each so far.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spec/rules/rule_set.h"
#include "support/random.h"

namespace tensorhound {

// Targets are what the user wants tested. The next five join them. The rest take part only where a
// compiler's pattern names them.
enum class Role : uint8_t { kTarget, kView, kWrite, kConstant, kCast, kArithmetic, kOther };

struct OperationSource {
  std::string api;
  Role role;
  // Called on first use. Sets without rules will do, since every call is tried before it is kept.
  std::function<std::vector<RuleSet>()> rules;
};

class Operation {
 public:
  explicit Operation(const OperationSource& source) : api(source.api), load_(source.rules) {}

  const std::vector<RuleSet>& overloads();
  // Calls that ran, to start the next ones from.
  const std::vector<Call>& accepted() const { return accepted_; }
  void note_accepted(Call call, Random& random);
  // High for one that has seldom been compiled, or that has led to new code of the compiler. Low
  // for one that cannot be called, or that the compiler refuses.
  double weight() const;

  const std::string api;
  bool is_known_to_write = false;
  double misses = 0;  // programs that it could not be added to
  double added = 0;
  double refused = 0;
  double compiled = 0;
  double discoveries = 0;
  size_t swept_operands = 0;

 private:
  std::function<std::vector<RuleSet>()> load_;
  std::optional<std::vector<RuleSet>> overloads_;
  std::vector<Call> accepted_;
};

// It serves one thread. An API may have several roles.
class OperationPool {
 public:
  explicit OperationPool(const std::vector<OperationSource>& sources);

  // In the order of their sources.
  const std::vector<Operation*>& in_role(Role role) const {
    return by_role_[static_cast<size_t>(role)];
  }
  // These give null where there is none.
  Operation* draw(Role role, Random& random) const;
  Operation* named(const std::string& api);

 private:
  std::map<std::string, Operation> operations_;
  std::array<std::vector<Operation*>, static_cast<size_t>(Role::kOther) + 1> by_role_;
};

}  // namespace tensorhound
