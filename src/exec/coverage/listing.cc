#include "exec/coverage/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "exec/coverage/symbols.h"

namespace tensorhound {
namespace {

bool is_borrowed(const Place& place) {
  return !place.is_python && is_template_over_lambda_at(path_of(place.unit), place.function);
}

ListedFunction function_of(const Place& place) {
  const std::string& path = path_of(place.unit);
  if (place.is_python) return {.name = "", .file = path, .object = ""};
  std::string name = function_at(path, place.function);
  if (name.empty())
    name = fmt::format("{}+{:#x}", std::filesystem::path(path).filename().string(), place.function);
  return {.name = name, .file = source_at(path, place.function).file, .object = path};
}

}  // namespace

std::vector<ListedFunction> list_by_function(std::span<const Place> places) {
  std::map<std::tuple<std::string, std::string, std::string>, ListedFunction> by_name;
  std::map<std::pair<Unit, uint32_t>, ListedFunction*> by_entry;
  // Owners first, so that the templates over their lambdas can take their file.
  std::map<std::pair<std::string, std::string>, ListedFunction*> owners;
  for (const bool takes_templates : {false, true}) {
    for (const Place& place : places) {
      ListedFunction*& function = by_entry[{place.unit, place.function}];
      if (function != nullptr ||
          (!takes_templates && (place.offset != place.function || is_borrowed(place))))
        continue;
      const ListedFunction named = function_of(place);
      ListedFunction*& owner = owners[{named.object, named.name}];
      function =
          owner != nullptr && is_borrowed(place)
              ? owner
              : &by_name.try_emplace({named.object, named.file, named.name}, named).first->second;
      if (owner == nullptr) owner = function;
    }
  }
  for (const Place& place : places) {
    ListedFunction* function = by_entry[{place.unit, place.function}];
    function->places.push_back(place);
    const SourcePlace source = place.is_python
                                   ? SourcePlace{function->file, static_cast<int>(place.offset)}
                                   : source_at(function->object, place.offset);
    if (source.line > 0 && source.file == function->file) function->lines.push_back(source.line);
  }
  std::vector<ListedFunction> listed;
  for (auto& [key, function] : by_name) {
    std::ranges::sort(function.lines);
    function.lines.erase(std::unique(function.lines.begin(), function.lines.end()),
                         function.lines.end());
    listed.push_back(std::move(function));
  }
  return listed;
}

}  // namespace tensorhound
