#include "support/process.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glib.h>

#include <algorithm>

#include "support/text.h"

namespace tensorhound {

Finished run_program(std::vector<std::string> command,
                     const std::vector<std::string>& environment) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  g_auto(GStrv) variables = g_get_environ();
  for (const std::string& setting : environment) {
    const size_t sign = setting.find('=');
    variables = g_environ_setenv(variables, setting.substr(0, sign).c_str(),
                                 setting.substr(sign + 1).c_str(), TRUE);
  }
  g_autofree char* output = nullptr;
  g_autofree char* errors = nullptr;
  g_autoptr(GError) failure = nullptr;
  int status = 0;
  if (g_spawn_sync(nullptr, words.data(), variables, G_SPAWN_SEARCH_PATH, nullptr, nullptr, &output,
                   &errors, &status, &failure) == FALSE)
    return {.errors = failure->message};
  return {status == 0, output, errors};
}

std::string python_path_with(const std::vector<std::filesystem::path>& folders) {
  std::vector<std::string> all(folders.begin(), folders.end());
  const char* given = std::getenv("PYTHONPATH");
  // The program may start in another folder.
  for (const std::string& folder : split(given != nullptr ? given : "", ':')) {
    if (!folder.empty()) all.push_back(std::filesystem::absolute(folder));
  }
  return fmt::format("PYTHONPATH={}", fmt::join(all, ":"));
}

}  // namespace tensorhound
