#include "campaign/cluster/cluster_run.h"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/deadline.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr double kSecondsPerWave = 600;
// Beyond the cluster's cores. They wait for a core, which is what makes an autoscaler add nodes.
constexpr size_t kMostSpareTasks = 64;
// Past its time, a task is ended. Shrinking, confirming and localising fit in this.
constexpr double kGraceSecondsOfATask = 600;

constexpr std::string_view kStagingPrefix = "tasks-";

// Gives the findings that only the task calls fixed.
std::vector<Finding> merge_task(const fs::path& folder, Workspace& workspace) {
  std::vector<Finding> called_fixed;
  {
    const Workspace theirs(folder);
    called_fixed = workspace.merge(theirs);
    workspace.add_progress(theirs.totals(), 0, 0);
  }
  fs::remove_all(folder);
  return called_fixed;
}

// What is left there is of tasks that have not ended.
void merge_unfinished_tasks(const fs::path& staging, Workspace& workspace) {
  for (const fs::path& task : std::vector<fs::path>(fs::directory_iterator(staging), {})) {
    if (Workspace::exists(task)) merge_task(task, workspace);
  }
  fs::remove_all(staging);
}

void merge_tasks_of_killed_runs(Workspace& workspace) {
  for (const fs::path& each :
       std::vector<fs::path>(fs::directory_iterator(workspace.folder()), {})) {
    if (!each.filename().string().starts_with(kStagingPrefix)) continue;
    if (const FileLock lock(each); lock.is_held()) merge_unfinished_tasks(each, workspace);
  }
}

struct Share {
  std::vector<std::string> subjects{};
  uint64_t calls = 0;
  uint64_t turn = 0;  // among the tasks that have the same subjects
};

Share share_of(const ClusterJob& job, size_t index, size_t count) {
  const uint64_t calls = job.calls.value_or(0);
  if (!job.divides_subjects) return {job.subjects, (calls + count - 1 - index) / count, index};
  Share share{.turn = index / job.subjects.size()};
  for (size_t each = index % job.subjects.size(); each < job.subjects.size(); each += count) {
    share.subjects.push_back(job.subjects[each]);
    share.calls += (calls + job.subjects.size() - 1 - each) / job.subjects.size();
  }
  return share;
}

json tasks_for(const ClusterJob& job, size_t count, size_t spares, uint64_t seed,
               std::optional<double> seconds, const fs::path& stem, const Workspace& workspace) {
  const double now =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  const char* python_path = std::getenv("PYTHONPATH");
  json tasks = json::array();
  for (size_t index = 0; index < count + spares; ++index) {
    auto [subjects, calls, turn] = share_of(job, index % count, count);
    if (index >= count) turn += count;
    std::vector<std::string> arguments = job.arguments;
    arguments.insert(arguments.end(), subjects.begin(), subjects.end());
    arguments.insert(arguments.end(),
                     {"--json", "--jobs=1", fmt::format("--seed={}", seed + turn)});
    if (job.calls) arguments.push_back(fmt::format("--calls={}", std::max<uint64_t>(1, calls)));

    const fs::path folder = fmt::format("{}-{}", stem.string(), index);
    // A model's findings go by its file's name.
    for (std::string& subject : subjects) subject = fs::path(subject).filename();
    Workspace(folder).merge(workspace,
                            job.divides_subjects ? subjects : std::vector<std::string>());
    tasks.push_back({{"program", fs::read_symlink("/proc/self/exe")},
                     {"arguments", arguments},
                     {"folder", fs::current_path()},
                     {"workspace", folder},
                     {"until", seconds ? now + *seconds : 0},
                     {"grace", kGraceSecondsOfATask},
                     {"is_spare", index >= count},
                     {"python", job.python},
                     {"python_path", python_path != nullptr ? python_path : ""},
                     {"llm_key", job.llm_key}});
  }
  return tasks;
}

void take_result(const json& reply, const json& task, Workspace& workspace, ClusterResult& result) {
  const Stopwatch clock;
  for (const Finding& finding : merge_task(task.at("workspace").get<std::string>(), workspace))
    result.called_fixed[finding.fingerprint] = finding;
  result.merge_seconds += clock.seconds();
  json document = json::parse(reply.value("output", ""), nullptr, false);
  if (document.is_object()) {
    result.documents.push_back(std::move(document));
  } else {
    result.failures.push_back(last_line(reply.value("errors", "")));
  }
}

}  // namespace

ClusterResult run_on_cluster(const ClusterJob& job, RayDriver& driver, Workspace& workspace) {
  const bool repeats = job.fills_time && job.seconds;
  const auto waves = static_cast<size_t>(repeats ? std::ceil(*job.seconds / kSecondsPerWave) : 1);
  const Deadline end(job.seconds.value_or(HUGE_VAL));
  ClusterResult result;
  uint64_t seed = job.seed;
  merge_tasks_of_killed_runs(workspace);
  // On the disk that has room for the merged workspace.
  const fs::path staging = workspace.folder() / fmt::format("{}{}", kStagingPrefix, getpid());
  fs::create_directory(staging);
  const FileLock lock(staging);
  try {
    for (size_t wave = 0; wave < waves && !end.passed(); ++wave) {
      const Stopwatch clock;
      const size_t count = repeats || !job.divides_subjects
                               ? driver.cores()
                               : std::min(driver.cores(), job.subjects.size());
      const size_t spares = repeats ? std::min(count, kMostSpareTasks) : 0;
      result.most_cores = std::max(result.most_cores, driver.cores());
      const double seconds = end.seconds_left() / static_cast<double>(waves - wave);
      const json tasks = tasks_for(job, count, spares, std::exchange(seed, seed + (2 * count)),
                                   job.seconds ? std::optional(seconds) : std::nullopt,
                                   staging / std::to_string(wave), workspace);
      driver.submit(tasks);
      for (size_t done = 0, left = tasks.size(); left > 0; --left) {
        const json reply =
            driver.next_reply(job.seconds ? seconds + (2 * kGraceSecondsOfATask) : HUGE_VAL);
        const json& task = tasks.at(reply.at("task").get<size_t>());
        if (reply.contains("too_late")) {
          fs::remove_all(task.at("workspace").get<std::string>());
          continue;
        }
        take_result(reply, task, workspace, result);
        fmt::print(stderr, "wave {} of {}: merged task {}\n", wave + 1, waves, ++done);
      }
      driver.count_cores();
      result.most_cores = std::max(result.most_cores, driver.cores());
      workspace.add_progress({}, clock.seconds(), 0);
    }
  } catch (const Interrupted&) {
    driver.stop();
    merge_unfinished_tasks(staging, workspace);
    if (result.documents.empty()) throw;
  }
  fs::remove_all(staging);
  return result;
}

}  // namespace tensorhound
