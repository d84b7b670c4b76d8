#include "gen/models/lowering.h"

#include <algorithm>
#include <map>

namespace tensorhound::models {
namespace {

Tensor tensor_of(const Node& node) {
  Tensor tensor{
      .seed = node.seed, .shape = node.shape, .low = node.range.low, .high = node.range.high};
  tensor.fit_to_dtype();
  return tensor;
}

// Beside what any node costs.
double products_in(const Graph& graph, const Node& node) {
  const double elements = std::max(
      node.shape.elements(), node.inputs.empty() ? 0 : graph[node.inputs.front()].shape.elements());
  const Form form = node.op->form;
  if (form == Form::kConv || form == Form::kDeconv || form == Form::kLinear) {
    const Shape& weight = graph[node.inputs[1]].shape;
    return elements * (30 + (weight.elements() / static_cast<double>(weight[0])));
  }
  if (form == Form::kMatMul)
    return elements * static_cast<double>(30 + numbers_of(graph[node.inputs.front()].shape).back());
  return elements * (form == Form::kOpaque ? 3000 : 30);
}

double set_up_cost_of(const Node& node) {
  // Even in eager mode, the body of a branch or a loop is traced at each call.
  if (node.has_body) return 10'000;
  // Kernels with windows, and those that we do not know, take long to set up.
  return node.op->form >= Form::kConv ? 10 : 1;
}

Statement statement_for(const Graph& graph, const Node& node, const std::vector<ValueId>& ids) {
  const std::string name = node.is("Opaque") ? node.label : std::string(node.op->name);
  std::vector<ValueId> operands(node.inputs.size());
  std::ranges::transform(node.inputs, operands.begin(), [&](Id input) { return ids[input]; });
  return {layer_call(name, operands, node.numbers, node.real), false,
          Layer{.result = tensor_of(node),
                .has_own_range = node.range != Range(),
                .is_pinned = node.is_bound,
                .twin = node.twin ? std::optional(ids[*node.twin]) : std::nullopt,
                .set_up_cost = set_up_cost_of(node),
                .products = products_in(graph, node),
                .spelling = node.source}};
}

}  // namespace

Call layer_call(const std::string& name, const std::vector<ValueId>& operands,
                const Numbers& numbers, double real) {
  Call call(
      std::make_shared<const Signature>(Signature{name, {{"inputs"}, {"numbers"}, {"real"}}}));
  call.arguments = {Value::of_list({}), Value::of_list({}), Value::of_float(real)};
  for (const ValueId id : operands) call.arguments[0].items.push_back(Value::of_reference(id));
  for (const int64_t number : numbers) call.arguments[1].items.push_back(Value::of_int(number));
  return call;
}

Program lower(const Graph& graph) {
  // By seed, so that a parent and its child report their gradients in one order.
  std::map<uint32_t, Id> leaves;
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    if (graph[id].is_leaf()) leaves[graph[id].seed] = id;
  }
  Program program;
  std::vector<ValueId> ids(graph.nodes.size());
  for (const auto& [seed, id] : leaves) {
    const Node& leaf = graph[id];
    ids[id] = program.add_input(
        {tensor_of(leaf), std::string(leaf.op->name), leaf.round == 0 && !leaf.is("Buffer")});
  }
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    if (graph[id].is_leaf()) continue;
    ids[id] = std::ssize(program.statements);
    program.statements.push_back(statement_for(graph, graph[id], ids));
  }
  for (const Id id : graph.outputs) program.outputs.push_back(ids[id]);
  for (const Id id : graph.probes) program.probes.push_back(ids[id]);
  return program;
}

Graph newest_part(Graph graph) {
  if (graph.round == 0 || graph.probes.empty()) return graph;
  std::vector<Id> outputs = graph.operations();
  std::erase_if(outputs, [&](Id id) {
    return graph[id].round != graph.round || !graph[id].twin || graph[id].is_bound;
  });
  if (outputs.empty()) return graph;
  graph.outputs = outputs;
  graph.probes = {graph.probes.back()};
  for (const Id id : graph.operations()) {
    if (graph[id].round == graph.round || graph[id].is_bound) continue;
    const Id input = graph.add_leaf("Input", graph[id].shape, graph[id].range);
    graph[input].round = 0;
    graph.redirect(id, input, graph.nodes.size());
  }
  graph.tidy();
  return graph;
}

}  // namespace tensorhound::models
