#include "exec/call_writer.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "ir/elements.h"
#include "ir/forms.h"
#include "ir/given_elements.h"
#include "ir/program_text.h"
#include "ir/python_text.h"
#include "ir/subscripts.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// A batch ends once it has this much, so that it stays in the processor's caches.
constexpr size_t kBatchBytes = size_t{1} << 20;

// A strided view stores twice its elements, and an offset view one more.
double most_bytes(const Tensor& tensor) {
  if (is_as_given(tensor))
    return static_cast<double>(tensor.given->storage.parts.size() * traits(tensor.dtype).bytes);
  return ((tensor.layout == Layout::kStrided ? 2 : 1) * tensor.shape.elements() + 1) *
         static_cast<double>(traits(tensor.dtype).bytes);
}

class CallWriter {
 public:
  explicit CallWriter(std::span<std::byte> elements) : elements_(elements) {}

  bool is_full() const { return used_ > kBatchBytes || text_.size() > kBatchBytes; }
  WrittenBatch finish(size_t calls) { return {calls, std::move(text_), used_}; }

  bool has_room_for(const Call& call) const {
    double bytes = 0;
    for_each_tensor(call, [&](const Tensor& tensor) { bytes += most_bytes(tensor); });
    return bytes <= static_cast<double>(elements_.size() - used_);
  }

  bool has_room_for(const Program& program) const {
    double bytes = 0;
    for (const Input& input : program.inputs) bytes += most_bytes(input.tensor);
    return program.is_model() || bytes <= static_cast<double>(elements_.size() - used_);
  }

  void add(const Call& call) {
    if (const std::optional<Call> spelled = with_subscripts_spelled(call)) {
      add(*spelled);
      return;
    }
    text_ += "\n[";
    if (call.signature->constructor_arity) {
      add_stage(call, Stage::kConstruct);
      text_ += ',';
    }
    add_stage(call, Stage::kInvoke);
    text_ += ']';
  }

  void add(const Observation& observation, const Library& library) {
    const auto& [program, modes] = observation;
    std::string definitions = python_functions(*program, modes, library);
    if (program->is_model()) definitions += python_inputs(*program, library.dialect);
    text_.append("\n[").append(quote(definitions));
    text_ += program->is_model()      ? R"(,"model",")"
             : program->is_one_call() ? R"(,"call",")"
                                      : R"(,"program",")";
    if (modes.front().host == Host::kCompiler && !program->is_model()) {
      for (const Input& input : program->inputs)
        text_ += fmt::format("{} {} {};", traits(input.tensor.dtype).name,
                             name_of(input.tensor.layout), fmt::join(input.tensor.shape, ","));
    }
    text_ += "\",[";
    for (const Mode& mode : modes) text_.append(quote(to_python(mode))) += ',';
    close("]]\n");
    // An empty line stands for the same inputs as before.
    if (!program->is_model() && std::exchange(last_program_, program) != program)
      add_inputs(*program);
  }

 private:
  void add_inputs(const Program& program) {
    text_ += '[';
    for (const Input& input : program.inputs) {
      add_tensor(input.tensor);
      text_ += ',';
    }
    close("]");
  }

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
      case Kind::kComplex:
        text_ += fmt::format(R"({{"$complex":[{},{}]}})", value.real, value.imaginary);
        break;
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
    if (const std::optional<FormParts> parts = parts_of_form(tensor)) {
      text_ += fmt::format(R"({{"$form":["{}",{},[{}],)", parts->pattern, quote(parts->structure),
                           fmt::join(tensor.shape, ","));
      add_value(parts->dense ? Value::of_tensor(*parts->dense) : Value::none(), false);
      text_ += "]}";
      return;
    }
    const DTypeTraits& dtype = traits(tensor.dtype);
    const Storage storage = build_storage(tensor);
    const size_t start = used_;
    encode_parts(dtype, storage.parts, elements_.data() + used_);
    used_ += storage.parts.size() * dtype.bytes / dtype.parts();
    for (const size_t end = start + (static_cast<size_t>(storage.tiled_length) * dtype.bytes);
         used_ < end;) {
      const size_t count = std::min(used_ - start, end - used_);
      std::copy_n(elements_.data() + start, count, elements_.data() + used_);
      used_ += count;
    }
    text_.append(R"({"$tensor":[")").append(dtype.name).append("\",");
    add_shape(tensor.shape);
    fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{},{},"), start, used_ - start);
    if (storage.is_view) {
      text_ += fmt::format("[{},[{}],{}]]}}", (used_ - start) / dtype.bytes,
                           fmt::join(storage.strides, ","), storage.offset);
    } else if (tensor.is_sparse()) {
      text_ += tensor.is_compressed() ? R"("csr"]})" : R"("coo"]})";
    } else {
      text_ += "null]}";
    }
  }

  std::span<std::byte> elements_;
  size_t used_ = 0;
  std::string text_;
  const Program* last_program_ = nullptr;
};

}  // namespace

WrittenBatch write_batch(std::span<const Call> calls, std::span<std::byte> elements) {
  CallWriter writer(elements);
  size_t count = 0;
  while (count < calls.size() && !writer.is_full() && writer.has_room_for(calls[count])) {
    writer.add(calls[count++]);
  }
  return writer.finish(count);
}

WrittenBatch write_batch(std::span<const Observation> observations, const Library& library,
                         std::span<std::byte> elements) {
  CallWriter writer(elements);
  size_t count = 0;
  while (count < observations.size() && !writer.is_full() &&
         writer.has_room_for(*observations[count].program)) {
    validate(*observations[count].program);
    writer.add(observations[count++], library);
  }
  return writer.finish(count);
}

}  // namespace tensorhound
