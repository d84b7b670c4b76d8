// ModelMeta's three measures of how varied a set of models is, each from 0 to 1.
#pragma once

#include <array>
#include <map>
#include <set>

#include "gen/models/graph.h"

namespace tensorhound::models {

struct Diversity {
  double inputs = 0;      // LIC: the ranks and shapes that each operator has been given
  double parameters = 0;  // LPC: the values of its numbers
  double sequences = 0;   // LSC: the pairs of operators of which one has fed the other

  double mean() const { return (inputs + parameters + sequences) / 3; }
};

class DiversityMap {
 public:
  void add(const Graph& graph);
  void add(const DiversityMap& other);

  Diversity diversity() const;
  // How much of what this operator can add to the first two is still to be had.
  double room_for(const Operator& op) const;
  size_t operator_types() const { return uses_.size(); }

 private:
  struct Use {
    std::set<size_t> ranks;
    std::set<Numbers> shapes;
    std::array<std::set<double>, 4> values;
  };

  // Of the first two measures.
  std::pair<double, double> points_of(const Operator& op) const;

  std::map<const Operator*, Use> uses_;
  std::set<std::pair<const Operator*, const Operator*>> pairs_;
};

}  // namespace tensorhound::models
