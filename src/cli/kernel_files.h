// Files in KernelBench's form. Their names need not be those of modules, so each is imported
// through a small module that is written to the workspace.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tensorhound {

struct KernelFile {
  std::filesystem::path path;
  std::string module;
  std::string class_name;

  std::string api() const { return module + "." + class_name; }
};

struct KernelFiles {
  KernelFile task;
  std::vector<KernelFile> candidates;
  std::filesystem::path folder;  // of the modules
};

// The first path is the task's. The others are candidates or folders of those, and without any the
// task's file is its own candidate. Throws UserError.
KernelFiles kernel_files(const std::vector<std::string>& paths,
                         const std::filesystem::path& workspace);

// For calls_in_script(). It hands over the task's inputs, and calls neither class.
std::string script_of_examples(const KernelFile& task);

}  // namespace tensorhound
