// The rules that come with a library's adapter, in its folder, as LIBRARY-VERSION.rules, and the
// contracts in contracts.rules, and the calls of public models in models.jsonl.
#pragma once

#include <map>
#include <mutex>

#include "ir/contract.h"
#include "ir/library.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

// Any thread may call it.
const Contracts& shipped_contracts(const Library& library);

// Likewise.
std::vector<WrittenCall> shipped_calls(const Library& library, const std::string& api);

class ShippedRules {
 public:
  struct Found {
    std::vector<RuleSet> rules;  // empty where the API has none
    std::string version;         // that they were learned from
  };

  // Parses only this API's part of the file. Any thread may call it.
  Found find(const Library& library, const std::string& api);

  std::vector<std::string> apis_of(const Library& library);

 private:
  struct File {
    std::string version;
    std::string text;
  };

  const File& file_of(const Library& library);

  std::mutex mutex_;
  std::map<std::string, File> files_;
};

}  // namespace tensorhound
