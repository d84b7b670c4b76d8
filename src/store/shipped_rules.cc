#include "store/shipped_rules.h"

#include <nlohmann/json.hpp>

#include "ir/call_json.h"
#include "spec/rules/rule_file.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {

const Contracts& shipped_contracts(const Library& library) {
  static std::mutex mutex;
  static std::map<std::string, Contracts> by_folder;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = by_folder.try_emplace(library.folder);
  const std::string path = library.folder + "/contracts.rules";
  if (is_new && !library.folder.empty() && std::filesystem::exists(path))
    entry->second =
        parse_rules_and_contracts(read_user_text(path, "file of contracts"), path).contracts;
  return entry->second;
}

std::vector<WrittenCall> shipped_calls(const Library& library, const std::string& api) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<std::string>> lines_by_folder;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = lines_by_folder.try_emplace(library.folder);
  const std::string path = library.folder + "/models.jsonl";
  if (is_new && !library.folder.empty() && std::filesystem::exists(path))
    entry->second = split(read_bytes(path, "file of calls"), '\n');
  std::vector<WrittenCall> calls;
  const std::string name = quote(api);
  for (const std::string& line : entry->second) {
    if (contains(line, name)) calls.push_back(call_from_json(parse_json(line)));
  }
  return calls;
}

const ShippedRules::File& ShippedRules::file_of(const Library& library) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = files_.try_emplace(library.name);
  if (!is_new) return entry->second;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(library.folder)) {
    const std::string name = path.stem();
    if (path.extension() == ".rules" && name.starts_with(library.name + "-")) {
      entry->second = {name.substr(library.name.size() + 1),
                       read_user_text(path, "shipped rule file")};
    }
  }
  return entry->second;
}

std::vector<std::string> ShippedRules::apis_of(const Library& library) {
  constexpr std::string_view kApiLine = "\napi ";
  const std::string& text = file_of(library).text;
  std::vector<std::string> apis;
  for (size_t start = text.find(kApiLine); start != std::string::npos;
       start = text.find(kApiLine, start)) {
    start += kApiLine.size();
    std::string api = text.substr(start, text.find('(', start) - start);
    if (apis.empty() || apis.back() != api) apis.push_back(std::move(api));
  }
  return apis;
}

ShippedRules::Found ShippedRules::find(const Library& library, const std::string& api) {
  const auto& [version, text] = file_of(library);
  const std::string heading = "\napi " + api + "(";
  std::string part;
  for (size_t start = text.find(heading); start != std::string::npos;
       start = text.find(heading, start + 1)) {
    part += text.substr(start, text.find("\napi ", start + 1) - start);
  }
  return {parse_rule_file(part, "the shipped rules of " + api), version};
}

}  // namespace tensorhound
