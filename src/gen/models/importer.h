// A user's own model as a graph. It is a file of some framework, or file.py:factory.
#pragma once

#include <filesystem>
#include <string>

#include "exec/executor.h"
#include "exec/manifest.h"
#include "gen/models/graph.h"

namespace tensorhound::models {

struct ModelFile {
  std::filesystem::path path;
  std::string factory;        // of a Python file
  const Manifest* framework;  // that reads it

  // Throws UserError where the text names no such file.
  static ModelFile named(const std::string& text);
};

struct Imported {
  Graph graph;
  bool needs_module = false;  // the file registers operators that the graph uses
};

// The model's code runs in a worker. What is none of our operators stays as it is, which only its
// own framework can run. Throws UserError, naming what cannot be imported.
Imported import_model(const ModelFile& file, const Manifest& framework, WorkerOptions options);

}  // namespace tensorhound::models
