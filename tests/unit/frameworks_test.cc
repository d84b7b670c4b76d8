// Graphs in the real frameworks, in the interpreter that is first on PATH.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "execute/introspection.h"
#include "models/breeder.h"
#include "models/reduction.h"
#include "models/rig.h"
#include "models/seeds.h"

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
      : worker_({.python = interpreter_for(name),
                 .targets = framework_named(name).packages,
                 .memory_bytes = uint64_t{8} << 30}) {
    if (!worker_.ask({{"survey", framework_named(name).packages.front()}}).contains("error"))
      rig.emplace(framework_named(name), describe_framework(worker_, name + " models"), worker_,
                  "cpu");
  }

  Outcome run(const Graph& graph, Version version = Version::kMutant) {
    return rig->run(graph, {rig->plain(), version, 1}, {});
  }

  std::optional<Rig> rig;

 private:
  Worker worker_;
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
  if (!other.rig) GTEST_SKIP() << GetParam() << " is not installed";
  Random random(1);
  for (const Operator& op : all_operators()) {
    for (int trial = 0; trial < 3 && op.family != Family::kNone; ++trial) {
      Graph graph;
      graph.outputs = {add_operator(graph, op, graph.add_leaf("Input", {2, 4, 4, 8}), random)};
      SCOPED_TRACE(to_python(graph, other.rig->framework(), {Version::kMutant}));
      const Outcome want = torch.run(graph);
      const Outcome got = other.run(graph);
      ASSERT_EQ(want.status, Status::kReturned) << want.message;
      EXPECT_TRUE(is_finite(want));
      EXPECT_EQ(want.results[kOutputs].numbers->size(),
                graph[graph.outputs.front()].shape.elements());
      // MindSpore 2.10 has a bug in the gradient of some slices with a step.
      if (got.message.starts_with("For 'StridedSliceGrad")) continue;
      EXPECT_TRUE(got.status == Status::kReturned &&
                  Rig::look_alike(outputs_of(got), outputs_of(want)))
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
    Breeder breeder(seed, "random", 1);
    for (int round = 0; round < 36; ++round) {
      const Graph mutant = breeder.next({});
      const Outcome got = torch.run(mutant);
      ASSERT_EQ(got.status, Status::kReturned) << got.message;
      EXPECT_TRUE(is_finite(got) && Rig::look_alike(got, want)) << name << " in round " << round;
      const Graph part = newest_part(mutant);
      EXPECT_TRUE(Rig::look_alike(torch.run(part), torch.run(part, Version::kOriginal)))
          << to_python(part, torch.rig->framework(), {Version::kMutant, Version::kOriginal});
      breeder.keep(mutant);
    }
  }
}

}  // namespace
}  // namespace tensorhound::models
