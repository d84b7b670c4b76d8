// A place in the library's code: a basic block of a shared object, or a line of a Python file.
#pragma once

#include <cstdint>
#include <string>

namespace tensorhound {

// Stands for a path, in this process only. Any thread may use these.
enum class Unit : uint32_t {};
Unit unit_at(const std::string& path);
const std::string& path_of(Unit unit);

struct Place {
  Unit unit;
  uint32_t offset;    // from the load address, as in the symbol table; or the line
  uint32_t function;  // the offset of its entry; or its first line
  bool is_python = false;

  uint64_t key() const { return (static_cast<uint64_t>(unit) << 32) | offset; }
  bool enters_function() const { return !is_python && offset == function; }
};

}  // namespace tensorhound
