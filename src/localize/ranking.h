// From spectra and evidence to ranked blocks, functions and files. docs/localize.md gives the
// reasons.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "localize/formula.h"
#include "localize/suspects.h"

namespace tensorhound {

struct Ranked {
  std::string name;
  std::string file{};
  double score = 0;
  size_t rank = 0;  // tied entries all take the worst of their group
  std::string evidence{};
  int line = 0;  // of a block; where that is 0, its offset in its shared object
  uint32_t offset = 0;
};

struct Ranking {
  std::vector<Ranked> files;
  std::vector<Ranked> functions;
  std::vector<Ranked> blocks;
};

// Uses only the tests from these sources.
Ranking rank_suspects(const Suspects& suspects, const Spectra& spectra, Formula formula,
                      const std::vector<Source>& sources);

}  // namespace tensorhound
