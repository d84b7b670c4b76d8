#include "covered_object.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "processor.h"

namespace tensorhound {
namespace {

constexpr size_t kLongestFunction = size_t{1} << 20;
// Version 1, a pointer, a 32-bit count, and a table of 32-bit offsets: what every linker writes.
constexpr std::array<uint8_t, 4> kUsualTableHeader = {1, 0x1b, 0x03, 0x3b};

template <typename Type>
Type* pointer_to(uintptr_t address) {
  return reinterpret_cast<Type*>(address);  // NOLINT(performance-no-int-to-ptr)
}

int32_t read_word(const uint8_t* bytes) {
  int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// For each byte of one function. A signal handler cannot allocate it.
enum Mark : uint8_t { kStartsInstruction = 1, kIsJumpedTo = 2, kFollowsJump = 4 };
std::array<uint8_t, kLongestFunction> marks;

// Returns the marks that start a block, or none if the function may hold data, which a breakpoint
// would change.
unsigned mark_blocks(std::span<const uint8_t> code) {
  using Flow = Instruction::Flow;
  std::fill_n(marks.begin(), code.size(), 0);
  unsigned starts_block = kIsJumpedTo;
  bool follows_jump = false;
  for (size_t offset = 0; offset < code.size();) {
    const Instruction instruction = decode(&code[offset], code.size() - offset);
    if (instruction.length == 0) return 0;
    marks[offset] |= kStartsInstruction |
                     (follows_jump && instruction.flow != Flow::kPadding ? kFollowsJump : 0);
    offset += instruction.length;
    const size_t target = offset + static_cast<size_t>(instruction.target);
    if (instruction.reads_nearby_data && target > 0 && target < code.size()) return 0;
    if ((instruction.flow == Flow::kBranches || instruction.flow == Flow::kJumps) &&
        target < code.size())
      marks[target] |= kIsJumpedTo;
    if (instruction.flow == Flow::kBranches && offset < code.size()) marks[offset] |= kIsJumpedTo;
    // The cases of a switch are among the places that nothing else leads to.
    if (instruction.flow == Flow::kJumpsThroughTable) starts_block |= kFollowsJump;
    if (instruction.flow != Flow::kPadding) follows_jump = instruction.flow > Flow::kBranches;
  }
  const bool jumps_into_instruction =
      std::ranges::count(std::span(marks).first(code.size()), kIsJumpedTo) > 0;
  return jumps_into_instruction ? 0 : starts_block;
}

}  // namespace

bool CoveredObject::find_tables(const dl_phdr_info& loaded, size_t& text_in_file) {
  base_ = loaded.dlpi_addr;
  for (const ElfW(Phdr) & segment : std::span(loaded.dlpi_phdr, loaded.dlpi_phnum)) {
    if (segment.p_type == PT_GNU_EH_FRAME)
      table_header_ = pointer_to<uint8_t>(base_ + segment.p_vaddr);
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        segment.p_filesz > text_size_) {
      text_start_ = segment.p_vaddr;
      text_size_ = segment.p_filesz;
      text_in_file = segment.p_offset;
    }
  }
  if (table_header_ == nullptr ||
      std::memcmp(table_header_, kUsualTableHeader.data(), kUsualTableHeader.size()) != 0)
    return false;
  function_count_ = static_cast<uint32_t>(read_word(table_header_ + 8));
  table_ = reinterpret_cast<const TableEntry*>(table_header_ + 12);
  return function_count_ > 0 && text_size_ > 0 && text_start_ + text_size_ <= UINT32_MAX;
}

CoveredObject::Opening CoveredObject::open(const dl_phdr_info& loaded, const char* path) {
  size_t text_in_file = 0;
  if (!find_tables(loaded, text_in_file)) return Opening::kUnsuitable;
  const uintptr_t first_page = (base_ + text_start_) & -static_cast<uintptr_t>(getpagesize());
  if (mprotect(pointer_to<void>(first_page), base_ + text_start_ + text_size_ - first_page,
               PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    return Opening::kForbidden;
  }

  const int file = ::open(path, O_RDONLY | O_CLOEXEC);
  struct stat facts{};
  const bool is_whole =
      fstat(file, &facts) == 0 && static_cast<size_t>(facts.st_size) >= text_in_file + text_size_;
  void* const whole =
      is_whole ? mmap(nullptr, text_in_file + text_size_, PROT_READ, MAP_PRIVATE, file, 0)
               : MAP_FAILED;
  close(file);
  void* const flags =
      mmap(nullptr, function_count_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (whole == MAP_FAILED || flags == MAP_FAILED) return Opening::kUnsuitable;
  original_ = static_cast<const uint8_t*>(whole) + text_in_file;
  has_blocks_armed_ = static_cast<uint8_t*>(flags);

  for (uint32_t index = 0; index < function_count_; ++index) {
    if (const Function function = function_at(index); function.size > 0) arm(function.start);
  }
  // Or every fork would copy the page tables of this second view.
  madvise(whole, text_in_file + text_size_, MADV_DONTNEED);
  return Opening::kCovered;
}

CoveredObject::Function CoveredObject::function_at(uint32_t index) const {
  const uint8_t* start = table_header_ + table_[index].start;
  // After its length and its owner, a description has the function's start, then its size.
  const uint8_t* range = table_header_ + table_[index].description + 8;
  const uintptr_t offset = reinterpret_cast<uintptr_t>(start) - base_;
  const auto size = static_cast<uint32_t>(read_word(range + 4));
  const bool is_sound =
      range + read_word(range) == start && holds(offset) && holds(offset + size - 1);
  return {index, static_cast<uint32_t>(offset), is_sound ? size : 0};
}

CoveredObject::Function CoveredObject::function_holding(uintptr_t offset) const {
  const auto sought =
      static_cast<int64_t>(base_ + offset - reinterpret_cast<uintptr_t>(table_header_));
  const TableEntry* after =
      std::ranges::upper_bound(table_, table_ + function_count_, sought, {},
                               [](const TableEntry& entry) { return int64_t{entry.start}; });
  if (after == table_) return {};
  const Function function = function_at(static_cast<uint32_t>(after - table_ - 1));
  return offset - function.start < function.size ? function : Function{};
}

volatile uint8_t& CoveredObject::live(uint32_t offset) const {
  return *pointer_to<uint8_t>(base_ + offset);
}

bool CoveredObject::is_own_trap(uint32_t offset) const { return *original(offset) == breakpoint(); }

void CoveredObject::arm(uint32_t offset) {
  // Otherwise the loader has patched the code, or the file has been replaced.
  if (live(offset) == *original(offset)) live(offset) = breakpoint();
}

bool CoveredObject::pass(uint32_t offset, const Function& function) {
  if (offset == function.start && has_blocks_armed_[function.index] == 0) {
    has_blocks_armed_[function.index] = 1;
    arm_blocks(function);
  }
  if (live(offset) != breakpoint()) return false;
  live(offset) = *original(offset);
  return true;
}

void CoveredObject::arm_blocks(const Function& function) {
  if (function.size > kLongestFunction) return;
  const unsigned starts_block = mark_blocks({original(function.start), function.size});
  for (uint32_t offset = 1; offset < function.size; ++offset) {
    if ((marks[offset] & starts_block) != 0) arm(function.start + offset);
  }
}

}  // namespace tensorhound
