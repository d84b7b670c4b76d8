#include "campaign/screening.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace tensorhound {
namespace {

struct Hint {
  std::string_view effect;
  std::string_view in_names;       // of the API or a namespace above it
  std::string_view in_parameters;  // anywhere in a parameter's name
  bool Confinement::* guard;       // null where the effect ends with the worker
};

constexpr std::array<Hint, 5> kHints = {{
    {"touches files",
     "save load file files gfile dir directory write dump export open rmtree mkdir makedirs "
     "checkpoint",
     "file filename filenames filepath path dir dirname directory", &Confinement::files},
    {"uses the network", "url download socket server service client rpc distributed hub",
     "url address port host", &Confinement::network},
    {"starts or ends processes",
     "spawn fork multiprocessing subprocess exit abort compile profiler", "", nullptr},
    {"reaches other processes", "kill killpg", "command pid", &Confinement::signals},
    {"changes global state", "set use enable disable seed register reset clear increment decrement",
     "", nullptr},
}};

// "raw_ops.WriteFile" gives raw, ops, write, file.
std::vector<std::string> name_words(std::string_view name) {
  std::string spaced;
  for (const char letter : name) {
    if (std::isupper(static_cast<unsigned char>(letter)) != 0 && !spaced.empty() &&
        std::islower(static_cast<unsigned char>(spaced.back())) != 0) {
      spaced += ' ';
    }
    spaced += letter == '_' ? ' ' : letter;
  }
  return words_of(lowercase(spaced));
}

std::optional<std::string> first_shared_word(std::string_view name,
                                             std::string_view telling_words) {
  const std::vector<std::string> words = name_words(name);
  const auto found = std::ranges::find_first_of(words, words_of(telling_words));
  return found == words.end() ? std::nullopt : std::optional(*found);
}

// Whatever its name, a function whose first argument can only be a tensor works on that tensor.
bool computes_on_a_tensor(const Signature& signature) {
  return !signature.parameters.empty() &&
         signature.parameters.front().type.kinds == KindSet{Kind::kTensor};
}

bool says_that_it_blocks(const std::string& doc) {
  if (contains(lowercase(doc.substr(0, doc.find('\n'))), "dequeue")) return true;
  const std::vector<std::string> words = words_of(doc);
  return std::ranges::adjacent_find(words, [](const std::string& word, const std::string& next) {
           return word.starts_with("block") && next == "until";
         }) != words.end();
}

}  // namespace

std::optional<std::string> apparent_side_effect(const ApiDescription& api,
                                                const std::vector<Signature>& signatures,
                                                Confinement confinement) {
  const std::string below_package = api.name.substr(api.name.find('.') + 1);
  if (api.is_of_the_library && says_that_it_blocks(api.doc))
    return "waits for another thread (by its doc)";
  for (const Hint& hint : kHints) {
    if (!api.is_of_the_library && (hint.guard == nullptr || confinement.*hint.guard)) continue;
    const std::string_view unguarded =
        api.is_of_the_library ? "" : ", which this kernel cannot confine";
    const auto word = first_shared_word(below_package, hint.in_names);
    if (word && std::ranges::none_of(signatures, computes_on_a_tensor)) {
      return fmt::format("{} ('{}' in its name){}", hint.effect, *word, unguarded);
    }
    for (const OverloadDescription& overload : api.overloads) {
      for (const ParameterDescription& each : overload.parameters) {
        if (!each.parameter.is_optional &&
            first_shared_word(each.parameter.name, hint.in_parameters)) {
          return fmt::format("{} (its parameter '{}'){}", hint.effect,
                             printable(each.parameter.name, 60), unguarded);
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace tensorhound
