// The whole job: from a failing script to spectra that can be ranked.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "learn/llm/chat.h"
#include "localize/ranking.h"

namespace tensorhound {

struct LocalizeOptions {
  WorkerOptions worker;
  std::vector<Source> sources;
  std::vector<std::string> test_suites{};
  std::string against{};
  Chat* model = nullptr;
  double seconds = 60;
  uint64_t seed = 0;
};

struct Localization {
  std::string symptom;
  std::string warning;
  Spectra spectra;
  Suspects suspects;
};

// `say` hears of the progress. Throws UserError where the script is of no use.
Localization localize(const Script& script, const LocalizeOptions& options,
                      const std::function<void(const std::string&)>& say);

}  // namespace tensorhound
