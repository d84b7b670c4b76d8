// From what the user typed to the names of APIs.
#pragma once

#include <string>
#include <vector>

#include "campaign/events.h"
#include "exec/executor.h"

namespace tensorhound {

struct Target {
  std::string pattern;
  // Lists are shared between releases of a library, so a name missing from one is only skipped.
  bool is_from_list = false;
  bool is_implied = false;  // by a recording or a change, so the user has not named it

  // The part before any wildcard, which a worker can import ahead.
  std::string fixed_prefix() const;
};

// Reads @FILE arguments and checks the form of each name. Needs no interpreter.
std::vector<Target> read_targets(const std::vector<std::string>& arguments);

// Whether one of the targets is this API, a glob that matches it, or a module that holds it.
bool any_names(const std::vector<Target>& targets, const std::string& api);

// Expands modules and globs, in order and without repeats.
std::vector<std::string> expand_targets(const std::vector<Target>& targets, Executor& worker,
                                        EventStream& events,
                                        const std::vector<Target>& exclusions = {});

}  // namespace tensorhound
