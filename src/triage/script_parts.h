// What the long and the short form of a script share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/api_description.h"
#include "store/finding.h"

namespace tensorhound {

// The heading, the guard and the search path.
std::string opening_of_script(const Finding& finding, const ApiDescription& api);

// Those that build the program's layers, or that its statements name.
std::vector<std::string> ways_called_by(const Program& program, const Library& library);

// The source of these ways and of all that they need.
struct WaySources {
  std::string imports;  // but for those that the API's set-up has
  std::string functions;
};
WaySources sources_of_ways(std::span<const std::string> names, const ApiDescription& api);

// Takes a refusal of these lines for a fix, where it is one. `control` is as in ScriptOptions.
std::string attempted(const std::string& lines, const Finding& finding, const std::string& control,
                      const Library& library);

std::string as_lines(const std::vector<std::string>& lines);

}  // namespace tensorhound
