// The git checkout that holds the current folder. Nothing here writes to it.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace tensorhound {

// HEAD, with "+" after it if a tracked file has been edited since. Empty outside a checkout.
std::string current_commit();

class Checkout {
 public:
  // These throw UserError.
  Checkout();
  // The commit at which HEAD has left the revision's history.
  std::string base_at(const std::string& revision) const;
  // Writes the commit's files into the folder. Gives those that differ in the work tree.
  std::set<std::string> copy_commit(const std::string& commit,
                                    const std::filesystem::path& folder) const;
  // Of the work tree, but for the ignored ones. Here and above, paths start at its top.
  std::set<std::string> files() const;

  const std::filesystem::path& top() const { return top_; }

 private:
  std::filesystem::path top_;
};

}  // namespace tensorhound
