#include "models/reduction.h"

#include <algorithm>
#include <span>
#include <vector>

namespace tensorhound::models {
namespace {

using Ids = std::vector<Id>;
using Step = std::function<void(Graph&, std::span<const Id>)>;

bool can_be_cut(const Node& node) { return !node.is_bound && !node.is_leaf(); }

void cut(Graph& graph, std::span<const Id> ids) {
  for (const Id id : ids) {
    const Id input = graph.add_leaf("Input", graph[id].shape, graph[id].range);
    graph[input].round = 0;
    graph.redirect(id, input, graph.nodes.size());
  }
}

void undo(Graph& graph, std::span<const Id> ids) {
  for (const Id id : ids) {
    const Id twin = *graph[id].twin;
    graph[twin].is_bound = graph[id].is_bound;
    graph.redirect(id, twin, graph.nodes.size());
  }
}

bool can_be_bypassed(const Graph& graph, const Node& node) {
  return can_be_cut(node) && !node.twin && node.range == Range() && !node.inputs.empty() &&
         !graph[node.inputs.front()].is_bound && graph[node.inputs.front()].shape == node.shape;
}

void bypass(Graph& graph, std::span<const Id> ids) {
  for (const Id id : ids) graph.redirect(id, graph[id].inputs.front(), graph.nodes.size());
}

Ids operations_where(const Graph& graph, const std::function<bool(const Node&)>& is_wanted) {
  Ids ids = graph.operations();
  std::erase_if(ids, [&](Id id) { return !is_wanted(graph[id]); });
  return ids;
}

class Reducer {
 public:
  Reducer(Graph graph, const StillShows& still_shows, const Deadline& deadline)
      : graph_(std::move(graph)), still_shows_(still_shows), deadline_(deadline) {}

  Graph run() {
    adopt(newest_part(graph_));
    for (size_t before = 0; before != size_of(graph_) && !deadline_.passed();) {
      before = size_of(graph_);
      keep_one_result();
      in_chunks([](const Node& node) { return node.twin && !node.is_bound; }, undo);
      end_early();
      in_chunks(can_be_cut, cut);
      in_chunks([this](const Node& node) { return can_be_bypassed(graph_, node); }, bypass);
    }
    return std::move(graph_);
  }

 private:
  static size_t size_of(const Graph& graph) {
    return graph.operations().size() + graph.outputs.size() + graph.probes.size();
  }

  bool adopt(Graph candidate) {
    candidate.tidy();
    if (deadline_.passed() || candidate.operations().empty() ||
        size_of(candidate) >= size_of(graph_))
      return false;
    validate(candidate);
    if (!still_shows_(candidate)) return false;
    graph_ = std::move(candidate);
    return true;
  }

  bool end_at(Ids outputs) {
    Graph candidate = graph_;
    candidate.outputs = std::move(outputs);
    candidate.probes.clear();
    return adopt(std::move(candidate));
  }

  void keep_one_result() {
    end_at(graph_.outputs);
    Ids results = graph_.outputs;
    results.insert(results.end(), graph_.probes.rbegin(), graph_.probes.rend());
    for (const Id id : results) {
      if (end_at({id})) return;
    }
  }

  // The symptom mostly shows from some node on, which bisection finds. Branches spoil that, so
  // once there are few nodes, each is tried.
  void end_early() {
    const auto can_end = [](const Node& node) { return !node.is_bound || node.twin; };
    for (size_t low = 0;;) {
      const Ids ends = operations_where(graph_, can_end);
      if (low + 1 >= ends.size() || deadline_.passed()) return;
      const size_t next = ends.size() <= kFewNodes ? low : low + ((ends.size() - 1 - low) / 2);
      low = end_at({ends[next]}) ? 0 : next + 1;
    }
  }

  // Ever smaller runs of the wanted nodes, the earliest first.
  void in_chunks(const std::function<bool(const Node&)>& is_wanted, const Step& step) {
    for (size_t length = operations_where(graph_, is_wanted).size();
         length > 0 && !deadline_.passed(); length /= 2) {
      for (size_t first = 0; !deadline_.passed();) {
        const Ids ids = operations_where(graph_, is_wanted);
        if (first >= ids.size()) break;
        Graph candidate = graph_;
        step(candidate, std::span(ids).subspan(first, std::min(length, ids.size() - first)));
        if (!adopt(std::move(candidate))) first += length;
      }
    }
  }

  static constexpr size_t kFewNodes = 12;

  Graph graph_;
  const StillShows& still_shows_;
  Deadline deadline_;
};

}  // namespace

Graph newest_part(Graph graph) {
  if (graph.round == 0 || graph.probes.empty()) return graph;
  const Ids outputs = operations_where(graph, [&](const Node& node) {
    return node.round == graph.round && node.twin && !node.is_bound;
  });
  if (outputs.empty()) return graph;
  graph.outputs = outputs;
  graph.probes = {graph.probes.back()};
  cut(graph, operations_where(graph, [&](const Node& node) {
        return node.round < graph.round && can_be_cut(node);
      }));
  graph.tidy();
  return graph;
}

Graph reduce(Graph graph, const StillShows& still_shows, const Deadline& deadline) {
  return Reducer(std::move(graph), still_shows, deadline).run();
}

}  // namespace tensorhound::models
