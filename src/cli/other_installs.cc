#include "cli/other_installs.h"

#include "exec/introspection.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/text.h"
#include "triage/release_search.h"

namespace tensorhound {
namespace {

// It remembers the packages that were asked about.
class Interpreter {
 public:
  explicit Interpreter(const Settings& settings) : worker_(replaying_worker(settings)) {}

  Executor& worker() { return *worker_; }
  const Origin& origin(const std::string& package) {
    if (!origins_.contains(package)) {
      WorkerOptions options = worker_->options();
      options.targets = {package};
      origins_[package] = origin_of(*make_worker(options), package);
    }
    return origins_[package];
  }

 private:
  std::unique_ptr<Executor> worker_;
  std::map<std::string, Origin> origins_;
};

std::string name_and_version(const Origin& origin) {
  return origin.package + " " + (origin.version.empty() ? "at " + origin.location : origin.version);
}

// What is different about the other install.
struct Contrast {
  std::string name;
  bool is_older;
  bool is_newer;
  std::string why_same{};  // where it has loaded the very code under test
};

Contrast contrast_for(const Finding& finding, Interpreter& own, Interpreter& other) {
  const std::filesystem::path& python = other.worker().options().python;
  const std::vector<std::string> found_in = split(finding.library, ' ');
  const Origin& library = own.origin(found_in.front());
  const Origin& their_library = other.origin(found_in.front());
  const Origin& code =
      finding.is_of_one_call() ? own.origin(split(finding.api, '.').front()) : library;
  Contrast of_libraries{name_and_version(their_library),
                        is_older(their_library.version, found_in.back()),
                        is_older(found_in.back(), their_library.version)};
  if (!code.problem.empty() || code.package == library.package) {
    Origin named = library;
    named.package = found_in.front();  // also where this interpreter lacks it
    of_libraries.why_same = why_the_same_copy(named, their_library, "--also", python);
    return of_libraries;
  }
  const Origin& their_code = other.origin(code.package);
  const bool has_other_release =
      their_library.problem.empty() && their_library.version != library.version;
  if (has_other_release && code.is_same_copy(their_code)) {
    of_libraries.name += " with this same copy of " + code.package;
    return of_libraries;
  }
  if (std::string why = why_the_same_copy(code, their_code, "--also", python); !why.empty())
    return {name_and_version(their_code), false, false, std::move(why)};
  const std::string name =
      name_and_version(their_code) + (has_other_release ? " with " + of_libraries.name : "");
  if (has_other_release && code.digest == their_code.digest && code.version == their_code.version)
    return {name, of_libraries.is_older, of_libraries.is_newer};
  // A version seldom changes with each commit, and the code that is being worked on is the newer.
  const bool is_newer = is_older(code.version, their_code.version);
  return {name, is_older(their_code.version, code.version) || (code.is_own_code && !is_newer),
          is_newer};
}

OtherInstall tried_on(Interpreter& other, Interpreter& own, const Finding& finding,
                      const Workspace& workspace) {
  const Contrast there = contrast_for(finding, own, other);
  const Replay shown = there.why_same.empty() ? replay(finding, workspace, other.worker(), {})
                                              : Replay{Replay::Answer::kCannotTell, there.why_same};
  if (Deadline::interrupted()) throw Interrupted();
  std::string status(shown.name());
  // A newer install that fails too says nothing of the bug's age.
  if (shown.result == Replay::Answer::kFails) status = there.is_newer ? "still there" : "old";
  if (shown.result == Replay::Answer::kFixed)
    status = there.is_older ? "regression" : "fixed there";
  return {"", there.name, status, std::string(shown.name()), shown.detail};
}

}  // namespace

std::unique_ptr<Executor> replaying_worker(const Settings& settings) {
  WorkerOptions options = worker_options_from(settings);
  options.folders.insert(options.folders.end(), options.roots.begin(), options.roots.end());
  return make_worker(options);
}

std::map<std::string, std::vector<OtherInstall>> try_on_other_installs(
    const std::vector<Finding>& findings, const Settings& settings, const Workspace& workspace) {
  std::map<std::string, std::vector<OtherInstall>> by_id;
  if (settings.also.empty()) return by_id;
  Interpreter own(settings);
  for (const std::string& python : settings.also) {
    Settings there = settings;
    there.python = python;
    Interpreter other(there);
    for (const Finding& finding : findings)
      by_id[finding.id].emplace_back(tried_on(other, own, finding, workspace)).python = python;
  }
  return by_id;
}

}  // namespace tensorhound
