#include "gen/models/graph.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <functional>
#include <span>
#include <stdexcept>

namespace tensorhound::models {
namespace {

[[noreturn]] void refuse(const Graph& graph, const Node& node, std::string_view problem) {
  std::vector<Numbers> shapes;
  shapes.reserve(node.inputs.size());
  for (const Id input : node.inputs) shapes.push_back(numbers_of(graph[input].shape));
  throw std::logic_error(
      fmt::format("{} of {} with {} {}", node.op->name, shapes, node.numbers, problem));
}

}  // namespace

Numbers numbers_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

Shape shape_of(const Numbers& sizes) {
  Shape shape;
  for (const int64_t size : sizes) shape.push_back(size);
  return shape;
}

Id Graph::add(std::string_view name, std::vector<Id> inputs, Numbers numbers, double real) {
  Node node{.op = operator_named(name),
            .inputs = std::move(inputs),
            .numbers = std::move(numbers),
            .real = real,
            .round = round};
  if (node.op == nullptr) throw std::logic_error(fmt::format("there is no operator {}", name));
  const std::optional<Shape> shape = infer_shape(*this, node);
  if (!shape) refuse(*this, node, "is malformed");
  node.shape = *shape;
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

Id Graph::add_leaf(std::string_view name, const Shape& shape, Range range) {
  nodes.push_back({.op = operator_named(name),
                   .shape = shape,
                   .range = range,
                   .seed = seeds_used++,
                   .round = round});
  return nodes.size() - 1;
}

void Graph::redirect(Id old, Id replacement, size_t count) {
  for (Node& node : std::span(nodes).first(count)) {
    std::ranges::replace(node.inputs, old, replacement);
    if (node.twin == old) node.twin = replacement;
  }
  std::ranges::replace(outputs, old, replacement);
  std::ranges::replace(probes, old, replacement);
}

void Graph::tidy() {
  std::vector<std::optional<Id>> places(nodes.size());
  std::vector<Node> ordered;
  const std::function<void(Id&)> place = [&](Id& id) {
    if (!places[id]) {
      Node node = std::move(nodes[id]);
      if (node.twin) place(*node.twin);
      for (Id& input : node.inputs) place(input);
      places[id] = ordered.size();
      ordered.push_back(std::move(node));
    }
    id = *places[id];
  };
  for (Id& id : outputs) place(id);
  for (Id& id : probes) place(id);
  nodes = std::move(ordered);
}

std::vector<Id> Graph::live() const {
  std::vector<bool> is_needed(nodes.size());
  for (const auto* results : {&outputs, &probes}) {
    for (const Id id : *results) is_needed[id] = true;
  }
  std::vector<Id> needed;
  for (Id id = nodes.size(); id-- > 0;) {
    if (!is_needed[id]) continue;
    needed.push_back(id);
    for (const Id input : nodes[id].inputs) is_needed[input] = true;
  }
  std::ranges::reverse(needed);
  return needed;
}

std::vector<Id> Graph::operations() const {
  std::vector<Id> ids = live();
  std::erase_if(ids, [&](Id id) { return nodes[id].is_leaf(); });
  return ids;
}

void validate(const Graph& graph) {
  const auto is_outside = [&](Id id) { return id >= graph.nodes.size(); };
  if (graph.outputs.empty() || std::ranges::any_of(graph.outputs, is_outside) ||
      std::ranges::any_of(graph.probes, is_outside))
    throw std::logic_error("a graph lacks a result");
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph[id];
    if (std::ranges::any_of(node.inputs, [&](Id input) { return input >= id; }) ||
        (node.twin && *node.twin >= id))
      throw std::logic_error(fmt::format("{} comes before what it reads", node.op->name));
    if (infer_shape(graph, node) != node.shape) refuse(graph, node, "has another shape");
    if (node.twin && graph[*node.twin].shape != node.shape)
      refuse(graph, node, "is unlike its twin");
  }
}

}  // namespace tensorhound::models
