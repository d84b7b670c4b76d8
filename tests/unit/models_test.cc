#include <gmock/gmock.h>

#include "gen/models/lowering.h"
#include "gen/models/mutator.h"
#include "gen/models/qr_dqn.h"
#include "gen/models/seeds.h"
#include "triage/shrinker.h"

namespace tensorhound::models {
namespace {

size_t count_of(const Graph& graph, std::string_view name) {
  return std::ranges::count_if(graph.operations(), [&](Id id) { return graph[id].is(name); });
}

TEST(Seeds, HaveThePublishedDepthsAtEverySize) {
  ASSERT_EQ(seed_names().size(), 17);
  for (const std::string& name : seed_names()) {
    for (int64_t size = 1; size <= kFullSize; ++size)
      EXPECT_NO_THROW(validate(build_seed(name, size))) << name << size;
  }
  EXPECT_EQ(count_of(build_seed("vgg16", 1), "Conv2d"), 13);
  EXPECT_EQ(count_of(build_seed("resnet50", 1), "Conv2d"), 53);
  EXPECT_EQ(count_of(build_seed("mobilenetv2", 1), "Conv2d"), 52);
  EXPECT_EQ(count_of(build_seed("yolov3", 1), "Conv2d"), 75);
}

TEST(Graph, RefusesShapesThatDoNotFit) {
  Graph graph;
  const Id x = graph.add_leaf("Input", {2, 3});
  EXPECT_THROW(graph.add("MatMul", {x, x}), std::logic_error);
  EXPECT_THROW(graph.add("Reshape", {x}, {4}), std::logic_error);
  EXPECT_THROW(graph.add("MaxPool2d", {x}, {1, 1, 0}), std::logic_error);
  graph.outputs = {graph.add("Concat", {x, x}, {1})};
  EXPECT_EQ(graph.nodes.back().shape, Shape({2, 6}));
  graph.nodes.back().shape[1] = 5;
  EXPECT_THROW(validate(graph), std::logic_error);
}

TEST(ModelMutator, UsesOverAHundredOperatorsAndKeepsTheOriginal) {
  DiversityMap all;
  for (const std::string& name : seed_names()) {
    const Graph seed = build_seed(name, 1);
    ModelMutator mutator(seed, "random", 1 + name.size());
    for (int round = 0; round < 40; ++round) {
      Graph mutant = mutator.next({});
      mutator.keep(mutant);
      ASSERT_NO_THROW(validate(lower(mutant)));
      mutant.probes.clear();
      ASSERT_EQ(with_twins(lower(mutant)).live().size(), seed.operations().size()) << name;
    }
    all.add(mutator.map());
  }
  EXPECT_GE(all.operator_types(), 120);
}

TEST(Reduction, LeavesOnlyTheNodesThatMatter) {
  ModelMutator mutator(build_seed("resnet50", 1), "random", 1);
  for (size_t round = 1; round < kMostRounds; ++round) mutator.keep(mutator.next({}));
  const auto has_relu_after_norm =
      [](std::span<const Program> candidates) -> std::optional<size_t> {
    const Program& model = candidates.front();
    validate(model);
    const auto is = [&](ValueId id, const char* name) {
      return !is_input(id) && model.statements[index_of(id)].call.signature->api == name;
    };
    const bool has_both = std::ranges::any_of(model.live(), [&](size_t index) {
      return is(static_cast<ValueId>(index), "Relu") &&
             is(model.statements[index].call.arguments[0].items[0].integer, "BatchNorm");
    });
    return has_both ? std::optional<size_t>(0) : std::nullopt;
  };
  EXPECT_EQ(shrink(lower(mutator.parent()), has_relu_after_norm, {}).live().size(), 2);
}

// Five states in a row. Stopping pays 0.3 at once, and walking to the end pays 1, which is worth
// 0.9^4 at the start.
TEST(QrDqn, LearnsToForgoASmallRewardForALaterOne) {
  constexpr size_t kStates = 5;
  constexpr size_t kWidth = 2 * kStates;
  const auto choices_at = [](size_t state) {
    QrDqn::Choices rows(2 * kWidth);
    rows[2 * state] = rows[kWidth + (2 * state) + 1] = 1;
    return rows;
  };
  QrDqn learner(kWidth, 0.9F, 1);
  Random random(1);
  for (int step = 0; step < 1500; ++step) {
    const size_t state = random.below(kStates);
    const QrDqn::Choices rows = choices_at(state);
    const size_t action = learner.choose(rows);
    const auto taken = std::span(rows).subspan(action * kWidth, kWidth);
    const bool goes_on = action == 1 && state + 1 < kStates;
    const float reward = action == 0 ? 0.3F : goes_on ? 0.F : 1.F;
    learner.learn(
        {{taken.begin(), taken.end()}, reward, goes_on ? choices_at(state + 1) : QrDqn::Choices()});
  }
  for (size_t state = 0; state < kStates; ++state)
    EXPECT_EQ(learner.best(choices_at(state)), 1) << state;
  const std::vector<float> quantiles = learner.quantiles(choices_at(0));
  EXPECT_NEAR(quantiles[quantiles.size() / 4], 0.3, 0.08);
  EXPECT_NEAR(quantiles[3 * quantiles.size() / 4], 0.656, 0.08);
}

}  // namespace
}  // namespace tensorhound::models
