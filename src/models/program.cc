#include "models/program.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "support/text.h"

namespace tensorhound::models {
namespace {

std::string spelling_of(const Node& node, const Framework& framework) {
  const Operator& op = *node.op;
  if (op.form == Form::kOpaque) return node.source;
  if (framework.name == "onnx") return std::string(op.onnx);
  std::string text(framework.name == "mindspore" && !op.mindspore.empty() ? op.mindspore
                                                                          : op.torch);
  for (const std::string_view space : {"torch.", "F."}) {
    if (framework.name == "mindspore" && text.starts_with(space))
      text.replace(0, space.size(), "ops.");
  }
  return text;
}

std::string expression_for(const Node& node, const Shape& first,
                           const std::vector<std::string>& inputs, const Framework& framework) {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const std::string& input : inputs) values.push_back(input);
  const auto name = [&](const char* key, const std::string& text) {
    values.push_back(fmt::arg(key, text));
  };
  constexpr std::array kLetters = {"a", "b", "c", "d"};
  for (size_t index = 0; index < std::min(kLetters.size(), node.numbers.size()); ++index)
    name(kLetters[index], std::to_string(node.numbers[index]));
  const std::string real = fmt::format("{}", node.real);
  name("real", real.find_first_of(".e") == std::string::npos ? real + ".0" : real);
  name("inputs", fmt::to_string(fmt::join(inputs, ", ")));
  name("numbers", fmt::format("{}", node.numbers));
  name("shape", fmt::format("{}", numbers_of(node.shape)));
  name("size", fmt::format("{:.0f}", node.shape.elements()));
  name("in_size", fmt::format("{:.0f}", first.elements()));
  return fmt::vformat(spelling_of(node, framework), values);
}

std::string function_for(const Graph& graph, const Framework& framework, Version version,
                         std::vector<std::string> names) {
  const auto names_of = [&](const std::vector<Id>& ids) {
    std::vector<std::string> found(ids.size());
    std::ranges::transform(ids, found.begin(),
                           [&](Id id) { return names[graph.stand_in(id, version)]; });
    return found;
  };
  std::string text = fmt::format("def {}(*p):\n", name_of(version));
  size_t count = 0;
  for (const Id id : graph.live(version)) {
    const Node& node = graph[id];
    if (node.is_leaf()) continue;
    names[id] = fmt::format("v{}", ++count);
    text += fmt::format(
        "    {} = {}\n", names[id],
        expression_for(node, node.inputs.empty() ? Shape() : graph[node.inputs.front()].shape,
                       names_of(node.inputs), framework));
  }
  return text + fmt::format("    return [{}], [{}]\n", fmt::join(names_of(graph.outputs), ", "),
                            fmt::join(names_of(graph.probes), ", "));
}

}  // namespace

std::string to_python(const Graph& graph, const Framework& framework,
                      std::initializer_list<Version> versions) {
  // By seed, so that a parent and its child report their gradients in one order.
  std::map<uint32_t, Id> leaves;
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    if (graph[id].is_leaf()) leaves[graph[id].seed] = id;
  }
  std::vector<std::string> names(graph.nodes.size());
  std::string text =
      "LEAVES = [  # shape, least, greatest, seed, kind, whether its gradient is compared\n";
  size_t count = 0;
  for (const auto& [seed, id] : leaves) {
    const Node& leaf = graph[id];
    names[id] = fmt::format("p[{}]", count++);
    text +=
        fmt::format("    ({}, {:.4g}, {:.4g}, {}, {}, {}),\n", numbers_of(leaf.shape),
                    leaf.range.low, leaf.range.high, seed, quote(leaf.op->name),
                    framework.trains && leaf.round == 0 && !leaf.is("Buffer") ? "True" : "False");
  }
  text += "]\n";
  for (const Version version : versions)
    text += "\n\n" + function_for(graph, framework, version, names);
  return text;
}

}  // namespace tensorhound::models
