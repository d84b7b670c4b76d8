// What can be known of the built-in libraries without an interpreter. Each has a folder under
// python/tensorhound/worker/libs, whose library.json this reads.
#pragma once

#include <string>
#include <vector>

namespace tensorhound {

// One way in which a framework runs whole models.
struct ModelMode {
  std::string name;
  // Roughly, where it compiles.
  double start_seconds = 0;
  double seconds_per_node = 0;

  bool compiles() const { return start_seconds > 0; }
};

struct Manifest {
  std::string name;
  int rank = 0;
  std::vector<std::string> packages{};  // the first is the library itself
  // Empty unless it runs models. The first is the plainest, and the others are compared with it.
  std::vector<ModelMode> model_modes{};
  std::string model_suffix{};  // of the files that it imports models from
};

// By rank.
const std::vector<Manifest>& manifests();
// The names of those that run models; the first is the default.
std::vector<std::string> framework_names();
const Manifest& framework_named(const std::string& name);

}  // namespace tensorhound
