#include "support/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "support/text.h"

namespace tensorhound {
namespace {

// A file that is missing, or that holds "max" or -1, sets no limit.
double next_limit(std::istream& file) {
  double number = 0;
  return file >> number && number > 0 ? number : HUGE_VAL;
}

void narrow_to_group(const std::filesystem::path& group, Allowance& allowed) {
  const auto limit_in = [&](const char* name) {
    std::ifstream file(group / name);
    return next_limit(file);
  };
  const auto allow_time = [&](double quota, double period) {
    if (std::isfinite(period)) allowed.processors = std::min(allowed.processors, quota / period);
  };
  std::ifstream both(group / "cpu.max");
  const double quota = next_limit(both);
  allow_time(quota, next_limit(both));
  allow_time(limit_in("cpu.cfs_quota_us"), limit_in("cpu.cfs_period_us"));
  allowed.memory_bytes =
      std::min({allowed.memory_bytes, limit_in("memory.max"), limit_in("memory.limit_in_bytes")});
}

}  // namespace

Allowance allowance_of_control_groups(const std::filesystem::path& root) {
  Allowance allowed{HUGE_VAL, HUGE_VAL};
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    // Each group above it limits it too, and a container sees its own group as the top one.
    std::filesystem::path group =
        root / "sys/fs/cgroup" / line.substr(first + 1, second - first - 1);
    narrow_to_group(group, allowed);
    for (const std::string& part : split(line.substr(second + 1), '/'))
      narrow_to_group(group /= part, allowed);
  }
  return allowed;
}

Allowance allowance() {
  Allowance allowed = allowance_of_control_groups();
  cpu_set_t cores;
  const double usable = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return {std::min(allowed.processors, usable), std::min(allowed.memory_bytes, memory)};
}

}  // namespace tensorhound
