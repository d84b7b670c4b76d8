#include "support/git.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Even `git status` would otherwise rewrite the user's index.
Finished git(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
             const std::vector<std::string>& environment = {}) {
  std::vector<std::string> command = {"git", "--no-optional-locks", "-C", folder};
  command.insert(command.end(), {"-c", "core.quotePath=false", "-c", "core.splitIndex=false"});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(command, environment);
}

std::string output_of(const Finished& run) {
  if (run.succeeded) return std::string(trim(run.output));
  throw UserError(fmt::format("git failed ({}). Run this in a git checkout, with git installed.",
                              printable(trim(run.errors), 300)));
}

std::set<std::string> lines_of(const Finished& run) {
  const std::vector<std::string> lines = split(output_of(run), '\n');
  std::set<std::string> distinct(lines.begin(), lines.end());
  distinct.erase("");
  return distinct;
}

}  // namespace

std::string current_commit() {
  const Finished head = git(".", {"rev-parse", "--verify", "HEAD"});
  if (!head.succeeded) return "";
  const bool is_edited = !git(".", {"status", "--porcelain", "-uno"}).output.empty();
  return output_of(head) + (is_edited ? "+" : "");
}

Checkout::Checkout() : top_(output_of(git(".", {"rev-parse", "--show-toplevel"}))) {}

std::string Checkout::base_at(const std::string& revision) const {
  const Finished named =
      git(top_, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
  if (!named.succeeded)
    throw UserError(fmt::format(
        "'{}' is no revision of the checkout {}. Name a branch, a tag or a commit, such as "
        "origin/main or HEAD~1. A shallow clone must fetch it first.",
        printable(revision, 80), top_.string()));
  // A shallow clone may lack the history that the two share.
  const Finished shared = git(top_, {"merge-base", output_of(named), "HEAD"});
  return output_of(shared.succeeded ? shared : named);
}

std::set<std::string> Checkout::copy_commit(const std::string& commit,
                                            const std::filesystem::path& folder) const {
  const std::vector<std::string> own_index = {"GIT_INDEX_FILE=" + folder.string() + ".index"};
  output_of(git(top_, {"read-tree", commit}, own_index));
  output_of(git(top_, {"checkout-index", "--all", "--prefix=" + folder.string() + "/"}, own_index));
  return lines_of(git(top_, {"diff", "--name-only", "--ignore-submodules=dirty"}, own_index));
}

std::set<std::string> Checkout::files() const {
  return lines_of(git(top_, {"ls-files", "--cached", "--others", "--exclude-standard"}));
}

}  // namespace tensorhound
