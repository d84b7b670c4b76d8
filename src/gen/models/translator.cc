#include "gen/models/translator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <string_view>

#include "support/text.h"

namespace tensorhound::models {
namespace {

using nlohmann::json;

struct Guess {
  std::string name;
  Numbers numbers{};
  double real = 0;
};

// Which of our operators a node may be, going by the common words in which each library's importer
// describes it. The shapes then tell whether it is.
class Translator {
 public:
  Translator(Graph& graph, const json& node, std::vector<Id> inputs)
      : graph_(graph),
        inputs_(std::move(inputs)),
        op_(node.value("layer", "")),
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

  json attribute(const char* name, const json& otherwise) const {
    const json value = attributes_.value(name, json());
    return value.is_null() || value.empty() ? otherwise : value;
  }

  // NaN where it differs from axis to axis.
  double real(const char* name, double otherwise) const {
    const json value = attribute(name, otherwise);
    const json& first = value.is_array() ? value.front() : value;
    if (first.is_boolean()) return first.get<bool>() ? 1 : 0;
    return first.is_number() && std::ranges::count(value, first) == std::ssize(value)
               ? first.get<double>()
               : NAN;
  }

  // No operator takes a negative number.
  int64_t number(const char* name, int64_t otherwise) const {
    const double value = real(name, static_cast<double>(otherwise));
    return std::isnan(value) ? -100 : saturate_to_int64(value);
  }

  int64_t axis(int64_t otherwise) const {
    const int64_t given = number("dim", otherwise);
    return given < 0 ? given + rank() : given;
  }

  void add_missing_bias(size_t count, int64_t size) {
    if (inputs_.size() + 1 == count) inputs_.push_back(graph_.add_leaf("Weight", {size}, {0, 0}));
  }

  std::optional<Guess> windowed() {
    if (shape_.size() < 3) return std::nullopt;
    const int64_t padding = number("padding", 0);
    const int64_t dilation = number("dilation", 1);
    const int64_t groups = number("groups", 1);
    if (is_one_of({"conv", "conv1d", "conv2d", "conv3d", "convtranspose", "convtranspose2d"})) {
      add_missing_bias(3, shape_[1]);
      const int64_t stride = number("stride", 1);
      if (!contains(op_, "transpose"))
        return Guess{fmt::format("Conv{}d", rank() - 2), {stride, padding, dilation, groups}};
      return dilation == 1 ? std::optional(Guess{"Deconv2d", {stride, padding}}) : std::nullopt;
    }
    if (op_ == "adaptiveavgpool2d") return Guess{"GlobalAvgPool"};
    const bool is_max = op_.starts_with("maxpool");
    if ((!is_max && !op_.starts_with("avgpool")) || dilation != 1 ||
        (!is_max && padding > 0 && number("count_include_pad", 0) == 0))
      return std::nullopt;
    const int64_t kernel = number("kernel_size", -1);
    return Guess{fmt::format("{}Pool{}d", is_max ? "Max" : "Avg", rank() - 2),
                 {kernel, number("stride", kernel), padding}};
  }

  std::optional<Guess> with_weights() {
    const double epsilon = real("eps", 1e-5);
    if (op_ == "batchnorm" && std::abs(epsilon - 1e-5) < 1e-9 && number("training", 0) == 0)
      return Guess{"BatchNorm"};
    if (op_ == "layernorm") return Guess{"LayerNorm", {}, epsilon};
    if (is_one_of({"matmul", "mm", "bmm", "gemm"}) && inputs_.size() == 2 && attributes_.empty() &&
        graph_[inputs_[1]].shape.size() == shape_.size())
      return Guess{"MatMul"};
    if (!is_one_of({"linear", "gemm", "matmul"}) || shape_.empty() || inputs_.size() < 2 ||
        graph_[inputs_[1]].shape.size() != 2 || real("alpha", 1) != 1 || real("beta", 1) != 1 ||
        number("transA", 0) != 0)
      return std::nullopt;
    if (op_ != "linear" && number("transB", 0) == 0)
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
    if (op_ == "mean") {
      const bool is_spatial =
          attribute("dim", {}) == json{-1, -2} || attribute("dim", {}) == json{2, 3};
      return is_spatial ? Guess{"GlobalAvgPool"} : Guess{"Mean", {axis(-100)}};
    }
    if (!is_one_of({"permute", "transpose"})) return std::nullopt;
    Numbers axes(static_cast<size_t>(rank()));
    std::iota(axes.begin(), axes.end(), 0);
    const auto at = [&](const char* name) -> int64_t& {
      return axes.at(static_cast<size_t>((number(name, 0) + rank()) % rank()));
    };
    if (rank() > 0 && attributes_.contains("dim0")) {
      std::swap(at("dim0"), at("dim1"));
      return Guess{"Permute", axes};
    }
    return Guess{"Permute", attribute("dims", Numbers(axes.rbegin(), axes.rend()))};
  }

  std::optional<Guess> elementwise() const {
    if (op_ == "leakyrelu") return Guess{"LeakyRelu", {}, real("negative_slope", 0.01)};
    if (op_ == "hardtanh" && real("min_val", -1) == 0 && real("max_val", 1) == 6)
      return Guess{"Relu6"};
    if (op_ == "gelu")
      return Guess{attribute("approximate", "none") == "tanh" ? "GeluTanh" : "Gelu"};
    const double other = real("other", NAN);
    if (real("alpha", 1) != 1 || attributes_.contains("rounding_mode")) return std::nullopt;
    if (!std::isnan(other) && is_one_of({"add", "sub"}))
      return Guess{"Shift", {}, op_ == "add" ? other : -other};
    if (!std::isnan(other) && other != 0 && is_one_of({"mul", "div"}))
      return Guess{"Scale", {}, op_ == "mul" ? other : 1 / other};
    if (attributes_.size() > (attributes_.contains("alpha") ? 1 : 0)) return std::nullopt;
    for (const Operator& op : all_operators()) {
      if ((op.form == Form::kUnary || op.form == Form::kBinary) && op.rank == 0 &&
          lowercase(op.name) == op_)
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

}  // namespace

// A value that is no finite float32 tensor of a rank that we hold is bound, so that nothing
// replaces it.
Id add_node(Graph& graph, const json& node, const std::vector<Id>& earlier) {
  const Numbers sizes = node.value("shape", Numbers());
  const bool is_tensor =
      node.contains("shape") && sizes.size() <= kMaxLength && std::ranges::count(sizes, 0) == 0;
  if (node.contains("leaf")) {
    const Id leaf = graph.add_leaf(node["leaf"].get<std::string>(), shape_of(sizes),
                                   {node.at("range").at(0), node.at("range").at(1)});
    graph[leaf].is_bound = node.value("is_bound", false);
    return leaf;
  }
  std::vector<Id> inputs;
  for (const size_t input : node.at("inputs")) inputs.push_back(earlier.at(input));
  if (const std::optional<Id> own =
          is_tensor ? Translator(graph, node, inputs).translate() : std::nullopt)
    return *own;
  graph.nodes.push_back({.op = operator_named("Opaque"),
                         .inputs = inputs,
                         .shape = shape_of(sizes),
                         .source = node.at("source"),
                         .label = printable(node.value("label", ""), 60),
                         .is_bound = !is_tensor,
                         .has_body = node.value("has_body", false)});
  return graph.nodes.size() - 1;
}

}  // namespace tensorhound::models
