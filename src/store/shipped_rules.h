// The rules that come with tensorhound: one file for each library, named LIBRARY-VERSION.rules.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "rules/rule_set.h"

namespace tensorhound {

class ShippedRules {
 public:
  struct Found {
    std::vector<RuleSet> rules;  // empty where the API has none
    std::string version;         // that they were learned from
  };

  explicit ShippedRules(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Parses only this API's part of the file. Any thread may call it.
  Found find(const std::string& library, const std::string& api);

  std::vector<std::string> apis_of(const std::string& library);

 private:
  struct File {
    std::string version;
    std::string text;
  };

  const File& file_of(const std::string& library);

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, File> files_;
};

}  // namespace tensorhound
