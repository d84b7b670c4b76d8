// Places, grouped under the functions and files that a person would name.
#pragma once

#include <span>
#include <vector>

#include "exec/coverage/place.h"

namespace tensorhound {

struct ListedFunction {
  std::string name;    // OBJECT+0xOFFSET where it has no symbol; empty for Python
  std::string file;    // empty where it is not known
  std::string object;  // empty for Python
  std::vector<Place> places{};
  std::vector<int> lines{};  // where its places start, as far as that is known
};

// Clones, lambdas and instances of a template fold into one entry for each file that has them.
std::vector<ListedFunction> list_by_function(std::span<const Place> places);

}  // namespace tensorhound
