#include "models/importer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <set>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace tensorhound::models {
namespace {

using nlohmann::json;

constexpr size_t kMostNodes = 20'000;

struct Guess {
  std::string name;
  Numbers numbers{};
  double real = 0;
};

// PyTorch's and ONNX's names for one thing are mostly the same but for case and underscores.
std::string plain_name(std::string_view op) {
  std::string name = lowercase(op.starts_with("aten.") ? op.substr(5) : op);
  std::erase(name, '_');
  return name;
}

// Which of our operators a foreign node may be. The shapes then tell whether it is.
class Translator {
 public:
  Translator(Graph& graph, const json& node, std::vector<Id> inputs)
      : graph_(graph),
        inputs_(std::move(inputs)),
        op_(plain_name(node.at("op").get<std::string>())),
        attributes_(node.value("attributes", json::object())),
        shape_(node.at("shape")) {}

  std::optional<Id> translate() {
    if (inputs_.empty() || std::ranges::any_of(inputs_, [&](Id id) { return graph_[id].is_bound; }))
      return std::nullopt;
    if (is_one_of({"identity", "dropout", "contiguous", "clone", "alias"})) return inputs_.front();
    std::optional<Guess> guess = windowed();
    if (!guess) guess = with_weights();
    if (!guess) guess = along_axes();
    if (!guess) guess = elementwise();
    if (!guess || operator_named(guess->name) == nullptr) return std::nullopt;
    const Node node{
        .op = operator_named(guess->name), .inputs = inputs_, .numbers = guess->numbers};
    if (infer_shape(graph_, node) != shape_of(shape_)) return std::nullopt;
    return graph_.add(guess->name, inputs_, guess->numbers, guess->real);
  }

 private:
  using Names = std::initializer_list<std::string_view>;

  bool is_one_of(Names names) const { return std::ranges::count(names, op_) > 0; }
  int64_t rank() const { return std::ssize(graph_[inputs_.front()].shape); }

  json attribute(Names names, const json& otherwise) const {
    for (const std::string_view name : names) {
      if (const json value = attributes_.value(std::string(name), json());
          !value.is_null() && !value.empty())
        return value;
    }
    return otherwise;
  }

  // NaN where it differs from axis to axis.
  double real(Names names, double otherwise) const {
    const json value = attribute(names, otherwise);
    const json& first = value.is_array() ? value.front() : value;
    if (first.is_boolean()) return first.get<bool>() ? 1 : 0;
    return first.is_number() && std::ranges::count(value, first) == std::ssize(value)
               ? first.get<double>()
               : NAN;
  }

  // No operator takes a negative number.
  int64_t number(Names names, int64_t otherwise) const {
    const double value = real(names, static_cast<double>(otherwise));
    return std::isnan(value) ? -100 : saturate_to_int64(value);
  }

  int64_t axis(int64_t otherwise) const {
    const int64_t given = number({"dim", "axis", "input 1"}, otherwise);
    return given < 0 ? given + rank() : given;
  }

  void add_missing_bias(size_t count, int64_t size) {
    if (inputs_.size() + 1 == count) inputs_.push_back(graph_.add_leaf("Weight", {size}, {0, 0}));
  }

  std::optional<Guess> windowed() {
    if (shape_.size() < 3 || attribute({"auto_pad"}, "NOTSET") != "NOTSET") return std::nullopt;
    const int64_t padding = number({"padding", "pads"}, 0);
    const int64_t dilation = number({"dilation", "dilations"}, 1);
    const int64_t groups = number({"groups", "group"}, 1);
    if (is_one_of({"conv", "conv1d", "conv2d", "conv3d", "convtranspose", "convtranspose2d"})) {
      add_missing_bias(3, shape_[1]);
      const int64_t stride = number({"stride", "strides"}, 1);
      if (!contains(op_, "transpose"))
        return Guess{fmt::format("Conv{}d", rank() - 2), {stride, padding, dilation, groups}};
      return dilation == 1 ? std::optional(Guess{"Deconv2d", {stride, padding}}) : std::nullopt;
    }
    if (is_one_of({"globalaveragepool", "adaptiveavgpool2d"})) return Guess{"GlobalAvgPool"};
    const bool is_max = op_.starts_with("maxpool");
    if ((!is_max && !op_.starts_with("avgpool") && op_ != "averagepool") || dilation != 1 ||
        (!is_max && padding > 0 && number({"count_include_pad"}, 0) == 0))
      return std::nullopt;
    const int64_t kernel = number({"kernel_size", "kernel_shape"}, -1);
    return Guess{
        fmt::format("{}Pool{}d", is_max ? "Max" : "Avg", rank() - 2),
        {kernel, number({"stride", "strides"}, attributes_.contains("kernel_size") ? kernel : 1),
         padding}};
  }

  std::optional<Guess> with_weights() {
    const double epsilon = real({"eps", "epsilon"}, 1e-5);
    if (is_one_of({"batchnorm", "batchnormalization"}) && std::abs(epsilon - 1e-5) < 1e-9 &&
        number({"training"}, 0) == 0)
      return Guess{"BatchNorm"};
    if (is_one_of({"layernorm", "layernormalization"})) return Guess{"LayerNorm", {}, epsilon};
    if (is_one_of({"matmul", "mm", "bmm", "gemm"}) && inputs_.size() == 2 && attributes_.empty() &&
        graph_[inputs_[1]].shape.size() == shape_.size())
      return Guess{"MatMul"};
    if (!is_one_of({"linear", "gemm", "matmul"}) || shape_.empty() || inputs_.size() < 2 ||
        graph_[inputs_[1]].shape.size() != 2 || real({"alpha"}, 1) != 1 || real({"beta"}, 1) != 1 ||
        number({"transA"}, 0) != 0)
      return std::nullopt;
    if (op_ != "linear" && number({"transB"}, 0) == 0)
      inputs_[1] = graph_.add("Permute", {inputs_[1]}, {1, 0});
    add_missing_bias(3, shape_.back());
    return Guess{"Linear"};
  }

  std::optional<Guess> along_axes() const {
    if (is_one_of({"reshape", "view", "flatten", "unflatten", "squeeze", "unsqueeze"}))
      return Guess{"Reshape", shape_};
    if (is_one_of({"cat", "concat"})) return Guess{"Concat", {axis(0)}};
    if (is_one_of({"softmax", "logsoftmax"}))
      return Guess{op_ == "softmax" ? "Softmax" : "LogSoftmax", {axis(-1)}};
    if (is_one_of({"mean", "reducemean"})) {
      const bool is_spatial = attribute({"dim", "input 1"}, {}) == json{-1, -2} ||
                              attribute({"dim", "input 1"}, {}) == json{2, 3};
      return is_spatial ? Guess{"GlobalAvgPool"} : Guess{"Mean", {axis(-100)}};
    }
    if (!is_one_of({"permute", "transpose"})) return std::nullopt;
    Numbers axes(static_cast<size_t>(rank()));
    std::iota(axes.begin(), axes.end(), 0);
    const auto at = [&](std::string_view name) -> int64_t& {
      return axes.at(static_cast<size_t>((number({name}, 0) + rank()) % rank()));
    };
    if (rank() > 0 && attributes_.contains("dim0")) {
      std::swap(at("dim0"), at("dim1"));
      return Guess{"Permute", axes};
    }
    return Guess{"Permute", attribute({"dims", "perm"}, Numbers(axes.rbegin(), axes.rend()))};
  }

  std::optional<Guess> elementwise() const {
    if (op_ == "leakyrelu") return Guess{"LeakyRelu", {}, real({"negative_slope", "alpha"}, 0.01)};
    if (is_one_of({"hardtanh", "clip"}) && real({"min_val", "input 1"}, -1) == 0 &&
        real({"max_val", "input 2"}, 1) == 6)
      return Guess{"Relu6"};
    if (op_ == "gelu")
      return Guess{attribute({"approximate"}, "none") == "tanh" ? "GeluTanh" : "Gelu"};
    const double other = real({"other", "input 1"}, NAN);
    if (real({"alpha"}, 1) != 1 || attributes_.contains("rounding_mode")) return std::nullopt;
    if (!std::isnan(other) && is_one_of({"add", "sub"}))
      return Guess{"Shift", {}, op_ == "add" ? other : -other};
    if (!std::isnan(other) && other != 0 && is_one_of({"mul", "div"}))
      return Guess{"Scale", {}, op_ == "mul" ? other : 1 / other};
    if (attributes_.size() > (attributes_.contains("alpha") ? 1 : 0)) return std::nullopt;
    for (const Operator& op : all_operators()) {
      if ((op.form == Form::kUnary || op.form == Form::kBinary) && op.rank == 0 &&
          plain_name(op.name) == op_)
        return Guess{std::string(op.name)};
    }
    return std::nullopt;
  }

  Graph& graph_;
  std::vector<Id> inputs_;
  std::string op_;
  json attributes_;
  Numbers shape_;
};

// A value that is no float32 tensor of a rank that we hold is bound, so that nothing replaces it.
Id add_node(Graph& graph, const json& node, const std::vector<Id>& earlier) {
  const Numbers sizes = node.value("shape", Numbers());
  const bool is_tensor =
      node.contains("shape") && sizes.size() <= kMaxLength && std::ranges::count(sizes, 0) == 0;
  if (node.contains("leaf"))
    return graph.add_leaf(node["leaf"].get<std::string>(), shape_of(sizes),
                          {node.at("range").at(0), node.at("range").at(1)});
  std::vector<Id> inputs;
  for (const size_t input : node.at("inputs")) inputs.push_back(earlier.at(input));
  if (const std::optional<Id> own =
          is_tensor ? Translator(graph, node, inputs).translate() : std::nullopt)
    return *own;
  graph.nodes.push_back({.op = operator_named("Opaque"),
                         .inputs = inputs,
                         .shape = shape_of(sizes),
                         .source = node.at("source"),
                         .is_bound = !is_tensor});
  return graph.nodes.size() - 1;
}

}  // namespace

ModelFile ModelFile::named(const std::string& text) {
  const size_t colon = text.rfind(".py:");
  const ModelFile file{
      std::filesystem::absolute(colon == std::string::npos ? text : text.substr(0, colon + 3)),
      colon == std::string::npos ? "" : text.substr(colon + 4)};
  if (colon == std::string::npos
          ? !text.ends_with(".onnx")
          : !is_identifier(file.factory) || !is_identifier(file.path.stem().string()))
    throw UserError(
        fmt::format("'{}' is not a model. Name an .onnx file, or a function that returns an "
                    "nn.Module, as in my_nets.py:build.",
                    printable(text, 200)));
  if (!std::filesystem::is_regular_file(file.path))
    throw UserError(
        fmt::format("there is no file {}. Check the path.", printable(file.path.string(), 300)));
  return file;
}

Imported import_model(const ModelFile& file, const Framework& framework, WorkerOptions options) {
  const std::string name = file.path.filename();
  const std::string_view own_framework = file.factory.empty() ? "onnx" : "torch";
  options.targets = framework_named(own_framework).packages;
  options.folders.push_back(file.path.parent_path());
  options.covering = Covering::kOff;
  const json reply = Worker(options).ask(
      {{"import_model", {file.path.string(), file.path.stem().string(), file.factory}}});
  if (reply.contains("error") || reply.at("nodes").size() > kMostNodes) {
    throw UserError(fmt::format(
        "{} cannot be imported: {}. Check that it loads and runs under plain Python.", name,
        printable(reply.value("error", fmt::format("it has over {} nodes", kMostNodes)), 400)));
  }

  Imported imported;
  Graph& graph = imported.graph;
  std::vector<Id> ids;
  std::set<std::string> foreign;
  for (const json& node : reply.at("nodes")) {
    ids.push_back(add_node(graph, node, ids));
    if (!graph[ids.back()].is("Opaque")) continue;
    const std::string op = node.at("op");
    foreign.insert(printable(op, 80));
    imported.needs_module |= contains(op, ".") && !op.starts_with("aten.");
  }
  for (const size_t output : reply.at("outputs")) {
    if (!graph[ids.at(output)].is_bound && graph[ids[output]].shape.size() > 0)
      graph.outputs.push_back(ids[output]);
  }
  if (graph.outputs.empty() || graph.operations().empty())
    throw UserError(
        name +
        " computes no float32 tensor. Export it in float32, and with its logits as an output.");
  if (!foreign.empty() && framework.name != own_framework)
    throw UserError(
        fmt::format("{} cannot be imported into {}, since it has {}. Use --framework {}.", name,
                    framework.name, fmt::join(foreign, ", "), own_framework));
  graph.tidy();
  validate(graph);
  return imported;
}

}  // namespace tensorhound::models
