#include "coverage/symbols.h"

#include <cxxabi.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "coverage/function_name.h"

namespace tensorhound {
namespace {

class SymbolTable {
 public:
  explicit SymbolTable(const std::string& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return;
    elf_version(EV_CURRENT);
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    elf_.reset(elf_begin(file, ELF_C_READ_MMAP, nullptr));
    for (Elf_Scn* section = nullptr;
         elf_ && (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      add_functions(section);
    }
    close(file);
    std::ranges::stable_sort(functions_, {}, &Function::start);
  }

  const char* mangled_name_at(uint64_t offset) const {
    const auto after = std::ranges::upper_bound(functions_, offset, {}, &Function::start);
    if (after == functions_.begin()) return nullptr;
    const Function& function = *std::prev(after);
    return offset - function.start < function.size ? function.name : nullptr;
  }

 private:
  struct Function {
    uint64_t start;
    uint64_t size;
    const char* name;  // in the mapped file
  };

  void add_functions(Elf_Scn* section) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) return;
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) return;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(table, index, &symbol) != nullptr; ++index) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
      functions_.push_back({symbol.st_value, symbol.st_size,
                            elf_strptr(elf_.get(), header.sh_link, symbol.st_name)});
    }
  }

  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::vector<Function> functions_;
};

std::string demangle(const char* mangled) {
  int status = 0;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled, nullptr, nullptr, &status), std::free);
  return text ? text.get() : mangled;
}

}  // namespace

std::string function_at(const std::string& object, uint64_t offset) {
  static std::mutex mutex;
  static std::map<std::string, SymbolTable> tables;
  const std::scoped_lock lock(mutex);
  const char* mangled = tables.try_emplace(object, object).first->second.mangled_name_at(offset);
  return mangled == nullptr ? "" : function_name(demangle(mangled));
}

}  // namespace tensorhound
