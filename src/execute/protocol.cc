#include "execute/protocol.h"

#include <fcntl.h>
#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <system_error>

#include "call/elements.h"
#include "support/text.h"

namespace tensorhound {

// Only the pages that are touched take memory.
struct SharedMemory::Layout {
  std::atomic<int64_t> current_call, heartbeat, request_bytes, reply_bytes;
  alignas(4096) CrashRecord crash_record;
  alignas(4096) std::array<char, size_t{8} << 20> reply;
  std::array<char, size_t{8} << 20> request;
  std::array<std::byte, size_t{256} << 20> elements;
};

namespace {

// A batch ends once it has this much, so that it stays in the processor's caches.
constexpr size_t kBatchBytes = size_t{1} << 20;

class CallWriter {
 public:
  explicit CallWriter(std::span<std::byte> elements) : elements_(elements) {}

  bool is_full() const { return used_ > kBatchBytes || text_.size() > kBatchBytes; }
  std::string& text() { return text_; }

  bool has_room_for(const Call& call) const {
    // A strided view stores twice its elements, and an offset view one more.
    double bytes = 0;
    for_each_tensor(call, [&](const Tensor& tensor) {
      bytes += (2 * tensor.shape.elements() + 1) * static_cast<double>(traits(tensor.dtype).bytes);
    });
    return bytes <= static_cast<double>(elements_.size() - used_);
  }

  void add(const Call& call) {
    text_ += "\n[";
    if (call.signature->constructor_arity) {
      add_stage(call, Stage::kConstruct);
      text_ += ',';
    }
    add_stage(call, Stage::kInvoke);
    text_ += ']';
  }

 private:
  void add_integer(int64_t number) { text_ += fmt::format_int(number).c_str(); }

  // Replaces the comma that follows the last item, if there was an item.
  void close(std::string_view closer) {
    if (text_.back() == ',') text_.pop_back();
    text_ += closer;
  }

  void add_stage(const Call& call, Stage stage) {
    const std::vector<PassedArgument> arguments = passed_arguments(call, stage);
    text_ += "[[";
    for (const bool keywords : {false, true}) {
      for (const auto& [value, parameter, by_keyword] : arguments) {
        if (by_keyword != keywords) continue;
        if (by_keyword) text_.append("\"").append(parameter->name).append("\":");
        add_value(*value, parameter->type.is_tuple);
        text_ += ',';
      }
      close(keywords ? "}]" : "],{");
    }
  }

  void add_float(double number) {
    if (std::isnan(number)) {
      text_ += "NaN";
    } else if (std::isinf(number)) {
      text_ += number < 0 ? "-Infinity" : "Infinity";
    } else {
      const std::string digits = fmt::to_string(number);
      text_ += digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
    }
  }

  void add_value(const Value& value, bool as_tuple) {
    switch (value.kind) {
      case Kind::kBool: text_ += value.integer != 0 ? "true" : "false"; break;
      case Kind::kInt: add_integer(value.integer); break;
      case Kind::kFloat: add_float(value.real); break;
      case Kind::kString: text_ += quote(value.text); break;
      case Kind::kConstant: text_ += R"({"$constant":)" + quote(value.text) + "}"; break;
      case Kind::kDType:
        text_.append(R"({"$dtype":")").append(traits(value.dtype).name) += "\"}";
        break;
      case Kind::kTensor: add_tensor(value.tensor); break;
      case Kind::kList:
        text_ += as_tuple ? R"({"$tuple":[)" : "[";
        for (const Value& item : value.items) {
          add_value(item, false);
          text_ += ',';
        }
        close(as_tuple ? "]}" : "]");
        break;
      default: text_ += "null"; break;
    }
  }

  void add_shape(const Shape& shape) {
    text_ += '[';
    for (const int64_t size : shape) {
      add_integer(size);
      text_ += ',';
    }
    close("],");
  }

  void add_tensor(const Tensor& tensor) {
    const DTypeTraits& dtype = traits(tensor.dtype);
    const Storage storage = build_storage(tensor);
    const size_t start = used_;
    for (const double part : storage.parts) {
      encode_part(dtype, part, &elements_[used_]);
      used_ += dtype.bytes / dtype.parts();
    }
    text_.append(R"({"$tensor":[")").append(dtype.name).append("\",");
    add_shape(tensor.shape);
    fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{},{},"), start, used_ - start);
    if (storage.is_view) {
      text_ += fmt::format("[{},[{}],{}]]}}", storage.parts.size() / dtype.parts(),
                           fmt::join(storage.strides, ","), storage.offset);
    } else {
      text_ += "null]}";
    }
  }

  std::span<std::byte> elements_;
  size_t used_ = 0;
  std::string text_;
};

void read_reply_line(std::string_view line, std::span<Outcome> outcomes) {
  const auto record = nlohmann::json::parse(line, nullptr, false);
  if (!record.is_array() || record.size() != 4 || !record[0].is_number_unsigned() ||
      !record[2].is_string() || !record[3].is_string() || outcomes.empty()) {
    return;
  }
  const auto index = record[0].get<size_t>();
  if (index >= outcomes.size() || outcomes[index].status == Status::kSideEffect) return;
  if (record[1] == "slow") {
    outcomes[index].was_slow = true;
    return;
  }
  Status status = Status::kSideEffect;
  if (record[1] == "raised") status = Status::kRaised;
  if (record[1] == "unbuildable") status = Status::kUnbuildable;
  outcomes[index] = {status, record[2].get<std::string>(), record[3].get<std::string>()};
}

}  // namespace

SharedMemory::SharedMemory() : file_(memfd_create("tensorhound", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  void* mapping = MAP_FAILED;
  // Sealed, since a worker that shrank the file would crash the engine.
  if (ftruncate(file_.number(), sizeof(Layout)) == 0 &&
      fcntl(file_.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0) {
    mapping = mmap(nullptr, sizeof(Layout), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  }
  if (mapping == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "sharing memory");
  memory_ = static_cast<Layout*>(mapping);
}

SharedMemory::~SharedMemory() { munmap(memory_, sizeof(Layout)); }

nlohmann::json SharedMemory::offsets() {
  return {{"crash_record", offsetof(Layout, crash_record)},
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

size_t SharedMemory::write_calls(std::span<const Call> calls) {
  CallWriter writer(memory_->elements);
  writer.text() = nlohmann::json{{"run", calls.front().signature->api}}.dump();
  size_t count = 0;
  while (count < calls.size() && !writer.is_full() && writer.has_room_for(calls[count])) {
    writer.add(calls[count++]);
  }
  write_request(writer.text());
  return count;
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
    read_reply_line(rest.substr(0, end), outcomes);
    rest.remove_prefix(end + 1);
  }
}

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
