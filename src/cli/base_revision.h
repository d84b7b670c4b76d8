// The other side of `fuzz --since`: the targets' packages as a git revision has them, in a
// temporary folder, and what has changed since.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "campaign/calls/change.h"
#include "campaign/calls/targets.h"
#include "support/files.h"
#include "support/git.h"

namespace tensorhound {

class BaseRevision {
 public:
  // `built` is what --against gives, or empty. Throws UserError where the base cannot be run.
  BaseRevision(const std::string& revision, const std::vector<Target>& targets, Executor& tested,
               const Install& built);

  const std::string& commit() const { return commit_; }
  // Empty where the base has none of the packages.
  const Install& install() const { return install_; }
  bool has_package_of(const std::string& api, Executor& tested) const;
  // As a script starts that is to use the base.
  const std::string& imports() const { return imports_; }

  // Files are named by their absolute paths in the tested copy.
  Change change() const { return {before_, after_, differing_files_}; }
  struct Module {
    std::string file;
    std::set<std::string> names;  // of its functions, and of its classes that have methods
  };
  // Those of the tested copy, by name.
  const std::map<std::string, Module>& modules() const { return modules_; }
  bool differs_in(const std::string& file) const { return differing_files_.contains(file); }
  // Those that have changed and are neither Python nor prose, without their folders.
  const std::set<std::string>& other_files() const { return other_files_; }

 private:
  struct Package;

  void add(const Package& package, Executor& tested, bool is_built);
  void add_sources(const Package& package, const std::vector<std::string>& sources,
                   Executor& tested);
  std::filesystem::path place_of(const Package& package) const;
  void add_generated_file(const Package& package, const std::string& file,
                          const std::filesystem::path& place) const;
  void require_the_base(const std::string& name, Executor& tested) const;

  Checkout checkout_;
  std::string commit_;
  TemporaryFolder folder_;
  std::filesystem::path copy_ = folder_.path() / "base";
  std::set<std::string> edited_ = checkout_.copy_commit(commit_, copy_);
  std::set<std::string> files_ = checkout_.files();
  Install install_;
  std::set<std::string> packages_;  // that the base has
  std::string imports_;
  std::vector<SourceUnit> before_;
  std::vector<SourceUnit> after_;
  std::set<std::string> differing_files_;
  std::set<std::string> other_files_;
  std::map<std::string, Module> modules_;
};

}  // namespace tensorhound
