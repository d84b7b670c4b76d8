// How much of the machine this process may use.
#pragma once

#include <filesystem>

namespace tensorhound {

// Either is infinite where nothing limits it.
struct Allowance {
  double processors;
  double memory_bytes;
};

// What its control groups allow, of version 1 or 2. `root` holds proc and sys.
Allowance allowance_of_control_groups(const std::filesystem::path& root = "/");

// The same, within the cores that it may run on and the memory that there is.
Allowance allowance();

}  // namespace tensorhound
