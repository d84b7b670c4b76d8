#include "exec/model_file.h"

#include <fmt/format.h>

#include <cstdlib>

#include "exec/outcome_kind.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// The weights, their gradients, a copy in 16 bits, and every value of two runs.
constexpr uint64_t kBytesForWeights = uint64_t{32} << 30;

// By suffix, the frameworks whose workers open further files for `compare`.
using Readers = std::map<std::string, std::string>;

ModelFile file_named(const std::string& text, const Readers& others) {
  const size_t colon = text.rfind(".py:");
  ModelFile file{
      std::filesystem::absolute(colon == std::string::npos ? text : text.substr(0, colon + 3)),
      colon == std::string::npos ? "" : text.substr(colon + 4), nullptr};
  for (const Manifest& manifest : manifests()) {
    if (!manifest.model_suffix.empty() && file.path.extension() == manifest.model_suffix)
      file.framework = &manifest;
  }
  if (const auto other = others.find(file.path.extension()); other != others.end())
    file.framework = &framework_named(other->second);
  if (file.framework == nullptr ||
      (file.path.extension() == ".py" &&
       (!is_identifier(file.factory) || !is_identifier(file.path.stem().string()))))
    throw UserError(
        fmt::format("'{}' is not a model. Name a model's file, or a function that returns the "
                    "model, as in my_nets.py:build.",
                    printable(text, 200)));
  if (!std::filesystem::is_regular_file(file.path))
    throw UserError(
        fmt::format("there is no file {}. Check the path.", printable(file.path.string(), 300)));
  return file;
}

std::string name_of_one(const ModelFile& file) {
  return printable(file.path.filename().string() + (file.factory.empty() ? "" : ":" + file.factory),
                   200);
}

}  // namespace

ModelFile ModelFile::named(const std::string& text) { return file_named(text, {}); }

ModelFile ModelFile::pair(const std::string& trusted, const std::string& tested) {
  const Readers others = {{".pt2", "torch"}, {".xml", "onnx"}};
  ModelFile file = file_named(trusted, others);
  file.tested = std::make_shared<const ModelFile>(file_named(tested, others));
  return file;
}

std::string ModelFile::name() const {
  return tested ? fmt::format("{} against {}", name_of_one(*tested), name_of_one(*this))
                : name_of_one(*this);
}

std::string ModelFile::trusted() const {
  return tested ? name_of_one(*this) : framework->as_is_trusted;
}

WorkerOptions ModelFile::loader(WorkerOptions options) const {
  options.targets = framework->packages;
  options.folders.push_back(path.parent_path());
  if (tested) {
    std::ranges::copy(tested->framework->packages, std::back_inserter(options.targets));
    options.folders.push_back(tested->path.parent_path());
  }
  options.memory_bytes += kBytesForWeights;
  options.covering = Covering::kOff;
  options.watch_side_effects = false;
  return options;
}

void ModelFile::refuse(std::string_view verb, const std::string& error) const {
  std::string advice = advice_on_confinement(error);
  if (mentions_any(error, {"offline", "connect", "urlopen", "local cache", "cached files"}))
    advice =
        "A worker has no network. Run the factory once in plain Python, to download its weights.";
  if (tested) {
    for (const Compiler& converter : framework->compilers) {
      for (const auto& [module, package] : converter.packages) {
        if (contains(error, fmt::format("No module named '{}'", module)))
          advice = fmt::format("Run `pip install {}`.", package);
      }
    }
    throw UserError(fmt::format(
        "the models cannot be compared: {}. {}",
        printable(replaced(error, "ValueError: ", ""), 2000),
        advice.empty() ? "Check that each runs under plain Python, or give inputs with --inputs."
                       : advice));
  }
  throw UserError(
      fmt::format("{} cannot be {}: {}. {}", printable(path.filename().string(), 200), verb,
                  printable(error, 400),
                  advice.empty() ? "Check that it loads and runs under plain Python." : advice));
}

std::vector<std::string> settings_for_downloads() {
  const char* home = std::getenv("HOME");
  const char* cache = std::getenv("XDG_CACHE_HOME");
  std::vector<std::string> settings;
  for (const Manifest& library : manifests()) {
    settings.insert(settings.end(), library.offline.begin(), library.offline.end());
    for (const auto& [variable, folder] : library.download_caches) {
      if (std::getenv(variable.c_str()) != nullptr || home == nullptr) continue;
      const auto path =
          (cache != nullptr ? cache : std::filesystem::path(home) / ".cache") / folder;
      if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
        settings.push_back(fmt::format("{}={}", variable, path.string()));
    }
  }
  return settings;
}

}  // namespace tensorhound
