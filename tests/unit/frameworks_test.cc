// Graphs in the real frameworks, in the interpreter that is first on PATH.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "exec/introspection.h"
#include "gen/models/lowering.h"
#include "gen/models/mutator.h"
#include "gen/models/seeds.h"
#include "ir/program_text.h"
#include "ir/python_text.h"
#include "oracle/model_oracles.h"

namespace tensorhound::models {
namespace {

// MindSpore needs an older NumPy than the others, so it may have an interpreter of its own.
std::filesystem::path interpreter_for(const std::string& framework) {
  const char* own = framework == "mindspore" ? std::getenv("TENSORHOUND_TEST_MINDSPORE") : nullptr;
  return find_interpreter(own != nullptr ? own : "");
}

class Installed {
 public:
  explicit Installed(const std::string& name)
      : framework_(framework_named(name)),
        worker_(make_worker({.python = interpreter_for(name),
                             .targets = framework_.packages,
                             .memory_bytes = uint64_t{8} << 30})) {
    if (!is_missing(framework_.packages.front(), *worker_))
      api = describe_framework(*worker_, name);
  }

  Outcome run(const Graph& graph, bool as_original = false) {
    Mode mode = Setting{framework_.model_modes.front()}.training(1);
    mode.reads_twins = as_original;
    return worker_->observe(lower(graph), {&mode, 1}, *api, {.seconds_per_call = 60}).front();
  }

  std::string text_of(const Graph& graph) const {
    return python_functions(lower(graph), std::array{Mode{.reads_twins = true}}, api->library);
  }

  std::optional<ApiDescription> api;

 private:
  const Manifest& framework_;
  std::unique_ptr<Executor> worker_;
};

bool is_finite(const Outcome& outcome) {
  return std::ranges::all_of(outcome.results, [](const Result& result) {
    return std::ranges::all_of(*result.numbers,
                               [](double number) { return std::isfinite(number); });
  });
}

// Only what every framework gives.
Outcome outputs_of(Outcome outcome) {
  outcome.results.resize(kLosses);
  return outcome;
}

class Spellings : public testing::TestWithParam<const char*> {};

TEST_P(Spellings, ComputeWhatPyTorchsDo) {
  Installed torch("torch");
  Installed other(GetParam());
  if (!other.api) GTEST_SKIP() << GetParam() << " is not installed";
  Random random(1);
  for (const Operator& op : all_operators()) {
    for (int trial = 0; trial < 3 && op.family != Family::kNone; ++trial) {
      Graph graph;
      graph.outputs = {add_operator(graph, op, graph.add_leaf("Input", {2, 4, 4, 8}), random)};
      SCOPED_TRACE(other.text_of(graph));
      const Outcome want = torch.run(graph);
      const Outcome got = other.run(graph);
      ASSERT_EQ(want.status, Status::kReturned) << want.message;
      EXPECT_TRUE(is_finite(want));
      EXPECT_EQ(want.results[kOutputs].numbers->size(),
                graph[graph.outputs.front()].shape.elements());
      // MindSpore 2.10 has a bug in the gradient of some slices with a step.
      if (got.message.starts_with("For 'StridedSliceGrad")) continue;
      EXPECT_TRUE(got.status == Status::kReturned &&
                  look_alike({}, outputs_of(got), outputs_of(want)))
          << op.name << got.message;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Frameworks, Spellings, testing::Values("onnx", "mindspore"));

TEST(Mutants, KeepTheOutputsAndGradientsOfTheirSeed) {
  Installed torch("torch");
  for (const char* name : {"textcnn", "unet", "mobilenetv2", "vit"}) {
    const Graph seed = build_seed(name, 1);
    const Outcome want = torch.run(seed);
    ASSERT_THAT(*want.results.at(kFirstGradients).numbers, testing::Contains(testing::Ne(0)));
    ModelMutator mutator(seed, "random", 1);
    for (int round = 0; round < 36; ++round) {
      const Graph mutant = mutator.next({});
      const Outcome got = torch.run(mutant);
      ASSERT_EQ(got.status, Status::kReturned) << got.message;
      EXPECT_TRUE(is_finite(got) && look_alike({}, got, want)) << name << " in round " << round;
      const Graph part = newest_part(mutant);
      EXPECT_TRUE(look_alike({}, torch.run(part), torch.run(part, true))) << torch.text_of(part);
      mutator.keep(mutant);
    }
  }
}

}  // namespace
}  // namespace tensorhound::models
