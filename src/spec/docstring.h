// Finds what a docstring says of one parameter, in any of the usual styles: "dim (int): The axis.",
// "dim : int" and "dim: The axis."
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tensorhound {

struct DocEntry {
  std::string type;         // as it is spelled there; empty where the entry has only prose
  std::string prose;        // on one line
  std::string_view onward;  // the doc from this entry on
};

std::optional<DocEntry> entry_of(std::string_view parameter, std::string_view doc);

}  // namespace tensorhound
