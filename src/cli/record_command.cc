// `tensorhound record`.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/recording.h"
#include "store/workload.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr int kStatusOfSignals = 128;
constexpr std::array kForwardedSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

std::filesystem::path journals_of(const Workspace& workspace) {
  return workspace.folder() / "recording";
}

// Its name starts with a digest of the command, whose arguments may hold secrets.
Journal take_journal(const std::filesystem::path& path, Workspace& workspace) {
  std::ifstream lines(path);
  Journal journal = read_journal(lines);
  if (!journal.calls.empty())
    workspace.replace_recorded(split(path.stem().string(), '-').front(), journal.calls);
  std::filesystem::remove(path);
  return journal;
}

// A journal is locked for as long as its command lives.
void take_abandoned_journals(Workspace& workspace) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(journals_of(workspace), ignored)) {
    if (const FileLock lock(entry.path()); lock.is_held()) take_journal(entry.path(), workspace);
  }
}

void set_environment_for(const Settings& settings, const std::filesystem::path& journal) {
  const auto set = [](const char* name, const std::string& value) {
    if (!value.empty()) setenv(name, value.c_str(), 1);
  };
  const std::string search_path = python_path_with({helper_path("worker/workload/site")});
  set("PYTHONPATH", search_path.substr(search_path.find('=') + 1));
  set("TENSORHOUND_JOURNAL", journal);
  set("TENSORHOUND_JOURNAL_ROOT", std::filesystem::current_path());
  set("TENSORHOUND_JOURNAL_ELEMENTS", settings.keeps_elements ? "1" : "");
  // They were taken out for the sake of workers, and this is the user's own command.
  set("TENSORHOUND_LLM_KEY", settings.llm_keys.for_any_server);
  set("OPENAI_API_KEY", settings.llm_keys.for_openai);
  const char* programs = std::getenv("PATH");
  if (!settings.python.empty())
    set("PATH", fmt::format("{}:{}", find_interpreter(settings.python).parent_path().string(),
                            programs != nullptr ? programs : ""));
}

// Gives its status as a shell would. It inherits `lock`.
int run_unconfined(std::vector<std::string> command, int lock, bool frees_the_output) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (const int signal : kForwardedSignals) sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, lock, lock);
  if (frees_the_output) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words.front(), &actions, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  int status = 0;
  while (error == 0 && waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t heard{};
    // What a terminal sends has reached the command already.
    if (sigwaitinfo(&awaited, &heard) > 0 && heard.si_signo != SIGCHLD &&
        heard.si_code != SI_KERNEL)
      kill(child, heard.si_signo);
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (error != 0)
    throw UserError(
        fmt::format("cannot run {}: {}. Write the whole command, as in `tensorhound record -- "
                    "python train.py`.",
                    printable(command.front(), 200), std::generic_category().message(error)));
  return WIFSIGNALED(status) ? kStatusOfSignals + WTERMSIG(status) : WEXITSTATUS(status);
}

void print_recording(const Journal& journal, int status, const Settings& settings) {
  std::map<std::string, uint64_t> by_api;
  for (const nlohmann::json& call : journal.calls) ++by_api[call["api"]];
  for (const std::string& note : journal.notes)
    fmt::print(stderr, "tensorhound: {}\n", printable(note, 400));
  if (journal.calls.empty()) {
    fmt::print(stderr,
               "tensorhound: no tensor call was recorded. The command must run Python without -I, "
               "-E or -S, and call PyTorch or trace a function of JAX or TensorFlow.\n");
  } else {
    fmt::print(stderr,
               "tensorhound: recorded {} of {}. `tensorhound fuzz --recorded` judges them.\n",
               counted(journal.calls.size(), "distinct call"), counted(by_api.size(), "API"));
  }
  if (!settings.json) return;
  nlohmann::ordered_json apis = nlohmann::ordered_json::array();
  for (const auto& [api, count] : by_api) apis.push_back({{"name", api}, {"calls", count}});
  print_json({{"status", status},
              {"calls", journal.calls.size()},
              {"apis", apis},
              {"notes", journal.notes},
              {"findings", nlohmann::ordered_json::array()}});
}

}  // namespace

ExitStatus record_command(const Settings& settings) {
  Workspace workspace(settings.workspace);
  take_abandoned_journals(workspace);
  // Now, so that a wrong path shows before the run.
  if (!settings.output.empty() && !std::filesystem::exists(settings.output))
    write_file_atomically(settings.output, "");
  std::filesystem::create_directories(journals_of(workspace));
  const std::filesystem::path path =
      journals_of(workspace) /
      fmt::format("{:016x}-{}.jsonl", stable_hash(fmt::format("{}", settings.subjects)), getpid());
  write_file_atomically(path, "");
  const FileLock lock(path);
  set_environment_for(settings, path);
  const int status = run_unconfined(settings.subjects, lock.descriptor(), settings.json);
  const Journal journal = take_journal(path, workspace);
  if (!settings.output.empty() && !journal.calls.empty()) {
    std::string lines;
    for (const nlohmann::json& call : journal.calls) lines += to_json_line(call);
    write_file_atomically(settings.output, lines);
  }
  print_recording(journal, status, settings);
  return static_cast<ExitStatus>(status);
}

Settings with_recorded_targets(Settings settings) {
  std::vector<std::string> apis;
  std::set<std::string> imports;
  std::set<std::string> folders;
  const std::vector<Target> targets = read_targets(settings.subjects);
  if (Workspace::exists(settings.workspace)) {
    Workspace workspace(settings.workspace);
    take_abandoned_journals(workspace);
    apis = workspace.recorded_apis();
    std::erase_if(
        apis, [&](const std::string& api) { return !targets.empty() && !any_names(targets, api); });
    for (const std::string& api : apis) {
      for (const nlohmann::json& call : workspace.recorded(api)) {
        if (call.contains("import")) imports.insert(call["import"].get<std::string>());
        if (call.contains("folder")) folders.insert(call["folder"].get<std::string>());
      }
    }
  }
  if (apis.empty())
    throw UserError(fmt::format(
        "--recorded: the workspace {} has no recorded call{}. Run `tensorhound record -- COMMAND` "
        "first.",
        settings.workspace, targets.empty() ? "" : " of these targets"));
  settings.subjects = apis;
  for (const std::string& module : imports) {
    if (std::ranges::count(settings.imports, module) == 0) settings.imports.push_back(module);
  }
  settings.module_folders.insert(settings.module_folders.end(), folders.begin(), folders.end());
  return settings;
}

}  // namespace tensorhound
