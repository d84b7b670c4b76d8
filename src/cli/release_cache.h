// Published releases of one package, which pip installs into a folder each.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tensorhound {

class ReleaseCache {
 public:
  // With `has_dependencies` each gets its own, and otherwise uses the interpreter's. Throws
  // UserError, as all of these do.
  ReleaseCache(const std::filesystem::path& folder, std::filesystem::path python,
               std::string distribution, bool has_dependencies);

  // Those that pip's index lists. Some may turn out to have no wheel for this interpreter.
  std::vector<std::string> versions() const;
  // For PYTHONPATH. It is installed first where the cache lacks it.
  std::filesystem::path folder_of(const std::string& version) const;

 private:
  std::filesystem::path python_;
  std::string distribution_;
  bool has_dependencies_;
  std::filesystem::path folder_;
};

}  // namespace tensorhound
