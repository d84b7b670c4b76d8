#include <gmock/gmock.h>

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "learn/llm/chat_server.h"
#include "support/machine.h"
#include "support/text.h"

namespace tensorhound {
namespace {

Allowance allowance_with(std::initializer_list<std::pair<std::string, std::string>> files) {
  const std::filesystem::path root = testing::TempDir() + "groups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const Allowance allowed = allowance_of_control_groups(root);
  std::filesystem::remove_all(root);
  return allowed;
}

TEST(Allowance, IsTheTightestOfAGroupAndThoseAboveIt) {
  const Allowance allowed = allowance_with({{"proc/self/cgroup", "0::/pod/job\n"},
                                            {"sys/fs/cgroup/pod/cpu.max", "150000 100000\n"},
                                            {"sys/fs/cgroup/pod/memory.max", "max\n"},
                                            {"sys/fs/cgroup/pod/job/cpu.max", "max 100000\n"},
                                            {"sys/fs/cgroup/pod/job/memory.max", "4096\n"}});
  EXPECT_EQ(allowed.processors, 1.5);
  EXPECT_EQ(allowed.memory_bytes, 4096);
}

TEST(Allowance, IsReadFromTheTopGroupOfAContainerWithVersion1) {
  const Allowance allowed =
      allowance_with({{"proc/self/cgroup", "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n"},
                      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
                      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                      {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n"}});
  EXPECT_EQ(allowed.processors, 2);
  EXPECT_EQ(allowed.memory_bytes, 8192);
}

TEST(Allowance, IsInfiniteWithoutALimit) {
  const Allowance allowed = allowance_with({{"proc/self/cgroup", "1:cpu:/\n"},
                                            {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                                            {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  EXPECT_TRUE(std::isinf(allowed.processors));
  EXPECT_TRUE(std::isinf(allowed.memory_bytes));
}

// This only parses; nothing is sent.
TEST(AddressOfOpenAi, IsItsOwnHostOverTls) {
  for (const char* url : {"https://api.openai.com/v1", "https://EU.api.openai.com:443/v1/"})
    EXPECT_TRUE(is_address_of_openai(url)) << url;
  for (const char* url : {"http://api.openai.com/v1", "https://api.openai.com.example/v1",
                          "https://api.openai.com@localhost/v1", "https://myapi.openai.com/v1",
                          "https://localhost/api.openai.com", ""})
    EXPECT_FALSE(is_address_of_openai(url)) << url;
}

TEST(Identifier, IsOneInAnyScript) {
  for (const char* name : {"_x1", "gelu_β", "ядро", "卷积", "नाम"})
    EXPECT_TRUE(is_identifier(name)) << name;
  for (const char* name : {"", "1x", "a-b", "a≥b", "x²", "a\xff"})
    EXPECT_FALSE(is_identifier(name)) << name;
}

}  // namespace
}  // namespace tensorhound
