// Feeds libFuzzer's bytes to one of our own parsers: the one that PARSER names. A UserError is the
// only way in which a parser may refuse them.

#include <libelf.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "exec/coverage/function_name.h"
#include "exec/coverage/symbol_index.h"
#include "exec/protocol.h"
#include "ir/call_json.h"
#include "spec/rules/rule_file.h"
#include "support/error.h"

namespace tensorhound {
namespace {

void read_rules(std::string_view text) {
  const std::vector<RuleSet> sets = parse_rule_file(text, "input");
  for (const RuleSet& set : sets) {
    for (const Call& example : set.examples) set.accepts(example);
  }
  to_rule_file(sets);
}

// As a worker that has gone wrong would write them.
void read_replies(std::string_view text) {
  static SharedMemory memory;
  static const size_t reply = SharedMemory::offsets()["reply"];
  static auto* const start =
      static_cast<char*>(mmap(nullptr, reply + (size_t{1} << 20), PROT_READ | PROT_WRITE,
                              MAP_SHARED, memory.descriptor(), 0));
  const std::array<int64_t, 4> counters = {0, 0, 0, std::ssize(text)};
  std::memcpy(start, counters.data(), sizeof counters);
  std::ranges::copy(text, start + reply);
  std::array<Outcome, 3> outcomes;
  memory.read_outcomes(outcomes);
}

void read_elf(std::string bytes) {
  function_name(bytes.substr(0, 256));
  elf_version(EV_CURRENT);
  Elf* elf = elf_memory(bytes.data(), bytes.size());
  if (elf != nullptr) index_functions(elf, {});
  elf_end(elf);
}

}  // namespace
}  // namespace tensorhound

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  using namespace tensorhound;
  static const std::string parser = std::getenv("PARSER") != nullptr ? std::getenv("PARSER") : "";
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (parser == "calls") {
    call_from_json(parse_json(text));
  } else if (parser == "replies") {
    read_replies(text);
  } else if (parser == "elf") {
    read_elf(std::string(text));
  } else {
    read_rules(text);
  }
  return 0;
} catch (const tensorhound::UserError&) {
  return 0;
}
