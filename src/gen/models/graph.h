// A model as no framework has it, together with the model that it was derived from.
//
// A relation adds a node that must equal another, its twin, and makes the users of the twin read
// the new node. Reading the twins instead gives the original back, so one graph holds both sides of
// every comparison, and can be cut down without breaking them. All values are float32.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gen/models/operators.h"
#include "ir/tensor.h"

namespace tensorhound::models {

using Id = size_t;
using Numbers = std::vector<int64_t>;

struct Range {
  double low = -2;
  double high = 2;
  bool operator==(const Range&) const = default;
};

struct Node {
  const Operator* op = nullptr;
  std::vector<Id> inputs{};
  Numbers numbers{};
  double real = 0;
  Shape shape{};

  Range range{};         // of a leaf; else what a leaf may hold that takes this node's place
  uint32_t seed = 0;     // of a leaf, and unique
  std::string source{};  // of an opaque node: its spelling, and the name of its operator
  std::string label{};

  std::optional<Id> twin{};
  size_t round = 0;       // of the mutation that added it
  bool is_bound = false;  // a relation depends on its exact value, or it is no float32 tensor
  bool has_body = false;  // it is a branch or a loop

  bool is_leaf() const { return op->form == Form::kLeaf; }
  bool is(std::string_view name) const { return op->name == name; }
};

struct Graph {
  std::vector<Node> nodes{};  // each after its inputs and its twin
  std::vector<Id> outputs{};
  std::vector<Id> probes{};  // results of inserted structures, which the outputs never show
  size_t round = 0;
  uint32_t seeds_used = 0;

  Node& operator[](Id id) { return nodes[id]; }
  const Node& operator[](Id id) const { return nodes[id]; }

  // Infers the shape. Throws std::logic_error where the node is malformed.
  Id add(std::string_view name, std::vector<Id> inputs, Numbers numbers = {}, double real = 0);
  Id add_leaf(std::string_view name, const Shape& shape, Range range = {});
  // What reads `old` among the first `count` nodes, or as a result, now reads `replacement`.
  void redirect(Id old, Id replacement, size_t count);
  // Restores the order, and drops what nothing needs.
  void tidy();

  // The nodes that the mutant runs, in order.
  std::vector<Id> live() const;
  // Leaves aside.
  std::vector<Id> operations() const;
};

// Nothing where the inputs or the numbers do not suit the operator.
std::optional<Shape> infer_shape(const Graph& graph, const Node& node);
// Throws std::logic_error at the first thing that is wrong.
void validate(const Graph& graph);

Numbers numbers_of(const Shape& shape);
Shape shape_of(const Numbers& sizes);

}  // namespace tensorhound::models
