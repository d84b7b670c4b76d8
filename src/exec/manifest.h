// What can be known of the built-in libraries without an interpreter. Each has a folder under
// python/tensorhound/worker/libs, whose library.json this reads. Their converters are in
// python/tensorhound/worker/converters.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "exec/worker_options.h"

namespace tensorhound {

// One way in which a framework runs whole models.
struct ModelMode {
  std::string name;
  // Roughly, where it compiles.
  double start_seconds = 0;
  double seconds_per_node = 0;
  std::string way{};  // of a converter, whose model does not train

  bool converts() const { return !way.empty(); }
  bool compiles() const { return start_seconds > 0; }
};

// One way in which `models --as-is` runs a user's own model.
struct AsIsMode {
  std::string name;
  // Modes of one kind share their findings. The engine knows "compile", "half" and "device".
  std::string kind;
  std::string title;
  bool has_backward = false;
  bool must_run = false;             // so an error in it is a bug, and not the model's own limit
  std::vector<std::string> needs{};  // packages
};

// What a converter does on purpose.
struct ConverterContract {
  std::string source{};
  bool narrows_floats = false;    // float64 is only as good as float32
  bool narrows_integers = false;  // and 64-bit integers as those of 32 bits
  bool drops_nan = false;
};

// As the name of a compiler: any that no other has, and any that a package from outside adds.
inline constexpr std::string_view kAnyCompiler = "*";
inline constexpr std::string_view kAddedConverter = "+";

// A compiler or a converter.
struct Compiler {
  std::string name;
  // Those that do only the first part of its work, from the least on. The first one only reads the
  // program, so an error that it raises too is a refusal, and no fault.
  std::vector<std::string> stages{};
  std::vector<std::string> options{};            // its main ones, as its way takes them
  std::vector<std::string> cpu_options{};        // more, which only its code for the CPU reads
  std::vector<std::string> inference_options{};  // more, which act only without gradients
  double seconds = 0;                            // roughly, for one program
  size_t programs_at_once = 1;                   // where packing them into one saves time
  size_t reruns = 3;                             // of each compiled program, on other values
  bool has_symbolic_shapes = false;
  bool recompiles = false;  // by itself, when a call's sizes or Python numbers are new
  bool lists_patterns = false;
  // It takes a program, a stage or the compiler's name, the kind of shapes, and an option.
  std::string way = "compiled_by";
  // Its models give no gradients, and share no memory with their inputs.
  bool is_converter = false;
  std::map<std::string, std::string> packages{};  // by module, the name that pip knows
  std::vector<std::string> skipped_dtypes{};
  ConverterContract contract{};
  std::vector<std::string> offline{};   // NAME=VALUE, against telemetry
  std::vector<std::string> preloads{};  // modules that its first conversion would import
  std::string idiom{};                  // of its way, in JSON

  void prepare(WorkerOptions& worker) const;
  std::string how_to_install(const std::filesystem::path& python) const;
};

// The operations that join the others in a program.
struct Joints {
  std::vector<std::string> views{};
  std::vector<std::string> writes{};
  std::vector<std::string> constants{};
  std::vector<std::string> casts{};
  std::vector<std::string> arithmetic{};
};

struct Manifest {
  std::string name;
  int rank = 0;
  std::vector<std::string> packages{};  // the first is the library itself
  // Empty unless it runs models. The first is the plainest, and the others are compared with it.
  std::vector<ModelMode> model_modes{};
  std::string model_suffix{};             // of the files that it imports models from
  std::vector<std::string> exports_to{};  // the frameworks that can carry its operators
  std::vector<AsIsMode> as_is_modes{};
  std::string as_is_trusted{};  // what those are compared with, in words
  // By variable, the folders in the user's cache that hold downloaded weights.
  std::map<std::string, std::string> download_caches{};
  std::vector<std::string> offline{};  // NAME=VALUE, against downloads and telemetry

  bool names_operators = false;       // without dots, as Relu
  std::string alias{};                // by which everyone imports it
  std::vector<Compiler> compilers{};  // the first is its default
  Joints joints{};
};

// By rank.
const std::vector<Manifest>& manifests();
// Null if the library has none of that name. `added` are the converters of other packages.
const Compiler* compiler_named(const std::string& name, const Manifest& library,
                               const std::set<std::string>& added = {});
// The names of those that run models; the first is the default.
std::vector<std::string> framework_names();
const Manifest& framework_named(const std::string& name);

}  // namespace tensorhound
