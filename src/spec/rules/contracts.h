// Contracts as a rule file spells them, and what they come to for one call.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/api_description.h"
#include "ir/call.h"
#include "spec/rules/tokens.h"

namespace tensorhound {

// These throw RuleError. The first reads what follows the word `contract`, and the second one of
// the statements under it.
Contract read_contract_heading(TokenStream& tokens);
void read_contract_statement(TokenStream& tokens, Contract& contract);

std::string to_text(const Clause& clause);
std::string to_text(const Contract& contract);

// Those that name the API or its alias, with the clauses whose parameters one of its overloads has.
Contracts contracts_of(const ApiDescription& api, const Contracts& all);

// Throws UserError if a contract with the API's very name has a clause that fits no overload.
void refuse_mistyped_clauses(const ApiDescription& api, const Contracts& all);

// Whether any clause for the API of this name is of that kind, whatever its condition.
bool has_clause(const Contracts& contracts, const std::string& api, Promise promise);

// A clause that holds for a call.
struct AppliedClause {
  struct Part {
    size_t result = 0;
    std::optional<int64_t> axis{};  // none stands for all the elements in a row
  };

  const Clause* clause;
  std::vector<Part> parts{};
  std::optional<size_t> parameter{};
};

std::vector<AppliedClause> clauses_for(const Contracts& contracts, const Call& call);
bool is_promised(const Contracts& contracts, const Call& call, Promise promise);

}  // namespace tensorhound
