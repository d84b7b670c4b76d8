#include "exec/manifest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "support/files.h"
#include "support/json_defaults.h"

namespace tensorhound {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ModelMode, name, start_seconds, seconds_per_node)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AsIsMode, name, kind, title, has_backward, must_run,
                                                needs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ConverterContract, source, narrows_floats,
                                                narrows_integers, drops_nan)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Compiler, name, stages, options, cpu_options,
                                                inference_options, seconds, programs_at_once,
                                                reruns, has_symbolic_shapes, recompiles,
                                                lists_patterns, way, is_converter, packages,
                                                skipped_dtypes, contract, offline, preloads, idiom)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Joints, views, writes, constants, casts, arithmetic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Manifest, rank, packages, model_modes, model_suffix,
                                                exports_to, as_is_modes, as_is_trusted,
                                                download_caches, offline, names_operators, alias,
                                                compilers, joints)

namespace {

void add_converters(std::vector<Manifest>& libraries) {
  std::set<std::filesystem::path> files;
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(helper_path("worker/converters"))) {
    if (file.extension() == ".json") files.insert(file);
  }
  for (const std::filesystem::path& file : files) {
    const nlohmann::json shared = nlohmann::json::parse(read_bytes(file, "converter"));
    for (Manifest& library : libraries) {
      if (!shared["from"].contains(library.name)) continue;
      nlohmann::json fields = {{"is_converter", true}, {"has_symbolic_shapes", true}};
      fields.update(shared);
      fields.update(shared["from"][library.name]);
      if (fields.contains("idiom")) fields["idiom"] = fields["idiom"].dump();
      library.compilers.push_back(fields);
      const Compiler& added = library.compilers.back();
      std::ranges::copy(added.offline, std::back_inserter(library.offline));
      if (!library.model_modes.empty())
        library.model_modes.push_back({added.name, added.seconds, 0, added.way});
    }
  }
}

}  // namespace

void Compiler::prepare(WorkerOptions& worker) const {
  std::ranges::copy(offline, std::back_inserter(worker.environment));
  std::ranges::copy(preloads, std::back_inserter(worker.preloads));
  worker.is_for_inference |= is_converter;
}

std::string Compiler::how_to_install(const std::filesystem::path& python) const {
  return fmt::format("Run `{} -m pip install {}`.", python.string(),
                     fmt::join(std::views::values(packages), " "));
}

const std::vector<Manifest>& manifests() {
  static const std::vector<Manifest> all = [] {
    std::vector<Manifest> found;
    for (const std::filesystem::path& folder :
         std::filesystem::directory_iterator(helper_path("worker/libs"))) {
      if (!std::filesystem::is_regular_file(folder / "library.json")) continue;
      found.push_back(nlohmann::json::parse(read_bytes(folder / "library.json", "manifest")));
      found.back().name = folder.filename();
    }
    std::ranges::sort(found, {}, &Manifest::rank);
    add_converters(found);
    return found;
  }();
  return all;
}

const Compiler* compiler_named(const std::string& name, const Manifest& library,
                               const std::set<std::string>& added) {
  for (const std::string_view wanted :
       {std::string_view(name), added.contains(name) ? kAddedConverter : kAnyCompiler}) {
    const auto found = std::ranges::find(library.compilers, wanted, &Compiler::name);
    if (found != library.compilers.end()) return &*found;
  }
  return nullptr;
}

std::vector<std::string> framework_names() {
  std::vector<std::string> names;
  for (const Manifest& manifest : manifests()) {
    if (!manifest.model_modes.empty()) names.push_back(manifest.name);
  }
  return names;
}

const Manifest& framework_named(const std::string& name) {
  return *std::ranges::find(manifests(), name, &Manifest::name);
}

}  // namespace tensorhound
