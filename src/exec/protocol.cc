#include "exec/protocol.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <system_error>

#include "coverage_log.h"
#include "exec/call_writer.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorhound {

// Only the pages that are touched take memory.
struct SharedMemory::Layout {
  std::atomic<int64_t> current_call, heartbeat, request_bytes, reply_bytes;
  alignas(4096) CrashRecord crash_record;
  alignas(4096) CoverageLog coverage_log;
  alignas(4096) std::array<double, size_t{8} << 20> numbers;
  std::array<char, size_t{64} << 20> reply;
  std::array<char, size_t{8} << 20> request;
  std::array<std::byte, size_t{256} << 20> elements;
};

namespace {

template <typename Integer>
std::vector<double> remainders_of(std::span<const std::byte> bytes) {
  std::vector<double> remainders(bytes.size() / sizeof(Integer));
  for (size_t index = 0; index < remainders.size(); ++index) {
    Integer whole = 0;
    std::memcpy(&whole, &bytes[index * sizeof(Integer)], sizeof(Integer));
    remainders[index] = static_cast<double>(__int128_t{whole} -
                                            static_cast<__int128_t>(static_cast<double>(whole)));
  }
  return remainders;
}

// Each is a dtype, a shape, where its bytes start, how many they are, and a class.
void read_tensors(const nlohmann::json& listed, std::span<const double> numbers,
                  Outcome& outcome) try {
  for (const nlohmann::json& each : listed) {
    const DTypeTraits& dtype =
        traits(dtype_named(each.at(0).get_ref<const std::string&>()).value_or(DType::kUInt8));
    Result& result = outcome.results.emplace_back(Result{std::string(dtype.name), each.at(1)});
    result.class_name = printable(each.at(4).get_ref<const std::string&>(), 60);
    const auto area =
        std::as_bytes(numbers.subspan(std::min(each.at(2).get<size_t>(), numbers.size())));
    const auto bytes = area.first(std::min(each.at(3).get<size_t>(), area.size()));
    result.numbers = decode_parts(dtype, bytes);
    if (dtype.holds_whole_numbers() && dtype.bytes == sizeof(int64_t) &&
        std::ranges::any_of(*result.numbers,
                            [](double number) { return std::abs(number) >= 0x1p53; }))
      result.remainders =
          dtype.lowest < 0 ? remainders_of<int64_t>(bytes) : remainders_of<uint64_t>(bytes);
  }
} catch (const nlohmann::json::exception&) {
  outcome.status = Status::kUnbuildable;
}

void read_results(const nlohmann::json& listed, std::span<const double> numbers,
                  Outcome& outcome) try {
  for (const nlohmann::json& each : listed) {
    Result& result = outcome.results.emplace_back(
        Result{printable(each.at(0).get<std::string>(), 40), each.at(1)});
    result.class_name = printable(each.at(4).get<std::string>(), 60);
    if (each.size() > 6) result.text = printable(each[6].get<std::string>(), 400);
    const auto start = each.at(2).get<size_t>();
    const auto count = each.at(3).get<size_t>();
    const bool has_remainders = each.size() > 5 && each[5] == true;
    if (start > numbers.size() || count > (numbers.size() - start) / (has_remainders ? 2 : 1))
      continue;
    const double* end = numbers.data() + start + count;
    result.numbers.emplace(numbers.data() + start, end);
    if (has_remainders) result.remainders.assign(end, end + count);
  }
} catch (const nlohmann::json::exception&) {
  outcome.status = Status::kUnbuildable;
}

void read_frames(const nlohmann::json& frames, Outcome& outcome) {
  for (const nlohmann::json& frame : frames) {
    if (frame.is_array() && frame.size() == 2 && frame[0].is_string() &&
        frame[1].is_number_unsigned())
      outcome.traceback.push_back({unit_at(frame[0]), frame[1], 0, true});
  }
}

void read_statement(const nlohmann::json& record, Outcome& outcome) {
  outcome.statement = printable(record[2].get<std::string>(), 300);
  for (const nlohmann::json& demand : record[3]) {
    if (demand.is_string()) outcome.demands.push_back(demand);
  }
}

void read_reply_line(std::string_view line, std::span<const double> numbers,
                     std::span<Outcome> outcomes) {
  const auto record = nlohmann::json::parse(line, nullptr, false);
  if (!record.is_array() || record.size() < 4 || !record[0].is_number_unsigned() ||
      !record[2].is_string())
    return;
  const auto index = record[0].get<size_t>();
  if (index >= outcomes.size() || outcomes[index].status == Status::kSideEffect) return;
  if (record.back().is_number_unsigned())
    outcomes[index].seconds = 1e-9 * record.back().get<double>();
  if (record[1].is_string() && record[1].get_ref<const std::string&>() == "tensors")
    return read_tensors(record[3], numbers, outcomes[index]);
  if (record[1] == "frames") read_frames(record[3], outcomes[index]);
  if (record[1] == "results") read_results(record[3], numbers, outcomes[index]);
  if (record[1] == "statement") read_statement(record, outcomes[index]);
  if (!record[3].is_string()) return;
  if (record[1] == "broke") {
    outcomes[index].broke_the_device = true;
    return;
  }
  if (record[1] == "slow" || record[1] == "lazy") {
    (record[1] == "slow" ? outcomes[index].was_slow : outcomes[index].was_lazy) = true;
    return;
  }
  Status status = Status::kSideEffect;
  if (record[1] == "raised") status = Status::kRaised;
  if (record[1] == "unbuildable") status = Status::kUnbuildable;
  outcomes[index].status = status;
  outcomes[index].error_type = record[2];
  outcomes[index].message = record[3];
  if (record.size() > 4 && record[4] == "own check")
    outcomes[index].origin = ErrorOrigin::kOwnCheck;
  if (record.size() > 4 && record[4] == "gap") outcomes[index].origin = ErrorOrigin::kStatedGap;
}

}  // namespace

SharedMemory::SharedMemory() : file_(memfd_create("tensorhound", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  void* mapping = MAP_FAILED;
  // Sealed, since a worker that shrank the file would crash the engine.
  if (ftruncate(file_.number(), sizeof(Layout)) == 0 &&
      fcntl(file_.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0) {
    mapping = mmap(nullptr, sizeof(Layout), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  }
  if (mapping == MAP_FAILED) throw_system_limit("share memory with a worker", errno);
  memory_ = static_cast<Layout*>(mapping);
}

SharedMemory::~SharedMemory() { munmap(memory_, sizeof(Layout)); }

nlohmann::json SharedMemory::offsets() {
  return {{"crash_record", offsetof(Layout, crash_record)},
          {"coverage_log", offsetof(Layout, coverage_log)},
          {"numbers", offsetof(Layout, numbers)},
          {"reply", offsetof(Layout, reply)},
          {"request", offsetof(Layout, request)},
          {"elements", offsetof(Layout, elements)}};
}

void SharedMemory::write_request(std::string_view text) {
  if (text.size() > memory_->request.size()) throw std::length_error("a request is too long");
  std::ranges::copy(text, memory_->request.begin());
  memory_->request_bytes = std::ssize(text);
  memory_->reply_bytes = 0;
  memory_->current_call = -1;
  memory_->crash_record.signal = 0;
  memory_->crash_record.frame_count = 0;
}

size_t SharedMemory::write_calls(std::span<const Call> calls, bool is_dry_run) {
  const WrittenBatch batch = write_batch(calls, memory_->elements);
  const nlohmann::json header = {{"run", calls.front().signature->api}, {"is_dry_run", is_dry_run}};
  write_request(json_text(header) + batch.lines);
  return batch.calls;
}

size_t SharedMemory::write_observations(std::span<const Observation> observations,
                                        const ApiDescription& api) {
  const WrittenBatch batch = write_batch(observations, api.library, memory_->elements);
  const nlohmann::json header = {{"observe", api.library.adapter},
                                 {"setup", fmt::to_string(fmt::join(api.setup_lines, "\n"))}};
  write_request(json_text(header) + batch.lines);
  return batch.calls;
}

int64_t SharedMemory::current_call() const { return memory_->current_call; }
int64_t SharedMemory::heartbeat() const { return memory_->heartbeat; }

std::string_view SharedMemory::reply() const {
  const auto bytes = std::clamp<int64_t>(memory_->reply_bytes, 0, std::ssize(memory_->reply));
  return {memory_->reply.data(), static_cast<size_t>(bytes)};
}

void SharedMemory::read_outcomes(std::span<Outcome> outcomes) const {
  std::string_view rest = reply();
  for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
    read_reply_line(rest.substr(0, end), memory_->numbers, outcomes);
    rest.remove_prefix(end + 1);
  }
}

void SharedMemory::read_coverage(std::span<Outcome> outcomes, bool only_in_calls) {
  const CoverageLog& log = memory_->coverage_log;
  const uint32_t end = std::min(log.hit_count.load(), CoverageLog::kMostHits);
  std::map<uint32_t, Unit> units;
  for (uint32_t index = std::exchange(hits_read_, end); index < end && !outcomes.empty(); ++index) {
    const CoverageLog::Hit hit = log.hits[index];
    const bool is_python = hit.object >= log.objects.size();
    if (hit.object >= log.objects.size() + log.sources.size() ||
        (hit.call < 0 && (is_python || only_in_calls)))
      continue;
    if (!units.contains(hit.object)) {
      const auto& path =
          is_python ? log.sources[hit.object - log.objects.size()] : log.objects[hit.object];
      units[hit.object] = unit_at({path.data(), strnlen(path.data(), path.size())});
    }
    // What ran between calls goes to the nearest.
    const auto call =
        static_cast<size_t>(std::clamp<int64_t>(hit.call, 0, std::ssize(outcomes) - 1));
    outcomes[call].reached.push_back({units[hit.object], hit.block, hit.function, is_python});
    outcomes[call].was_slow = false;  // breakpoints took some of its time
  }
}

bool SharedMemory::has_lost_coverage() const { return memory_->coverage_log.lost_count > 0; }

bool SharedMemory::is_coverage_log_half_full() const {
  return hits_read_ > CoverageLog::kMostHits / 2;
}

void SharedMemory::clear_coverage() { memory_->coverage_log.hit_count = hits_read_ = 0; }

void SharedMemory::read_crash(Outcome& outcome) const {
  const CrashRecord& record = memory_->crash_record;
  if (record.signal == 0) return;
  outcome.allocation_had_failed = record.error_number == ENOMEM;
  const size_t count = std::min<size_t>(record.frame_count, record.frames.size());
  for (const CrashRecord::Frame& frame : std::span(record.frames).first(count)) {
    const size_t length = strnlen(frame.object.data(), frame.object.size());
    outcome.stack.push_back({std::string(frame.object.data(), length), frame.offset});
  }
}

}  // namespace tensorhound
