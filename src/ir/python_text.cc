#include "ir/python_text.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "ir/elements.h"
#include "ir/subscripts.h"
#include "support/text.h"

namespace tensorhound {
namespace {

template <typename Number>
std::string float_text(Number number) {
  if (!std::isfinite(number)) return fmt::format("float(\"{}\")", number);
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string part_text(const DTypeTraits& dtype, double part) {
  if (dtype.category == Category::kBool) return part != 0 ? "True" : "False";
  if (dtype.holds_whole_numbers()) {
    return dtype.lowest < 0 ? std::to_string(saturate_to_int64(part))
                            : std::to_string(saturate_to_uint64(part));
  }
  // The short float32 spelling of the largest float32 is above it, and libraries refuse that.
  const bool needs_all_digits =
      dtype.bytes / dtype.parts() == sizeof(double) || std::abs(part) == dtype.highest;
  return needs_all_digits ? float_text(part) : float_text(static_cast<float>(part));
}

std::string tuple_text(const std::vector<std::string>& items) {
  return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

std::string shape_text(const Shape& shape, int64_t scale = 1) {
  std::vector<std::string> sizes;
  for (const int64_t size : shape) sizes.push_back(std::to_string(size * scale));
  return tuple_text(sizes);
}

std::string nested_list(std::span<const std::string> elements, const Shape& shape, size_t axis) {
  if (axis == shape.size()) return elements.front();
  const size_t step = elements.size() / static_cast<size_t>(shape[axis]);
  std::vector<std::string> rows;
  for (size_t start = 0; start < elements.size(); start += step) {
    rows.push_back(nested_list(elements.subspan(start, step), shape, axis + 1));
  }
  return fmt::format("[{}]", fmt::join(rows, ", "));
}

class Printer {
 public:
  explicit Printer(const Dialect& dialect) : dialect_(dialect) {}

  std::string value(const Value& value, bool as_tuple) const {
    switch (value.kind) {
      case Kind::kBool: return value.integer != 0 ? "True" : "False";
      case Kind::kInt: return std::to_string(value.integer);
      case Kind::kFloat: return float_text(value.real);
      case Kind::kString: return quote(value.text);
      case Kind::kConstant: return python_name(value.text, dialect_);
      case Kind::kDType: return dtype(traits(value.dtype).name);
      case Kind::kTensor: return tensor(value.tensor);
      case Kind::kList: return list(value.items, as_tuple);
      default: return "None";
    }
  }

 private:
  std::string dtype(std::string_view name) const {
    return fmt::format(fmt::runtime(dialect_.dtype), fmt::arg("name", name));
  }

  std::string list(const std::vector<Value>& items, bool as_tuple) const {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const Value& item : items) texts.push_back(value(item, false));
    return as_tuple ? tuple_text(texts) : fmt::format("[{}]", fmt::join(texts, ", "));
  }

  std::string dense(const DTypeTraits& type, const std::vector<double>& parts,
                    const Shape& shape) const {
    std::vector<std::string> elements;
    for (size_t index = 0; index < parts.size(); index += type.parts()) {
      const std::string real = part_text(type, parts[index]);
      elements.push_back(type.parts() == 1 ? real
                                           : fmt::format("complex({}, {})", real,
                                                         part_text(type, parts[index + 1])));
    }
    const bool is_quantized = type.category == Category::kQuantized;
    const std::string stored_as = dtype(type.name.substr(is_quantized ? 1 : 0));
    const bool varies = std::ranges::adjacent_find(elements, std::not_equal_to()) != elements.end();
    const std::string text =
        varies || shape.elements() == 1
            ? fmt::format(fmt::runtime(dialect_.literal), fmt::arg("dtype", stored_as),
                          fmt::arg("elements", nested_list(elements, shape, 0)))
            : fmt::format(
                  fmt::runtime(elements.empty() && !dialect_.empty.empty() ? dialect_.empty
                                                                           : dialect_.constant),
                  fmt::arg("dtype", stored_as), fmt::arg("shape", shape_text(shape)),
                  fmt::arg("element", elements.empty() ? part_text(type, 0) : elements.front()));
    return is_quantized ? fmt::format(fmt::runtime(dialect_.quantized), fmt::arg("tensor", text),
                                      fmt::arg("dtype", dtype(type.name)))
                        : text;
  }

  std::string stored(const DTypeTraits& type, const Storage& storage, const Shape& shape) const {
    const std::vector<double>& parts = storage.parts;
    const auto step = static_cast<ptrdiff_t>(type.parts());
    if (storage.tiled_length == 0 || std::equal(parts.begin() + step, parts.end(), parts.begin()))
      return dense(type, parts, shape);
    const int64_t period = std::ssize(parts) / step;
    return fmt::format(
        fmt::runtime(dialect_.tiled), fmt::arg("tensor", dense(type, parts, {period})),
        fmt::arg("times", (storage.tiled_length / period) + 1),
        fmt::arg("count", storage.tiled_length), fmt::arg("shape", shape_text(shape)));
  }

  std::string tensor(const Tensor& tensor) const {
    const DTypeTraits& type = traits(tensor.dtype);
    const Storage storage = build_storage(tensor);
    if (tensor.is_sparse()) {
      return fmt::format(
          fmt::runtime(tensor.is_compressed() ? dialect_.sparse_csr : dialect_.sparse_coo),
          fmt::arg("tensor", dense(type, storage.parts, tensor.shape)));
    }
    if (!storage.is_view) return stored(type, storage, tensor.shape);
    const Shape flat = {
        std::max(storage.tiled_length, static_cast<int64_t>(storage.parts.size() / type.parts()))};
    return fmt::format(
        fmt::runtime(dialect_.view), fmt::arg("storage", stored(type, storage, flat)),
        fmt::arg("shape", shape_text(tensor.shape)), fmt::arg("offset", storage.offset),
        fmt::arg("strides", shape_text(storage.strides)),
        fmt::arg("byte_strides", shape_text(storage.strides, static_cast<int64_t>(type.bytes))));
  }

  const Dialect& dialect_;
};

bool holds_tensors(const Value& value) {
  const Kind kind = (value.items.empty() ? value : value.items.front()).kind;
  return kind == Kind::kTensor || kind == Kind::kReference;
}

// Python's reserved words that schemas use as parameter names.
bool is_keyword(std::string_view name) {
  constexpr std::array<std::string_view, 6> kKeywords = {"from", "lambda", "in",
                                                         "is",   "global", "as"};
  return std::ranges::count(kKeywords, name) > 0;
}

// Whether a variable of this name would hide something that the lines after it use.
bool would_shadow(const std::string& variable, const Dialect& dialect) {
  constexpr std::array<std::string_view, 12> kUsed = {
      "float", "complex", "call",  "built", "options", "sys",
      "print", "repr",    "range", "list",  "zip",     "faulthandler"};
  return std::ranges::count(kUsed, variable) > 0 ||
         (contains(dialect.import_line, variable) &&
          std::ranges::count(words_of(dialect.import_line), variable) > 0);
}

// Gives what stands for an argument that holds tensors, from the variable that it might have.
using Bind = std::function<std::string(const std::string&, const Value&, bool as_tuple)>;

std::string argument_list(const Call& call, Stage stage, const Dialect& dialect, const Bind& bind) {
  const std::string root = split(python_name(call.signature->api, dialect), '.').front();
  std::vector<std::string> texts;
  for (const auto& [value, parameter, by_keyword] : passed_arguments(call, stage)) {
    std::string variable = parameter->name;
    if (parameter->passing == Passing::kVariadic) variable += std::to_string(texts.size());
    if (is_keyword(variable) || would_shadow(variable, dialect) || variable == root)
      variable += '_';
    std::string text = holds_tensors(*value)
                           ? bind(variable, *value, parameter->type.is_tuple)
                           : Printer(dialect).value(*value, parameter->type.is_tuple);
    if (by_keyword) {
      text = is_keyword(parameter->name) ? fmt::format("**{{\"{}\": {}}}", parameter->name, text)
                                         : fmt::format("{}={}", parameter->name, text);
    }
    texts.push_back(text);
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string call_text(const Call& call, const Dialect& dialect, const Bind& bind) {
  if (const std::optional<Call> spelled = with_subscripts_spelled(call))
    return call_text(*spelled, dialect, bind);
  std::string text = python_name(call.signature->api, dialect);
  if (call.signature->constructor_arity)
    text += "(" + argument_list(call, Stage::kConstruct, dialect, bind) + ")";
  return text + "(" + argument_list(call, Stage::kInvoke, dialect, bind) + ")";
}

class ProgramPrinter {
 public:
  ProgramPrinter(const Program& program, const Dialect& dialect)
      : program_(program), dialect_(dialect), names_(program.inputs.size()) {
    // An input is named after the first parameter that takes it.
    for (size_t index = 0; index < program.statements.size() && !program.is_model(); ++index) {
      for (const Stage stage : {Stage::kInvoke, Stage::kConstruct}) arguments(index, stage);
    }
    for (size_t index = 0; index < names_.size(); ++index) {
      if (names_[index].empty())
        names_[index] =
            program.is_model() ? fmt::format("p[{}]", index) : fmt::format("x{}", index);
    }
  }

  const std::vector<std::string>& input_names() const { return names_; }

  std::string function(std::string_view name, const std::string& substitute, bool builds_classes) {
    std::vector<std::string> parameters =
        program_.is_model() ? std::vector<std::string>{"*p"} : names_;
    const bool takes_out = program_.is_one_call() && substitute.empty() &&
                           program_.statements.front().call.signature->index_of("out");
    if (takes_out) parameters.emplace_back("**options");
    std::string text = fmt::format("def {}({}):\n", name, fmt::join(parameters, ", "));
    for (const size_t index : program_.live()) {
      const bool is_last = index + 1 == program_.statements.size();
      const std::string value =
          program_.is_model() ? layer(index)
                              : call(index, is_last ? substitute : "", builds_classes, takes_out);
      if (is_last && !program_.is_model() &&
          program_.outputs == std::vector{static_cast<ValueId>(index)})
        return text + fmt::format("    return {}\n", value);
      text += fmt::format("    {} = {}\n", name_of(static_cast<ValueId>(index)), value);
    }
    text += fmt::format("    return [{}]", fmt::join(names_of(program_.outputs), ", "));
    if (program_.is_model())
      text += fmt::format(", [{}]", fmt::join(names_of(program_.probes), ", "));
    return text + "\n";
  }

 private:
  std::string name_of(ValueId id) const {
    return is_input(id) ? names_[index_of(id)] : fmt::format("v{}", id + 1);
  }

  std::vector<std::string> names_of(const std::vector<ValueId>& ids) const {
    std::vector<std::string> names(ids.size());
    std::ranges::transform(ids, names.begin(), [this](ValueId id) { return name_of(id); });
    return names;
  }

  std::string bind(const std::string& variable, const Value& value, bool as_tuple) {
    std::vector<std::string> items;
    for_each_leaf(value, [&](const Value& leaf) {
      if (leaf.kind != Kind::kReference)
        return items.push_back(Printer(dialect_).value(leaf, false));
      if (name_of(leaf.integer).empty()) {
        std::string name =
            value.items.empty() ? variable : fmt::format("{}_{}", variable, items.size());
        const bool is_like_a_result = program_.statements.size() > 1 && name.size() > 1 &&
                                      name[0] == 'v' && is_digit(name[1]);
        if (is_like_a_result) name += '_';
        while (std::ranges::count(names_, name) > 0) name += '_';
        names_[index_of(leaf.integer)] = name;
      }
      items.push_back(name_of(leaf.integer));
    });
    if (value.items.empty()) return items.front();
    return as_tuple ? tuple_text(items) : fmt::format("[{}]", fmt::join(items, ", "));
  }

  std::string arguments(size_t index, Stage stage) {
    Call call = program_.statements[index].call;
    // Subscripts follow from the shapes, which the references do not show.
    if (const std::optional<Call> spelled = with_subscripts_spelled(program_.call_at(index))) {
      for (size_t at = 0; at < call.arguments.size(); ++at) {
        if (call.arguments[at].kind == Kind::kString) call.arguments[at] = spelled->arguments[at];
      }
    }
    return argument_list(call, stage, dialect_, std::bind_front(&ProgramPrinter::bind, this));
  }

  std::string call(size_t index, const std::string& substitute, bool builds_classes,
                   bool takes_out) {
    const Signature& signature = *program_.statements[index].call.signature;
    std::string callee = python_name(substitute.empty() ? signature.api : substitute, dialect_);
    if (substitute == kArgumentsOnly) callee = "(lambda *values, **named: (values, named))";
    if (signature.constructor_arity && substitute.empty()) {
      callee += "(" + arguments(index, Stage::kConstruct) + ")";
      if (builds_classes)
        callee =
            fmt::format("built(lambda: {}{})", callee, names_.empty() ? "" : ", " + names_.front());
    }
    std::string listed = arguments(index, Stage::kInvoke);
    if (takes_out) listed += listed.empty() ? "**options" : ", **options";
    return callee + "(" + listed + ")";
  }

  // A layer's call has three arguments: its inputs, its whole numbers, and a real number. In its
  // spelling, {0} to {9} are the inputs and {inputs} all of them. {a} to {d} are the numbers, and
  // {numbers} all of them. {shape} is its result's shape. {size} and {in_size} count the elements
  // of its result and of its first input.
  std::string layer(size_t index) const {
    const auto& [call, may_write, known] = program_.statements[index];
    std::vector<ValueId> read;
    for_each_reference(call, [&](ValueId id) { read.push_back(id); });
    fmt::dynamic_format_arg_store<fmt::format_context> values;
    for (const std::string& input : names_of(read)) values.push_back(input);
    const auto name = [&](const char* key, const std::string& text) {
      values.push_back(fmt::arg(key, text));
    };
    constexpr std::array kLetters = {"a", "b", "c", "d"};
    const Value& numbers = call.arguments.at(1);
    for (size_t at = 0; at < std::min(kLetters.size(), numbers.items.size()); ++at)
      name(kLetters[at], std::to_string(numbers.items[at].integer));
    name("inputs", fmt::to_string(fmt::join(names_of(read), ", ")));
    name("numbers", Printer(dialect_).value(numbers, false));
    name("real", float_text(call.arguments.at(2).number()));
    name("shape", fmt::format("[{}]", fmt::join(known->result.shape, ", ")));
    name("size", fmt::format("{:.0f}", known->result.shape.elements()));
    name("in_size",
         fmt::format("{:.0f}", read.empty() ? 1 : program_.shape_of(read.front())->elements()));
    return fmt::vformat(
        known->spelling.empty() ? dialect_.layers.at(call.signature->api) : known->spelling,
        values);
  }

  const Program& program_;
  const Dialect& dialect_;
  std::vector<std::string> names_;
};

}  // namespace

std::string python_name(const std::string& dotted_name, const Dialect& dialect) {
  constexpr std::array<std::string_view, 13> kOfScripts = {
      "call",  "variant", "inputs", "options", "want",  "got", "agree",
      "error", "raised",  "again",  "output",  "close", "root"};
  const std::string root = dotted_name.substr(0, dotted_name.find('.'));
  if (!dialect.taken_names.contains(root) && std::ranges::count(kOfScripts, root) == 0)
    return dotted_name;
  return root + "_module" + dotted_name.substr(root.size());
}

std::vector<std::string> import_lines(const std::string& module, const Dialect& dialect) {
  const std::string root = split(module, '.').front();
  const std::string alias = python_name(root, dialect);
  if (alias == root) return {"import " + module};
  std::vector<std::string> lines = {fmt::format("import {} as {}", root, alias)};
  if (module != root) lines.push_back(fmt::format("import {} as _", module));
  return lines;
}

std::string to_python_expression(const Call& call, const Dialect& dialect) {
  return call_text(call, dialect, [&](const std::string&, const Value& value, bool as_tuple) {
    return Printer(dialect).value(value, as_tuple);
  });
}

PythonCall to_python(const Call& call, const Dialect& dialect) {
  PythonCall python;
  python.expression =
      call_text(call, dialect, [&](const std::string& variable, const Value& value, bool as_tuple) {
        python.assignments.push_back(variable + " = " + Printer(dialect).value(value, as_tuple));
        return variable;
      });
  return python;
}

std::string python_functions(const Program& program, std::span<const Mode> modes,
                             const Library& library) {
  const bool builds_classes = library.ways.contains("built");
  std::string text = ProgramPrinter(program, library.dialect).function("call", "", builds_classes);
  const auto variant = std::ranges::find_if(modes, &Mode::is_variant);
  if (variant == modes.end()) return text;
  Program other = variant->reads_twins ? with_twins(program) : program;
  if (const auto& change = variant->changed_argument)
    other.statements.back().call.arguments[change->first] = change->second;
  return text + "\n\n" +
         ProgramPrinter(other, library.dialect)
             .function("variant", variant->substitute, builds_classes);
}

std::string python_inputs(const Program& program, const Dialect& dialect) {
  std::string text = "def inputs():\n";
  if (program.is_model()) {
    text +=
        "    return [  # shape, least, greatest, seed, role, whether its gradient is compared\n";
    for (const auto& [tensor, role, is_compared] : program.inputs)
      text += fmt::format("        ([{}], {:.4g}, {:.4g}, {}, {}, {}),\n",
                          fmt::join(tensor.shape, ", "), tensor.low, tensor.high, tensor.seed,
                          quote(role), is_compared ? "True" : "False");
    return text + "    ]\n";
  }
  const std::vector<std::string> names = ProgramPrinter(program, dialect).input_names();
  for (size_t index = 0; index < names.size(); ++index)
    text +=
        fmt::format("    {} = {}\n", names[index],
                    Printer(dialect).value(Value::of_tensor(program.inputs[index].tensor), false));
  return text + fmt::format("    return [{}]\n", fmt::join(names, ", "));
}

std::string to_python(const Mode& mode) {
  std::string text = mode.is_variant() ? "variant" : "call";
  for (const auto& [way, arguments] : mode.steps) {
    text.insert(0, way + "(");
    for (const Value& argument : arguments) text += ", " + Printer({}).value(argument, false);
    text += ")";
  }
  return text;
}

}  // namespace tensorhound
