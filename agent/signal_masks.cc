#include "signal_masks.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>
#include <string_view>

namespace tensorhound {
namespace {

using ChangeMask = int (*)(int, const sigset_t*, sigset_t*);

template <ChangeMask Original>
int sparing_traps(int how, const sigset_t* signals, sigset_t* before) {
  if (signals == nullptr || how == SIG_UNBLOCK) return Original(how, signals, before);
  sigset_t others = *signals;
  sigdelset(&others, SIGTRAP);
  return Original(how, &others, before);
}

ChangeMask stand_in_for(std::string_view name) {
  if (name == "pthread_sigmask") return sparing_traps<pthread_sigmask>;
  return name == "sigprocmask" ? sparing_traps<sigprocmask> : nullptr;
}

// The dynamic section's entries by their tags; zero for those that it lacks.
using DynamicEntries = std::array<uintptr_t, DT_NUM>;

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as numbers
DynamicEntries dynamic_entries(const dl_phdr_info& loaded) {
  DynamicEntries entries{};
  for (const ElfW(Phdr) & segment : std::span(loaded.dlpi_phdr, loaded.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(loaded.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag > 0 && entry->d_tag < DT_NUM) entries[entry->d_tag] = entry->d_un.d_val;
    }
  }
  // Some loaders leave them relative.
  for (const int table : {DT_SYMTAB, DT_STRTAB, DT_JMPREL, DT_RELA})
    entries[table] += entries[table] < loaded.dlpi_addr ? loaded.dlpi_addr : 0;
  return entries;
}

void redirect(uintptr_t base, const DynamicEntries& entries, int table, int table_size) {
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(entries[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(entries[DT_STRTAB]);
  for (const ElfW(Rela) & relocation :
       std::span(reinterpret_cast<const ElfW(Rela)*>(entries[table]),
                 entries[table_size] / sizeof(ElfW(Rela)))) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
    const ChangeMask stand_in =
        stand_in_for(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name);
    const uintptr_t slot = base + relocation.r_offset;
    const uintptr_t page = slot & -static_cast<uintptr_t>(getpagesize());
    if (stand_in != nullptr &&
        mprotect(reinterpret_cast<void*>(page), 1, PROT_READ | PROT_WRITE) == 0)
      *reinterpret_cast<ChangeMask*>(slot) = stand_in;
  }
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

void keep_traps_unblocked(const dl_phdr_info& loaded) {
  const DynamicEntries entries = dynamic_entries(loaded);
  redirect(loaded.dlpi_addr, entries, DT_JMPREL, DT_PLTRELSZ);
  redirect(loaded.dlpi_addr, entries, DT_RELA, DT_RELASZ);
}

}  // namespace tensorhound
