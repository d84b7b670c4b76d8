// One shared object with breakpoints in this process's private copy of its code.
//
// Functions come from the unwind tables, which even a stripped object keeps. The original bytes
// come from a second mapping of the file, so there is no table of breakpoints to keep in step.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>

namespace tensorhound {

class CoveredObject {
 public:
  enum class Opening : uint8_t { kCovered, kUnsuitable, kForbidden };

  struct Function {
    uint32_t index;
    uint32_t start;
    uint32_t size;  // 0 where there is no function
  };

  Opening open(const dl_phdr_info& loaded, const char* path);

  uintptr_t base() const { return base_; }
  bool holds(uintptr_t offset) const { return offset - text_start_ < text_size_; }
  Function function_holding(uintptr_t offset) const;

  // The rest take offsets that it holds, and need the caller to exclude other threads.
  bool is_own_trap(uint32_t offset) const;
  void arm(uint32_t offset);
  // True if it was armed. Passing a function's entry for the first time arms its blocks.
  bool pass(uint32_t offset, const Function& function);

 private:
  struct TableEntry {
    int32_t start;  // both from the table's header
    int32_t description;
  };

  bool find_tables(const dl_phdr_info& loaded, size_t& text_in_file);
  Function function_at(uint32_t index) const;
  const uint8_t* original(uint32_t offset) const { return original_ + (offset - text_start_); }
  volatile uint8_t& live(uint32_t offset) const;
  void arm_blocks(const Function& function);

  uintptr_t base_ = 0;
  uintptr_t text_start_ = 0;
  size_t text_size_ = 0;
  const uint8_t* original_ = nullptr;
  const uint8_t* table_header_ = nullptr;
  const TableEntry* table_ = nullptr;
  uint32_t function_count_ = 0;
  uint8_t* has_blocks_armed_ = nullptr;  // by function
};

}  // namespace tensorhound
