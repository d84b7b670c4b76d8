// What differs between two versions of a package's Python source, and which names lead there.
// Names are matched without their modules, so a link may be false. Calls through a registry or a
// subclass have no link, and only coverage shows them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace tensorhound {

// A function, a method, or another statement of a module or a class.
struct SourceUnit {
  std::string file;
  std::string name;    // that it has in its module; empty for a statement that binds none
  std::string digest;  // of what it does, so without comments, docs and layout
  std::set<std::string> mentions{};
  std::string function{};   // with its class; empty unless it is one
  uint32_t first_line = 0;  // of its body
  uint32_t last_line = 0;

  bool holds(const std::string& other_file, uint32_t line) const {
    return other_file == file && first_line <= line && line <= last_line;
  }
};

class Change {
 public:
  // `before` needs only the files that differ.
  Change(std::span<const SourceUnit> before, std::span<const SourceUnit> after,
         const std::set<std::string>& differing_files);

  bool empty() const { return distances_.empty(); }
  // How many names lie between the API and the change: 0 where its own definition has changed.
  std::optional<size_t> distance_of(const std::string& api) const;
  // Those that have changed, and those that read a changed constant or import.
  const std::vector<SourceUnit>& functions() const { return functions_; }
  // The functions that are gone, and not only moved or edited.
  const std::vector<std::string>& removed() const { return removed_; }
  // Those in which more than prose and layout has changed.
  const std::set<std::string>& files() const { return files_; }
  bool leads_to(const std::string& api, const SourceUnit& function) const;

 private:
  using Distances = std::map<std::string, size_t>;
  Distances distances_from(const std::set<std::string>& names) const;

  std::map<std::string, std::set<std::string>> users_;  // by the name that they mention
  Distances distances_;
  std::vector<SourceUnit> functions_;
  std::vector<std::string> removed_;
  std::set<std::string> files_;
  std::map<std::string, Distances> by_function_;
};

}  // namespace tensorhound
