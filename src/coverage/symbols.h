// Names native code from the symbol tables of the library as installed.
#pragma once

#include <cstdint>
#include <string>

namespace tensorhound {

// The function that holds this offset of an executable or shared object, as function_name() gives
// it; empty where no symbol covers it. Tables are read once. Any thread may call this.
std::string function_at(const std::string& object, uint64_t offset);

}  // namespace tensorhound
