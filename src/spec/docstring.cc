#include "spec/docstring.h"

#include <algorithm>

#include "support/text.h"

namespace tensorhound {
namespace {

size_t indent_of(std::string_view line) { return line.find_first_not_of(" \t"); }

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string_view after_first_line(std::string_view text) {
  return text.substr(std::min(first_line(text).size() + 1, text.size()));
}

// `rest` follows the parameter's name on its line.
std::optional<DocEntry> entry_starting(std::string_view rest, bool is_indented) {
  if (rest.starts_with(" : ")) return DocEntry{std::string(rest.substr(3)), "", ""};
  if (rest.starts_with(':') && is_indented)
    return DocEntry{"", std::string(trim(rest.substr(1))), ""};
  if (!rest.starts_with('(') && !rest.starts_with(" (")) return std::nullopt;
  const size_t start = rest.find('(') + 1;
  const size_t end = std::min(rest.find("):"), rest.find(") :"));
  if (end == std::string_view::npos) return std::nullopt;
  return DocEntry{std::string(rest.substr(start, end - start)),
                  std::string(trim(rest.substr(rest.find(':', end) + 1))), ""};
}

}  // namespace

std::optional<DocEntry> entry_of(std::string_view parameter, std::string_view doc) {
  std::optional<DocEntry> best;
  for (; !doc.empty() && (!best || best->type.empty()); doc = after_first_line(doc)) {
    const size_t indent = indent_of(first_line(doc));
    std::string_view line = trim(first_line(doc));
    if (line.starts_with('*')) line.remove_prefix(1);
    if (!line.starts_with(parameter)) continue;
    std::optional<DocEntry> entry = entry_starting(line.substr(parameter.size()), indent > 0);
    // A later entry wins only by giving the type.
    if (!entry || (best && entry->type.empty())) continue;
    entry->onward = doc;
    for (std::string_view rest = after_first_line(doc);
         !trim(first_line(rest)).empty() && indent_of(rest) > indent; rest = after_first_line(rest))
      entry->prose.append(" ").append(trim(first_line(rest)));
    best = std::move(entry);
  }
  return best;
}

}  // namespace tensorhound
