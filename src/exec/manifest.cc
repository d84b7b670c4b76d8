#include "exec/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/json_defaults.h"

namespace tensorhound {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ModelMode, name, start_seconds, seconds_per_node)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AsIsMode, name, kind, title, has_backward, must_run,
                                                needs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Compiler, name, stages, options, cpu_options,
                                                inference_options, seconds, programs_at_once,
                                                reruns, has_symbolic_shapes, recompiles,
                                                lists_patterns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Joints, views, writes, constants, casts, arithmetic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Manifest, rank, packages, model_modes, model_suffix,
                                                exports_to, as_is_modes, as_is_trusted,
                                                download_caches, offline, alias, compilers, joints)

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
    return found;
  }();
  return all;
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
