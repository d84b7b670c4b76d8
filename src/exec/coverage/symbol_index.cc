#include "exec/coverage/symbol_index.h"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gelf.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <unordered_map>

#include "support/error.h"
#include "support/files.h"

namespace tensorhound {
namespace {

namespace fs = std::filesystem;

constexpr int kCacheFormatVersion = 1;

std::string_view text_at(Elf* elf, uint32_t strings, uint32_t offset) {
  const char* text = elf_strptr(elf, strings, offset);
  return text == nullptr ? "" : text;
}

// The full table where there is one, else that of exported names.
Elf_Scn* best_table(Elf* elf, GElf_Shdr& header) {
  for (const Elf64_Word type : {SHT_SYMTAB, SHT_DYNSYM}) {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
      if (gelf_getshdr(section, &header) != nullptr && header.sh_type == type) return section;
    }
  }
  return nullptr;
}

std::vector<IndexedFunction> read_functions(Elf* elf) {
  GElf_Shdr header;
  Elf_Data* table = elf_getdata(best_table(elf, header), nullptr);
  std::vector<IndexedFunction> functions;
  std::unordered_map<std::string_view, uint32_t> files_of_twins;
  uint32_t file = 0;
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(table, index, &symbol) != nullptr; ++index) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
      file = text_at(elf, header.sh_link, symbol.st_name).empty() ? 0 : symbol.st_name;
    if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL) file = 0;
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
    functions.push_back({symbol.st_value, static_cast<uint32_t>(symbol.st_size), header.sh_link,
                         symbol.st_name, file});
    const std::string_view name = text_at(elf, header.sh_link, symbol.st_name);
    if (const size_t cold = name.find(".cold"); cold != std::string_view::npos && file != 0)
      files_of_twins[name.substr(0, cold)] = file;
  }

  std::ranges::stable_sort(functions, {}, &IndexedFunction::start);
  file = 0;
  for (IndexedFunction& function : functions) {
    if (function.file == 0) {
      const auto twin = files_of_twins.find(text_at(elf, function.strings, function.name));
      function.file = twin == files_of_twins.end() ? file : twin->second;
    }
    file = function.file;
  }
  return functions;
}

// Stripping keeps the build id, so the size is part of the name.
std::string cache_name(Elf* elf) {
  const void* id = nullptr;
  const ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
  size_t size = 0;
  if (length <= 0 || length > 64 || elf_rawfile(elf, &size) == nullptr) return "";
  return fmt::format(
      "{:02x}-{}.v{}",
      fmt::join(std::span(static_cast<const uint8_t*>(id), static_cast<size_t>(length)), ""), size,
      kCacheFormatVersion);
}

}  // namespace

std::vector<IndexedFunction> index_functions(Elf* elf, const fs::path& cache_folder) {
  const std::string name = cache_name(elf);
  if (name.empty() || cache_folder.empty()) return read_functions(elf);

  std::error_code error;
  std::vector<IndexedFunction> functions;
  if (const uintmax_t bytes = fs::file_size(cache_folder / name, error);
      !error && bytes > 0 && bytes % sizeof(IndexedFunction) == 0) {
    functions.resize(bytes / sizeof(IndexedFunction));
    std::ifstream cached(cache_folder / name, std::ios::binary);
    if (cached.read(reinterpret_cast<char*>(functions.data()),
                    static_cast<std::streamsize>(bytes)) &&
        std::ranges::is_sorted(functions, {}, &IndexedFunction::start)) {
      return functions;
    }
  }

  functions = read_functions(elf);
  try {
    fs::create_directories(cache_folder, error);
    write_file_atomically(cache_folder / name, {reinterpret_cast<const char*>(functions.data()),
                                                std::span(functions).size_bytes()});
  } catch (const UserError&) {
    return functions;  // the cache only saves time
  }
  return functions;
}

fs::path usual_symbol_cache() {
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", ""), std::pair("HOME", ".cache")}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/')
      return fs::path(folder) / below / "tensorhound/symbols";
  }
  return {};
}

}  // namespace tensorhound
