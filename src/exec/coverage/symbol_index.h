// The functions of one ELF file in the order of their addresses, each with its source file.
//
// A symbol table names the file only of local functions. A global one gets that of its local .cold
// twin, or else of the nearest local function before it, since linkers keep a file's code together.
#pragma once

#include <libelf.h>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace tensorhound {

struct IndexedFunction {
  uint64_t start;
  uint32_t size;
  uint32_t strings;  // the section that holds the two below
  uint32_t name;
  uint32_t file;  // 0 where it is not known
};

// Kept in `cache_folder` by build id, where that can be written.
std::vector<IndexedFunction> index_functions(Elf* elf, const std::filesystem::path& cache_folder);

// $XDG_CACHE_HOME/tensorhound/symbols, or the same under ~/.cache; empty where neither is set.
std::filesystem::path usual_symbol_cache();

}  // namespace tensorhound
