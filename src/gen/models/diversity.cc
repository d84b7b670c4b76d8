#include "gen/models/diversity.h"

#include <ranges>

namespace tensorhound::models {
namespace {

// Of shapes, and of the values of one parameter.
constexpr size_t kEnough = 5;
constexpr size_t kHighestRank = 5;

bool is_counted(const Operator& op) {
  return op.form != Form::kLeaf && op.form != Form::kZeros && op.form != Form::kOpaque;
}

size_t parameter_count(const Operator& op) {
  switch (op.form) {
    case Form::kUnary:
    case Form::kBinary:
    case Form::kGlobalPool:
    case Form::kBatchNorm:
    case Form::kChannelwise:
    case Form::kLinear:
    case Form::kMatMul:
    case Form::kEmbedding: return 0;
    case Form::kSlice:
    case Form::kConv: return 4;
    case Form::kPool: return 3;
    case Form::kDeconv: return 2;
    default: return 1;
  }
}

// There is one dtype.
double most_input_points(const Operator& op) {
  return static_cast<double>((op.rank == 0 ? kHighestRank : 1) + 1 + kEnough);
}
double most_parameter_points(const Operator& op) {
  return static_cast<double>(kEnough * parameter_count(op));
}

template <typename Item>
void note(std::set<Item>& seen, const Item& item) {
  if (seen.size() < kEnough) seen.insert(item);
}

// An operator that takes one rank gives that rank, so it cannot feed one that takes another.
double feasible_pairs() {
  double count = 0;
  for (const Operator& first : all_operators() | std::views::filter(is_counted)) {
    for (const Operator& second : all_operators() | std::views::filter(is_counted))
      count += first.rank == 0 || second.rank == 0 || first.rank == second.rank ? 1 : 0;
  }
  return count;
}

}  // namespace

void DiversityMap::add(const Graph& graph) {
  for (const Id id : graph.operations()) {
    const Node& node = graph[id];
    if (!is_counted(*node.op)) continue;
    Use& use = uses_[node.op];
    const Shape& shape = graph[node.inputs.front()].shape;
    note(use.ranks, shape.size());
    note(use.shapes, numbers_of(shape));
    for (size_t index = 0; index < parameter_count(*node.op); ++index)
      note(use.values[index],
           node.numbers.empty() ? node.real : static_cast<double>(node.numbers[index]));
    for (const Id input : node.inputs) {
      if (is_counted(*graph[input].op)) pairs_.emplace(graph[input].op, node.op);
    }
  }
}

void DiversityMap::add(const DiversityMap& other) {
  pairs_.insert(other.pairs_.begin(), other.pairs_.end());
  for (const auto& [op, theirs] : other.uses_) {
    Use& use = uses_[op];
    for (const size_t rank : theirs.ranks) note(use.ranks, rank);
    for (const Numbers& shape : theirs.shapes) note(use.shapes, shape);
    for (size_t index = 0; index < use.values.size(); ++index) {
      for (const double value : theirs.values[index]) note(use.values[index], value);
    }
  }
}

std::pair<double, double> DiversityMap::points_of(const Operator& op) const {
  const auto found = uses_.find(&op);
  if (found == uses_.end()) return {0, 0};
  const Use& use = found->second;
  size_t values = 0;
  for (const std::set<double>& seen : use.values) values += seen.size();
  return {use.ranks.size() + 1 + use.shapes.size(), values};
}

double DiversityMap::room_for(const Operator& op) const {
  const auto [inputs, parameters] = points_of(op);
  return 1 - ((inputs + parameters) / (most_input_points(op) + most_parameter_points(op)));
}

Diversity DiversityMap::diversity() const {
  static const double pairs = feasible_pairs();
  Diversity points;
  Diversity most;
  for (const Operator& op : all_operators() | std::views::filter(is_counted)) {
    const auto [inputs, parameters] = points_of(op);
    points.inputs += inputs;
    points.parameters += parameters;
    most.inputs += most_input_points(op);
    most.parameters += most_parameter_points(op);
  }
  return {points.inputs / most.inputs, points.parameters / most.parameters,
          static_cast<double>(pairs_.size()) / pairs};
}

}  // namespace tensorhound::models
