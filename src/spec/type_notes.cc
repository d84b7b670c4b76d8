#include "spec/type_notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <regex>

#include "spec/docstring.h"
#include "spec/signatures.h"
#include "spec/type_hint.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// std::regex recurses on each character that it matches.
constexpr size_t kLongestEntry = 450;

// `dtype` is the expression that they are about.
void add_dtypes(const std::string& dtype, const std::string& note,
                std::vector<std::string>& rules) {
  static const std::regex same(R"(same d?type as (\w+))");
  if (std::smatch match; std::regex_search(note, match, same)) {
    rules.push_back(fmt::format("{} == dtype({})", dtype, match.str(1)));
    return;
  }
  std::vector<std::string> dtypes = words_of(note);
  std::erase_if(dtypes, [](const std::string& word) { return !dtype_named(word); });
  if (!dtypes.empty()) {
    rules.push_back(fmt::format("{} in [{}]", dtype, fmt::join(dtypes, ", ")));
  } else if (contains(note, "integer tensor")) {
    rules.push_back(fmt::format("is_integer({})", dtype));
  }
}

// Numbers and lists may stand for tensors, so the rank also says which of those will do.
void add_rank(const std::string& name, const std::string& note, std::vector<std::string>& rules) {
  static const std::regex same(R"(same shape as (\w+))");
  static const std::regex stated(
      R"((at least |>= ?)?\b(?:(\d)[- ]?(?:D\b|dimensional)|rank[- ](\d)|(scalar|vector|matrix)))"
      R"(( or higher)?)",
      std::regex::icase);
  static const std::map<std::string, int> ranks = {{"scalar", 0}, {"vector", 1}, {"matrix", 2}};
  std::smatch match;
  if (std::regex_search(note, match, same))
    rules.push_back(fmt::format("same(shape({}), shape({}))", name, match.str(1)));
  if (!std::regex_search(note, match, stated)) return;
  const int rank =
      match[4].matched ? ranks.at(lowercase(match.str(4))) : std::stoi(match.str(2) + match.str(3));
  const bool is_least = match[1].matched || match[5].matched;
  rules.push_back(fmt::format("rank({}) {} {}", name, is_least ? ">=" : "==", rank));
  if (rank > 0) rules.push_back(fmt::format("not is_int({0}) and not is_float({0})", name));
  if (rank != 1 && !is_least) rules.push_back(fmt::format("not is_list({})", name));
}

void add_kind(const std::string& name, const std::string& note, std::vector<std::string>& rules) {
  static const std::regex length(R"((?:length|size) (?:>= |must be )?([1-8])\b)");
  if (std::smatch match; std::regex_search(note, match, length))
    rules.push_back(fmt::format("is_list({0}) and len({0}) == {1}", name, match.str(1)));
  if (note.starts_with("A list of")) rules.push_back(fmt::format("is_list({})", name));
  if (quoted_strings(note).size() > 1) rules.push_back(fmt::format("is_str({})", name));
}

void add_for_items(const std::string& name, const std::string& note,
                   std::vector<std::string>& rules) {
  std::vector<std::string> of_item;
  add_dtypes(fmt::format("dtype({}[at_])", name), note, of_item);
  add_rank(name + "[at_]", note, of_item);
  for (const std::string& rule : of_item)
    rules.push_back(fmt::format("forall at_ in indices({}): {}", name, rule));
}

}  // namespace

std::vector<std::string> rules_in_type_notes(std::string_view doc, const Signature& signature) {
  std::vector<std::string> rules;
  for (const Parameter& parameter : signature.parameters) {
    const std::optional<DocEntry> entry = entry_of(parameter.name, doc);
    if (!entry) continue;
    std::string note(trim(entry->type + " " + entry->prose).substr(0, kLongestEntry));
    std::erase(note, '`');
    const auto& [name, type] = std::tie(parameter.name, parameter.type);
    if (!parameter.is_optional && type.kinds.overlaps({Kind::kList, Kind::kString}))
      add_kind(name, note, rules);
    if (type.kinds == KindSet{Kind::kDType}) add_dtypes(name, note, rules);
    if (type.item_kinds == KindSet{Kind::kTensor}) add_for_items(name, note, rules);
    if (!type.kinds.has(Kind::kTensor)) continue;
    const size_t count_before = rules.size();
    add_dtypes(fmt::format("dtype({})", name), note, rules);
    add_rank(name, note, rules);
    if (rules.size() > count_before && is_guessed(type))
      rules.insert(rules.begin() + static_cast<ptrdiff_t>(count_before),
                   fmt::format("is_tensor({})", name));
    if (contains(note.substr(0, note.find('.')), "SparseTensor") && !contains(note, " or "))
      rules.push_back(fmt::format("is_sparse({})", name));
  }
  return rules;
}

}  // namespace tensorhound
