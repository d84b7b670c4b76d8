#include "gen/models/importer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "exec/introspection.h"
#include "exec/real_model.h"
#include "gen/models/lowering.h"
#include "gen/models/translator.h"
#include "ir/program_text.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound::models {
namespace {

using nlohmann::json;

// Of an output's largest element.
constexpr double kShareLostInAnImport = 1e-3;
constexpr double kShareLostInSixteenBits = 0.1;

// The worker's listing as a graph.
struct Translation {
  Imported imported;
  std::set<std::string> foreign;      // the operators that only their own framework has
  std::map<uint32_t, size_t> leaves;  // by its seed, the node of each leaf that the model has
  std::vector<size_t> outputs;        // the nodes
  bool was_narrow = false;
  bool can_run = true;  // a model that raises has no results to check its import against
};

Translation translate(const ModelFile& file, const json& question, Executor& worker) {
  const json reply = sample_runs(worker, question, {}).second;
  if (reply.contains("error") || reply.at("nodes").size() > kMostNodesOfAModel)
    file.refuse("imported",
                reply.value("error", fmt::format("it has over {} nodes", kMostNodesOfAModel)));
  Translation result;
  result.was_narrow = reply.at("was_narrow");
  result.can_run = reply.at("can_run");
  Graph& graph = result.imported.graph;
  std::vector<Id> ids;
  for (const json& node : reply.at("nodes")) {
    ids.push_back(add_node(graph, node, ids));
    if (node.contains("leaf")) result.leaves[graph[ids.back()].seed] = ids.size() - 1;
    if (!graph[ids.back()].is("Opaque") || !node.contains("op")) continue;
    result.foreign.insert(printable(node["op"].get<std::string>(), 80));
    result.imported.needs_module |= node.value("is_custom", false);
  }
  for (const size_t output : reply.at("outputs")) {
    if (graph[ids.at(output)].is_bound || graph[ids[output]].shape.size() == 0) continue;
    graph.outputs.push_back(ids[output]);
    result.outputs.push_back(output);
  }
  if (graph.outputs.empty() || graph.operations().empty())
    throw UserError(file.name() +
                    " computes no floating-point tensor. Export it with its logits as an output.");
  graph.tidy();
  validate(graph);
  return result;
}

bool are_near(const Result& got, const Result& want, double share) {
  if (got.shape != want.shape || !got.numbers || !want.numbers) return false;
  double largest = 0;
  for (const double number : *want.numbers) largest = std::max(largest, std::abs(number));
  return std::ranges::equal(*got.numbers, *want.numbers, [&](double one, double other) {
    return std::abs(one - other) <= share * largest + 1e-6;
  });
}

// Runs the graph on the model's real weights and inputs.
void check_translation(const Translation& translation, const ModelFile& file,
                       const Manifest& framework, json question, Executor& worker) {
  const ApiDescription api = describe_framework(worker, framework.name);
  const Program program = lower(translation.imported.graph);
  question.update({{"runs_in", framework.name},
                   {"mode", framework.model_modes.front().name},
                   {"setup", fmt::to_string(fmt::join(api.setup_lines, "\n"))},
                   {"definitions", python_functions(program, {}, api.library)},
                   {"outputs", translation.outputs}});
  for (const Input& input : program.inputs) {
    const auto leaf = translation.leaves.find(input.tensor.seed);
    question["leaves"].push_back(leaf != translation.leaves.end()
                                     ? json(leaf->second)
                                     : json(numbers_of(input.tensor.shape)));
  }
  const auto [runs, reply] = sample_runs(worker, question, {});
  std::string problem =
      reply.contains("error") ? "fails with " + printable(reply.value("error", ""), 300) : "";
  for (size_t output = 0;
       output < std::min(runs.tested.results.size(), runs.trusted.results.size()); ++output) {
    const double share = translation.was_narrow ? kShareLostInSixteenBits : kShareLostInAnImport;
    if (!are_near(runs.tested.results[output], runs.trusted.results[output], share))
      problem = fmt::format("gives another output {} than the original", output);
  }
  if (problem.empty()) return;
  throw UserError(fmt::format(
      "{} cannot be imported: on its own weights and inputs, the import {}. Its mutants would test "
      "another model. If it draws random numbers, turn that off; or test it with --as-is.",
      file.name(), problem));
}

}  // namespace

Imported import_model(const ModelFile& file, const Manifest& framework,
                      const WorkerOptions& options) {
  const std::unique_ptr<Executor> worker = make_worker(file.loader(options));
  const auto question_for = [&](const Manifest& into) -> json {
    return {{"import_model",
             {file.framework->name, file.path.string(), file.path.stem().string(), file.factory,
              into.name}}};
  };
  const Manifest* speaker = file.framework;
  Translation translation = translate(file, question_for(*speaker), *worker);
  if (!translation.foreign.empty() && &framework != speaker) {
    if (std::ranges::count(file.framework->exports_to, framework.name) == 0)
      throw ForeignOperators(
          fmt::format("{} cannot be imported into {}, since it has {}. Use --framework {}.",
                      file.path.filename().string(), framework.name,
                      fmt::join(translation.foreign, ", "), speaker->name),
          *speaker);
    speaker = &framework;
    translation = translate(file, question_for(framework), *worker);
  }
  if (translation.can_run)
    check_translation(translation, file, *speaker, question_for(*speaker), *worker);
  return translation.imported;
}

}  // namespace tensorhound::models
