// Against the real libraries, in the interpreter that is first on PATH.

#include "exec/worker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "campaign/subject.h"
#include "exec/introspection.h"
#include "fixtures.h"
#include "gen/edges.h"
#include "gen/mutator.h"
#include "ir/python_text.h"
#include "learn/learner.h"
#include "spec/rules/implication.h"
#include "spec/rules/parser.h"
#include "support/text.h"

namespace tensorhound {
namespace {

class Tensors : public testing::TestWithParam<const char*> {};

// The worker gets bytes and a script gets literals. If they differed, findings would not reproduce.
TEST_P(Tensors, AreTheSameInTheWorkerAndInAScript) {
  std::filesystem::current_path(TARGETS_FOLDER);
  const std::string library = GetParam();
  const std::string module = "digest_" + library;
  if (Worker({.python = find_interpreter("")}).ask({{"survey", library}}).contains("error")) {
    GTEST_SKIP() << library << " is not installed";
  }
  Worker worker({.python = find_interpreter(""), .imports = {module}});
  const ApiDescription api = describe(worker, module + ".raise_digest");
  const SignaturePtr signature = signature_from(
      api.name + (api.library.dialect.sparse_coo.empty() ? "(x: tensor)" : "(x: tensor | sparse)"));
  Drawer drawer(1, {api.library.dtypes, 64, api.library.dialect.has_layouts()});
  std::vector<Call> calls;
  std::string script = fmt::format("import sys\nsys.path.append({})\n{}\n", quote(TARGETS_FOLDER),
                                   fmt::join(api.setup_lines, "\n"));
  while (calls.size() < (library == "jax" ? 200 : 1500)) {
    Call call = drawer.call(signature);
    while (drawer.random().chance(0.6)) add_edge(call, drawer);
    Mutator(drawer).finish(call);
    // Libraries have sparse tensors of only some dtypes and ranks.
    const Tensor& tensor = call.arguments[0].tensor;
    const bool exists =
        !tensor.is_sparse() || (tensor.dtype == DType::kFloat32 && tensor.shape.size() > 0);
    if (drawer.is_within_limits(call) && exists) calls.push_back(call);
  }
  const std::vector<Outcome> outcomes = worker.run(calls, {.seconds_per_call = 60});
  ASSERT_EQ(outcomes.size(), calls.size());
  for (size_t index = 0; index < calls.size(); ++index) {
    if (outcomes[index].status == Status::kUnbuildable) {
      ASSERT_EQ(calls[index].largest_tensor(), 0)
          << outcomes[index].message;  // its strides overflow
      continue;
    }
    ASSERT_EQ(outcomes[index].error_type, "LookupError") << outcomes[index].message;
    script += fmt::format("{}\nassert {}.digest(x) == {}, {}\n",
                          to_python(calls[index], api.library.dialect).assignments.at(0), module,
                          quote(outcomes[index].message), quote(arguments_to_text(calls[index])));
  }
  const Outcome run = worker.run_script(script, {});
  EXPECT_EQ(run.status, Status::kReturned) << run.message;
}

TEST(Worker, RunsScriptsInForksThatShareOnlyTheirImports) {
  Worker worker({.python = find_interpreter("")});
  const auto run = [&](const std::string& source, const Deadline& deadline = {}) {
    return worker.run_script_after("import os, sys; sys.host = os.getpid()", source, deadline);
  };
  const std::string probe = "import sys; print(sys.host, hasattr(sys, 'mark')); sys.mark = 1";
  const Outcome first = run(probe);
  EXPECT_TRUE(first.message.ends_with(" False\n")) << first.message;
  EXPECT_EQ(run("import os; os.abort()").code, SIGABRT);
  EXPECT_EQ(run("raise SystemExit(7)").code, 7);
  EXPECT_EQ(run(probe).message, first.message);
  EXPECT_EQ(run("import time; time.sleep(60)", Deadline(0.1)).status, Status::kNotRun);
  EXPECT_TRUE(returned(run(probe)));
}

class KnownRules : public testing::TestWithParam<const char*> {};

TEST_P(KnownRules, AreLearnedExactlyAsZ3Proves) {
  std::filesystem::current_path(TARGETS_FOLDER);
  const RuleSet truth = rules_from(GetParam());
  Worker worker({.python = find_interpreter(""), .imports = {"known_rules"}});
  const Subject subject = make_subject(describe(worker, truth.signature->api), {});
  const RuleSet learned =
      learn(subject.declared.at(0), subject.description.library, subject.limits, worker, 0, {})
          .rules.value();
  ASSERT_EQ(to_text(*learned.signature), to_text(*truth.signature));

  // Of the dtypes that NumPy lacks, no call can tell.
  std::vector<std::string> dtypes;
  dtypes.reserve(subject.limits.dtypes.size());
  for (const DType dtype : subject.limits.dtypes) dtypes.emplace_back(traits(dtype).name);
  for (const auto& [premises, conclusions] : {std::tie(truth, learned), std::tie(learned, truth)}) {
    std::vector<Expression> given = required_by(premises);
    given.push_back(parse_expression(fmt::format("dtype(x) in [{}]", fmt::join(dtypes, ", "))));
    for (const Expression& rule : required_by(conclusions)) {
      EXPECT_TRUE(implies(truth.signature, given, rule, kMaxLength).is_proved)
          << to_text(rule) << "\n"
          << to_rule_file({learned});
    }
  }
  EXPECT_FALSE(implies(truth.signature, {}, truth.rules[0].expression, kMaxLength).is_proved);
}

INSTANTIATE_TEST_SUITE_P(
    OwnModule, KnownRules,
    testing::Values(
        R"(api known_rules.project(x: tensor, weight: tensor, groups: int = 1)
                           require rank(x) >= 2 and rank(weight) == 2 and groups >= 1
                           require shape(x, -1) == shape(weight, 1) and shape(weight, 0) % groups == 0
                           require dtype(x) == dtype(weight))",
        R"(api known_rules.window(x: tensor, axis: int, size: int, mode: "sum" | "mean" = "sum")
                           require rank(x) >= 1 and -rank(x) <= axis and axis < rank(x)
                           require 1 <= size and size <= shape(x, axis)
                           require mode == "mean" implies is_floating(dtype(x)))"));

INSTANTIATE_TEST_SUITE_P(Libraries, Tensors,
                         testing::Values("numpy", "torch", "tensorflow", "jax", "mlx"));

}  // namespace
}  // namespace tensorhound
