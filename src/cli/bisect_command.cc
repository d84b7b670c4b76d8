// `tensorhound bisect`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "cli/commands.h"
#include "cli/other_installs.h"
#include "cli/output.h"
#include "cli/release_cache.h"
#include "exec/introspection.h"
#include "store/script_guard.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "triage/identity.h"
#include "triage/release_search.h"

namespace tensorhound {
namespace {

using Answer = Replay::Answer;

constexpr double kSecondsOfAScript = 300;

struct Release {
  std::string version;
  Install install{};  // empty until it is installed
  std::optional<Replay> shown{};

  bool gives(Answer answer) const { return shown && shown->result == answer; }
};

// Python names it on the first line after the indented ones of the traceback.
std::string error_of(const Outcome& run) {
  const size_t frame = run.message.rfind("  File \"");
  if (run.status != Status::kExited || frame == std::string::npos) return describe_death(run);
  for (const std::string& line : split(run.message.substr(frame), '\n')) {
    if (!line.starts_with(' ')) return printable(line, 200);
  }
  return describe_death(run);
}

class Bisector {
 public:
  explicit Bisector(const Settings& settings)
      : settings_(settings), own_(replaying_worker(settings)) {
    if (names_a_script(settings)) {
      source_ = read_user_text(settings.subjects.front(), "script");
    } else {
      workspace_.emplace(settings.workspace);
      finding_ = findings_named(workspace_->findings(), {settings.subjects.front()}).front();
    }
    choose_package();
    list_releases();
  }

  ExitStatus run() {
    const Onset onset =
        find_onset(newest_failing(), [&](size_t index) { return answer_of(releases_[index]); });
    const std::string sentence = in_words(onset);
    if (finding_) workspace_->save_bisection(finding_->fingerprint, sentence);
    if (settings_.json) {
      print_json(to_json(onset, sentence));
    } else {
      for (const Release& release : releases_) {
        if (release.shown) fmt::print("{}\n", line_of(release));
      }
      fmt::print("{}\n", sentence);
    }
    return ExitStatus::kFindings;
  }

 private:
  std::unique_ptr<Executor> worker_in(const Install& install) const {
    return make_worker(install.in_place_of(own_->options()));
  }

  // The outermost code first, and the library last.
  std::vector<std::string> packages_in_question() const {
    if (!settings_.package.empty()) return {settings_.package};
    if (finding_) {
      const std::string library = split(finding_->library, ' ').front();
      return finding_->is_of_one_call() ? std::vector{finding_->api, library}
                                        : std::vector{library};
    }
    const nlohmann::json reply =
        own_->ask({{"imports_of", source_}, {"path", settings_.subjects.front()}});
    std::vector<std::string> packages = reply.value("packages", std::vector<std::string>());
    std::ranges::stable_partition(packages, std::not_fn(is_a_library));
    if (packages.empty())
      throw UserError(fmt::format("{} does not parse, or imports no package. Correct it.",
                                  settings_.subjects.front()));
    return packages;
  }

  static bool is_a_library(const std::string& package) {
    return std::ranges::count(manifests(), package, &Manifest::name) > 0;
  }

  // An index may hold a stranger's package under the name of the user's own module.
  void choose_package() {
    for (const std::string& name : packages_in_question()) {
      origin_ = origin_of(*own_, name);
      const auto has_another_release = [&](const std::string& python) {
        return origin_of(*worker_in({find_interpreter(python, "--also")}), name).version !=
               origin_.version;
      };
      if (settings_.also.empty() ? !origin_.is_own_code && !origin_.distribution.empty()
                                 : std::ranges::any_of(settings_.also, has_another_release))
        return;
    }
    if (!origin_.problem.empty())
      throw UserError(
          fmt::format("{} cannot import what is to be bisected ({}). Choose an "
                      "interpreter that holds it with --python.",
                      own_->options().python.string(), origin_.problem));
    if (!settings_.also.empty())
      throw UserError(
          fmt::format("--also: each interpreter has {} {}. Give one with another "
                      "release, or name the package that differs with --package.",
                      origin_.package, origin_.version));
    if (settings_.package.empty())
      throw UserError(fmt::format(
          "{0} is not installed from an index. Give interpreters with its releases by --also, or "
          "--package {0} if pip's index holds it.",
          origin_.package));
  }

  void list_releases() {
    releases_ = {{origin_.version, {own_->options().python}}};
    for (const std::string& python : settings_.also) {
      const Install install{find_interpreter(python, "--also")};
      const Origin there = origin_of(*worker_in(install), origin_.package);
      if (!there.problem.empty())
        throw UserError(fmt::format("--also: {} cannot import {} ({}). Install a release there.",
                                    python, origin_.package, there.problem));
      releases_.push_back({there.version, install});
    }
    if (settings_.also.empty() || !settings_.releases.empty()) {
      cache_.emplace(settings_.cache.empty() ? user_cache_folder() / "tensorhound/releases"
                                             : std::filesystem::path(settings_.cache),
                     own_->options().python,
                     origin_.distribution.empty() ? origin_.package : origin_.distribution,
                     is_a_library(origin_.package));
      const bool lists_all = settings_.releases.empty();
      for (const std::string& version : lists_all ? cache_->versions() : settings_.releases) {
        if (is_older(version, origin_.version) ||
            (!lists_all && is_older(origin_.version, version)))
          releases_.push_back({version});
      }
    }
    std::ranges::stable_sort(releases_, is_older, &Release::version);
  }

  // Another error than that of the newest release says nothing of this bug.
  Replay replay_of_script(Executor& worker) {
    const Outcome run = worker.run_script(source_, Deadline(kSecondsOfAScript));
    if (returned(run)) return {Answer::kFixed, ""};
    const std::string detail = error_of(run);
    const std::string symptom = split(detail, ':').front();
    if (run.status == Status::kNotRun || run.code == kCannotTellStatus ||
        symptom == "ModuleNotFoundError" || symptom == "ImportError")
      return {Answer::kCannotTell, detail};
    if (symptom_.empty()) symptom_ = symptom;
    return {symptom == symptom_ ? Answer::kFails : Answer::kFailsDifferently, detail};
  }

  Answer answer_of(Release& release) {
    if (release.shown) return release.shown->result;
    try {
      if (release.install.empty())
        release.install = {own_->options().python, {cache_->folder_of(release.version)}};
    } catch (const UserError& error) {
      // pip also lists releases that have no wheel.
      if (!settings_.releases.empty()) throw;
      return release.shown.emplace(Replay{Answer::kCannotTell, error.what()}).result;
    }
    const std::unique_ptr<Executor> worker = worker_in(release.install);
    release.shown =
        finding_ ? replay(*finding_, *workspace_, *worker, {}) : replay_of_script(*worker);
    if (Deadline::interrupted()) throw Interrupted();
    if (!release.install.folders.empty() && !release.gives(Answer::kCannotTell) &&
        origin_of(*worker, origin_.package).is_same_copy(origin_))
      throw UserError(fmt::format(
          "{} loads its own {} whatever PYTHONPATH says. Give interpreters with --also.",
          own_->options().python.string(), origin_.package));
    fmt::print(stderr, "tried {}\n", line_of(release));
    return release.shown->result;
  }

  size_t newest_failing() {
    // Those that are there cost little, and one that cannot tell would end the search below it.
    for (Release& release : releases_ | std::views::reverse) {
      if (!release.install.empty()) answer_of(release);
    }
    const bool is_chosen = !settings_.also.empty() || !settings_.releases.empty();
    for (size_t index = releases_.size(); index-- > 0;) {
      if (answer_of(releases_[index]) == Answer::kFails) return index;
      if (!is_chosen) break;
    }
    throw UserError(fmt::format(
        "no release that was tried has this failure ({}). Name one that does with --python or "
        "--releases.",
        line_of(releases_.back())));
  }

  std::string line_of(const Release& release) const {
    const Replay& shown = *release.shown;
    return printable(fmt::format("{} {}: {}{}", origin_.package, release.version,
                                 release.gives(Answer::kFixed) ? "passes" : shown.name(),
                                 shown.detail.empty() ? "" : " (" + shown.detail + ")"),
                     300);
  }

  std::string regression_in_words(size_t passing, size_t failing) const {
    std::vector<std::string> between;
    for (size_t index = passing + 1; index < failing; ++index)
      between.push_back(releases_[index].version);
    std::string words =
        fmt::format("This is a regression since {} {}: it passes in {}.", origin_.package,
                    releases_[failing].version, releases_[passing].version);
    if (!between.empty())
      words += fmt::format(" It may have come with {}, which gave no answer.", first_few(between));
    return printable(words, 300);
  }

  std::string in_words(const Onset& onset) const {
    if (onset.last_passing) return regression_in_words(*onset.last_passing, onset.first_failing);
    std::vector<std::string> failing;
    std::vector<std::string> others;
    for (const Release& release : releases_) {
      if (release.shown)
        (release.gives(Answer::kFails) ? failing : others).push_back(release.version);
    }
    return printable(
        fmt::format("It fails in every release tried: {} {}.{}", origin_.package,
                    fmt::join(failing, ", "),
                    others.empty() ? ""
                                   : fmt::format(" That leaves out {}, where it is fixed or the "
                                                 "script cannot run.",
                                                 fmt::join(others, ", "))),
        600);
  }

  nlohmann::ordered_json to_json(const Onset& onset, const std::string& sentence) const {
    using nlohmann::ordered_json;
    ordered_json tried = ordered_json::array();
    for (const auto& [version, install, shown] : releases_) {
      if (shown)
        tried.push_back({{"version", version},
                         {"python", install.python},
                         {"result", shown->name()},
                         {"detail", shown->detail}});
    }
    return {
        {"package", origin_.package},
        {"first_failing", releases_[onset.first_failing].version},
        {"last_passing", onset.last_passing ? ordered_json(releases_[*onset.last_passing].version)
                                            : ordered_json()},
        {"sentence", sentence},
        {"releases", tried},
        {"findings",
         finding_ ? findings_to_json({*finding_}, *workspace_) : ordered_json::array()}};
  }

  const Settings& settings_;
  std::unique_ptr<Executor> own_;
  std::optional<Workspace> workspace_;
  std::optional<Finding> finding_;
  std::string source_;  // where a script stands in for a finding
  std::string symptom_;
  Origin origin_;
  std::optional<ReleaseCache> cache_;
  std::vector<Release> releases_;  // the oldest first
};

}  // namespace

ExitStatus bisect_command(const Settings& settings) { return Bisector(settings).run(); }

}  // namespace tensorhound
