// Chooses the objects to cover, and logs their breakpoints as they are hit.
#include <dlfcn.h>
#include <fnmatch.h>
#include <sched.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <span>

#include "agent.h"
#include "coverage_log.h"
#include "covered_object.h"
#include "processor.h"
#include "signal_masks.h"

namespace tensorhound {
namespace {

CoverageLog* coverage_log = nullptr;
const int64_t* running_call = nullptr;
const char* object_choices = nullptr;
// By their number in the log. One that is not covered in this process holds no offset.
std::array<CoveredObject, CoverageLog::kMostObjects> objects;
unsigned long long loads_seen = 0;
uint32_t hits_settled = 0;
bool was_forbidden = false;
std::atomic_flag is_busy;

// A spin lock, since it is taken in a signal handler. No covered code runs while it is held.
class Exclusive {
 public:
  Exclusive() {
    while (is_busy.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive() { is_busy.clear(std::memory_order_release); }
};

uint32_t object_count() {
  return std::min(coverage_log->object_count.load(), CoverageLog::kMostObjects);
}

// Visits those that lie in a function of an object which is covered here.
template <typename Visit>
uint32_t for_each_hit(uint32_t first, const Visit& visit) {
  const uint32_t end = std::min(coverage_log->hit_count.load(), CoverageLog::kMostHits);
  for (uint32_t index = first; index < end; ++index) {
    const CoverageLog::Hit hit = coverage_log->hits[index];
    if (hit.object >= objects.size() || !objects[hit.object].holds(hit.block)) continue;
    const CoveredObject::Function function = objects[hit.object].function_holding(hit.block);
    if (function.size > 0) visit(objects[hit.object], hit.block, function);
  }
  return end;
}

void settle() {
  hits_settled = for_each_hit(
      hits_settled, [](CoveredObject& object, uint32_t block,
                       const CoveredObject::Function& function) { object.pass(block, function); });
}

bool is_chosen(const char* path) {
  std::array<char, PATH_MAX> glob{};
  for (const char* line = object_choices; *line != '\0'; line += std::strspn(line, "\n")) {
    const size_t length = std::strcspn(line, "\n");
    *std::copy_n(line, std::min(length, glob.size() - 1), glob.begin()) = '\0';
    if (fnmatch(&glob[1], path, 0) == 0) return glob[0] == '+';
    line += length;
  }
  return false;
}

// The same in every process of a worker. Past the last path where there is no room.
uint32_t number_in(std::span<CoverageLog::Path> paths, std::atomic<uint32_t>& count,
                   const char* path) {
  for (uint32_t number = 0; number < paths.size(); ++number) {
    CoverageLog::Path& known = paths[number];
    if (number == count) {
      if (std::strlen(path) >= known.size()) break;
      std::strncpy(known.data(), path, known.size() - 1);
      ++count;
    }
    if (std::strncmp(known.data(), path, known.size()) == 0) return number;
  }
  ++coverage_log->lost_count;
  return paths.size();
}

void log_hit(const CoverageLog::Hit& hit) {
  const uint32_t index = coverage_log->hit_count;
  if (index >= CoverageLog::kMostHits) {
    ++coverage_log->lost_count;
    return;
  }
  coverage_log->hits[index] = hit;
  coverage_log->hit_count = index + 1;
}

int cover_if_chosen(dl_phdr_info* loaded, size_t /*size*/, void* /*unused*/) {
  std::array<char, PATH_MAX> path{};
  if (realpath(loaded->dlpi_name, path.data()) == nullptr || !is_chosen(path.data())) return 0;
  const uint32_t number = number_in(coverage_log->objects, coverage_log->object_count, path.data());
  if (number == objects.size() || objects[number].base() != 0) return 0;

  const Exclusive exclusive;
  CoveredObject object;
  const CoveredObject::Opening opening = object.open(*loaded, path.data());
  was_forbidden = was_forbidden || opening == CoveredObject::Opening::kForbidden;
  if (opening != CoveredObject::Opening::kCovered) return 0;
  keep_traps_unblocked(*loaded);
  objects[number] = object;
  hits_settled = 0;
  return 0;
}

int read_load_count(dl_phdr_info* loaded, size_t /*size*/, void* count) {
  *static_cast<unsigned long long*>(count) = loaded->dlpi_adds;
  return 1;
}

}  // namespace

bool pass_breakpoint(void* context) {
  if (coverage_log == nullptr) return false;
  const uintptr_t address = trap_address(context);
  const Exclusive exclusive;
  for (uint32_t number = 0; number < objects.size(); ++number) {
    CoveredObject& object = objects[number];
    if (!object.holds(address - object.base())) continue;
    const auto block = static_cast<uint32_t>(address - object.base());
    const CoveredObject::Function function = object.function_holding(block);
    if (function.size == 0 || object.is_own_trap(block)) return false;
    // Another thread may have passed it since this one was stopped.
    if (object.pass(block, function))
      log_hit({block, function.start, static_cast<int32_t>(*running_call), number});
    resume_at(context, address);
    return true;
  }
  return false;
}

void reset_after_fork() { is_busy.clear(); }

}  // namespace tensorhound

const char* tensorhound_cover(void* log, const int64_t* current_call, const char* choices) {
  using namespace tensorhound;
  coverage_log = static_cast<CoverageLog*>(log);
  running_call = current_call;
  if (!is_processor_supported()) return "breakpoints are not written for this processor";
  object_choices = strdup(choices);
  watch_traps();
  tensorhound_cover_new_objects();
  return was_forbidden ? "this system does not let a process change its own code" : nullptr;
}

void tensorhound_cover_new_objects() {
  using namespace tensorhound;
  unsigned long long loads = 0;
  dl_iterate_phdr(read_load_count, &loads);
  if (object_choices == nullptr || loads == loads_seen) return;
  loads_seen = loads;
  dl_iterate_phdr(cover_if_chosen, nullptr);
  // An object that was unloaded would leave its addresses to another.
  for (uint32_t number = 0; number < object_count(); ++number) {
    if (objects[number].base() != 0)
      dlopen(coverage_log->objects[number].data(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  tensorhound_settle();
}

void tensorhound_settle() {
  const tensorhound::Exclusive exclusive;
  if (tensorhound::coverage_log != nullptr) tensorhound::settle();
}

uint32_t tensorhound_rearm(uint32_t first) {
  using namespace tensorhound;
  const Exclusive exclusive;
  if (coverage_log == nullptr) return 0;
  return hits_settled = for_each_hit(
             first, [](CoveredObject& object, uint32_t block,
                       const CoveredObject::Function& /*function*/) { object.arm(block); });
}

void tensorhound_log_line(const char* path, uint32_t line, uint32_t function) {
  using namespace tensorhound;
  if (coverage_log == nullptr) return;
  const Exclusive exclusive;
  const uint32_t source = number_in(coverage_log->sources, coverage_log->source_count, path);
  log_hit(
      {line, function, static_cast<int32_t>(*running_call), CoverageLog::kMostObjects + source});
}
