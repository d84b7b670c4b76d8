// Where a user's own model is: in a file of some framework, or behind file.py:factory.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "exec/manifest.h"
#include "exec/worker_options.h"

namespace tensorhound {

inline constexpr size_t kMostNodesOfAModel = 20'000;

struct ModelFile {
  std::filesystem::path path;
  std::string factory;        // of a Python file
  const Manifest* framework;  // that reads it
  std::shared_ptr<const ModelFile>
      tested{};  // what is compared with it, if that is no mode of its own

  // Throws UserError where the text names no such file.
  static ModelFile named(const std::string& text);
  // For `compare`, which also reads files that no framework mutates.
  static ModelFile pair(const std::string& trusted, const std::string& tested);

  // As findings and reports have it.
  std::string name() const;
  // What the tested side is compared with, in words.
  std::string trusted() const;
  // For a worker that can load it.
  WorkerOptions loader(WorkerOptions options) const;
  // Throws UserError, with advice that fits the worker's error.
  [[noreturn]] void refuse(std::string_view verb, const std::string& error) const;
};

// A worker has a home folder of its own, and needs these to find the weights in the user's.
std::vector<std::string> settings_for_downloads();

}  // namespace tensorhound
