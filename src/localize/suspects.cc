#include "localize/suspects.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <string_view>

#include "exec/coverage/listing.h"
#include "exec/coverage/symbols.h"
#include "exec/outcome_kind.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using Key = std::pair<std::string, std::string>;  // name and file

class PythonNames {
 public:
  PythonNames(Executor& worker, std::span<const Place> places) {
    std::set<std::string> files;
    for (const Place& place : places) {
      if (place.is_python) files.insert(path_of(place.unit));
    }
    functions_ = worker.ask({{"functions_in", files}});
  }

  Key of(const Place& place) const {
    Key key = {"<module>", path_of(place.unit)};
    const auto listed = functions_.find(key.second);
    if (listed == functions_.end()) return key;
    for (const nlohmann::json& function : *listed) {
      if (function.at(1) <= place.offset && place.offset <= function.at(2))
        key.first = function.at(0);
    }
    return key;
  }

 private:
  nlohmann::json functions_;
};

bool is_plumbing(const std::string& function, const Library& library) {
  const NamedFrame frame{"", function};
  return frame.is_among(
             {"std::", "__gnu_cxx::", "__tls_", "pybind11::", "google::protobuf::", "absl::"}) ||
         frame.is_among(library.plumbing);
}

// A helper that was inlined from a header is a suspect of its own, where DWARF names it.
Key native_key(const ListedFunction& listed, const Place& place, const SourcePlace& source,
               const Library& library) {
  if (source.line > 0 && source.file != listed.file && !source.file.starts_with("/usr/")) {
    std::string helper = inlined_function_at(listed.object, place.offset);
    if (!helper.empty() && !is_plumbing(helper, library)) return {std::move(helper), source.file};
  }
  return {listed.name, listed.file.empty() ? listed.object : native_file_name(listed.file)};
}

void mark_stack(const FailingScript& failure, const PythonNames& names,
                std::vector<SuspectFunction>& functions) {
  std::vector<Key> stack;
  for (const NamedFrame& frame : named_stack(failure.outcome()))
    stack.emplace_back(frame.function, "");
  if (!failure.is_wrong_result()) {
    for (const Place& frame : failure.outcome().traceback) stack.push_back(names.of(frame));
  }
  size_t depth = 0;
  for (const auto& [name, file] : stack) {
    bool is_new = false;
    for (SuspectFunction& function : functions) {
      if (function.name != name || (!file.empty() && function.file != file) ||
          function.stack_depth || function.is_plumbing)
        continue;
      function.stack_depth = depth;
      is_new = true;
    }
    depth += is_new ? 1 : 0;
  }
}

bool has_the_word(const SuspectFunction& function, const std::string& word) {
  return contains("_" + replaced(function.name, ".", "_") + "_", "_" + word + "_");
}

// Without those, such as `compile` and `backward`, that also name what most compiles run.
std::vector<std::string> names_of_calls(const FailingScript& failure, const Spectra& spectra,
                                        const std::vector<SuspectFunction>& functions) {
  const auto unrelated = std::ranges::count(spectra.tests(), false, &Test::is_near);
  if (unrelated == 0) return {};
  const auto is_machinery = [&](const SuspectFunction& function) {
    return 2 * std::ranges::count_if(spectra.tests(),
                                     [&](const Test& test) {
                                       return !test.is_near &&
                                              std::ranges::binary_search(test.places,
                                                                         function.blocks.back());
                                     }) >
           unrelated;
  };
  std::vector<std::string> names;
  for (const std::string& api : failure.apis()) {
    std::string name(last_component(api));
    if (name.ends_with('_')) name.pop_back();
    if (std::ranges::none_of(functions, [&](const SuspectFunction& function) {
          return has_the_word(function, name) && is_machinery(function);
        }))
      names.push_back(std::move(name));
  }
  return names;
}

void mark_compiler(const FailingScript& failure, const Spectra& spectra, Suspects& suspects) {
  const std::vector<std::string> names = names_of_calls(failure, spectra, suspects.functions);
  for (SuspectFunction& function : suspects.functions) {
    // A script often compiles inside its check.
    function.ran_only_in_checks = is_a_file_of_assertions(function.file);
    function.is_outside_the_compiler =
        !function.stack_depth &&
        (function.ran_only_in_checks || !spectra.places()[function.blocks.front()].is_python);
    function.is_named_for_a_call = std::ranges::any_of(
        names, [&](const std::string& name) { return has_the_word(function, name); });
    // A part is named as "KIND NAME in FUNCTION (FILE)".
    function.is_a_cure = std::ranges::any_of(suspects.blame.cures, [&](const std::string& part) {
      const size_t file = part.rfind(" (");
      return file != std::string::npos &&
             part.substr(0, file).ends_with(fmt::format(" in {}", last_component(function.name))) &&
             (function.file + ")").ends_with(part.substr(file + 2));
    });
  }
}

}  // namespace

std::string native_file_name(std::string file) {
  for (const std::string_view suffix : {".DEFAULT.cpp", ".AVX.cpp", ".AVX2.cpp", ".AVX512.cpp"}) {
    if (file.ends_with(suffix)) file.erase(file.size() - suffix.size());
  }
  return file;
}

Suspects name_suspects(FailingScript& failure, const Spectra& spectra, const CompilerBlame& blame) {
  const std::vector<Place>& places = spectra.places();
  const PythonNames names(failure.worker(), places);
  Suspects suspects{{}, std::vector<int>(places.size()), failure.is_wrong_result(), blame};
  std::map<Key, size_t> numbers;
  for (const ListedFunction& listed : list_by_function(places)) {
    for (const uint32_t index : spectra.indices_of(listed.places)) {
      const Place& place = places[index];
      const SourcePlace source = place.is_python
                                     ? SourcePlace{listed.file, static_cast<int>(place.offset)}
                                     : source_at(listed.object, place.offset);
      const Key key =
          place.is_python ? names.of(place) : native_key(listed, place, source, failure.library());
      const auto [number, is_new] = numbers.try_emplace(key, suspects.functions.size());
      if (is_new) suspects.functions.push_back({key.first, key.second});
      SuspectFunction& function = suspects.functions[number->second];
      function.blocks.push_back(index);
      function.ran_only_in_checks &= failure.ran_in_a_check(place);
      function.ran_only_once &= failure.ran_only_once(place);
      function.is_plumbing = !place.is_python && is_plumbing(key.first, failure.library());
      suspects.lines[index] =
          source.file == listed.file || source.file == key.second ? source.line : 0;
    }
  }
  mark_stack(failure, names, suspects.functions);
  if (blame.is_at_fault) mark_compiler(failure, spectra, suspects);
  return suspects;
}

}  // namespace tensorhound
