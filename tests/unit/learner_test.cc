#include "learn/learner.h"

#include <gmock/gmock.h>

#include <csignal>

#include "fixtures.h"
#include "gen/generator.h"
#include "spec/rules/evaluator.h"

namespace tensorhound {
namespace {

// The share of calls from one rule set that another accepts.
double agreement(const RuleSet& source, const RuleSet& judge) {
  constexpr int kCalls = 3000;
  Generator generator(source, usual_limits(), 99);
  int accepted = 0;
  for (int count = 0; count < kCalls; ++count) accepted += judge.accepts(generator.valid()) ? 1 : 0;
  return static_cast<double>(accepted) / kCalls;
}

RuleSet learn_from(const RuleSet& truth, Executor& executor) {
  return learn(truth.signature, fake_library(), usual_limits(), executor, 1, {})
      .rules.value_or(RuleSet{truth.signature});
}

class Learner : public testing::TestWithParam<const char*> {};

// Rules that are too strict would look perfect on validity alone.
TEST_P(Learner, FindsRulesThatAreNeitherLooseNorStrict) {
  const RuleSet truth = rules_from(GetParam());
  ScriptedExecutor executor(library_checking(truth));
  const RuleSet learned = learn_from(truth, executor);
  EXPECT_GE(agreement(learned, truth), 0.98) << to_rule_file({learned});
  EXPECT_GE(agreement(truth, learned), 0.97) << to_rule_file({learned});
}

INSTANTIATE_TEST_SUITE_P(
    PlantedRules, Learner,
    testing::Values(
        R"(api pick(table: tensor, dim: int, i: tensor)
       require is_axis(dim, table)
       require dtype(i) in [int32, int64]
       require rank(i) <= 1
       require min(i) >= 0 and max(i) < shape(table, dim))",
        R"(api cell(x: tensor, state: tensor, w: tensor, bias: tensor | none = none)
       require rank(x) == 2
       require rank(state) == 2
       require rank(w) == 2
       require shape(w, 1) == shape(x, 1)
       require shape(w, 0) == 3 * shape(state, 1)
       require rank(bias) == 1
       require shape(bias, 0) == shape(w, 0))",
        R"(api join(parts: list[tensor], mode: "cat" | "add" | "typo" = "cat", rate: float = 0.5)
       require mode in ["cat", "add"]
       require len(parts) >= 1
       require finite(rate) and 0 <= rate and rate <= 1
       require mode == "add" implies (forall i in indices(parts): same(shape(parts[i]), shape(parts[0]))))"));

TEST(LearnerEvidence, ACrashDoesNotMakeAnInputInvalid) {
  const RuleSet truth = rules_from("api f(x: tensor, n: int)\nrequire n >= 0");
  ScriptedExecutor executor([&](const Call& call) {
    return call.arguments[0].tensor.shape.size() == 3 ? death_by(SIGSEGV)
                                                      : library_checking(truth)(call);
  });
  const RuleSet learned = learn_from(truth, executor);
  EXPECT_TRUE(learned.prefers(call_from(truth.signature, "(x=tensor(float32, [2, 2, 2]), n=1)")));
  EXPECT_FALSE(learned.accepts(call_from(truth.signature, "(x=tensor(float32, [2, 2]), n=-1)")));
}

TEST(LearnerEvidence, TakesStringsFromTheComplaintAboutAWrongOne) {
  ScriptedExecutor executor([](const Call& call) {
    const std::string& how = call.arguments[0].text;
    return how == "amin" || how == "prod" ? Outcome()
                                          : rejection("how must be either amin or prod");
  });
  const RuleSet learned = learn_from(rules_from(R"(api f(how: ""))"), executor);
  EXPECT_EQ(to_text(*learned.signature), R"(f(how: "amin" | "prod"))");
}

TEST(LearnerEvidence, ACheckThatEmptyTensorsSkipGetsAnException) {
  const RuleSet truth = rules_from("api f(x: tensor, n: int)\nrequire numel(x) > 0 implies n >= 1");
  ScriptedExecutor executor(library_checking(truth));
  const RuleSet learned = learn_from(truth, executor);
  const Call empty = call_from(truth.signature, "(x=tensor(float32, [0]), n=0)");
  EXPECT_TRUE(learned.accepts(empty)) << to_rule_file({learned});
  EXPECT_FALSE(learned.accepts(call_from(truth.signature, "(x=tensor(float32, [1]), n=0)")));
  EXPECT_TRUE(rules_from(to_rule_file({learned})).accepts(empty));
}

TEST(LearnerEvidence, ChoosesTheBuilderOfValuesThatTheLibraryNeeds) {
  for (const std::string rule :
       {R"(fill(x) == "definite")", R"(fill(x) == "sorted")", "is_sparse(x)"}) {
    const RuleSet truth = rules_from("api f(x: tensor | sparse)\nrequire " + rule);
    ScriptedExecutor executor(library_checking(truth));
    EXPECT_GE(agreement(learn_from(truth, executor), truth), 0.99) << rule;
  }
}

TEST(LearnerEvidence, SaysWhyItFoundNoValidCall) {
  ScriptedExecutor executor([](const Call&) { return rejection("needs a GPU"); });
  const Learned learned =
      learn(signature_from("f(x: tensor)"), fake_library(), usual_limits(), executor, 1, {});
  EXPECT_FALSE(learned.rules.has_value());
  EXPECT_EQ(learned.commonest_error, "RuntimeError: needs a GPU");
}

}  // namespace
}  // namespace tensorhound
