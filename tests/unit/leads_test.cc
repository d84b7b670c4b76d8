// What the learner makes of seeds, prose, a language model and another release's rules.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <deque>

#include "fixtures.h"
#include "learn/learner.h"
#include "learn/prose.h"
#include "learn/verification.h"
#include "spec/rules/evaluator.h"

namespace tensorhound {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ScriptedChat : public Chat {
 public:
  explicit ScriptedChat(std::deque<std::string> script) : answers(std::move(script)) {}

  std::optional<std::string> ask(const Question& question, const Deadline& /*deadline*/) override {
    heard.push_back(question.messages.back().content);
    if (answers.empty()) return std::nullopt;
    std::string answer = answers.front();
    answers.pop_front();
    return answer;
  }

  std::deque<std::string> answers;
  std::vector<std::string> heard;
};

Learned learn_with(const RuleSet& truth, const Leads& leads) {
  ScriptedExecutor executor(library_checking(truth));
  return learn(truth.signature, fake_library(), usual_limits(), executor, 1, {}, leads);
}

std::string text_of(const Learned& learned) {
  return learned.rules ? to_rule_file({*learned.rules}) : "no rules";
}

TEST(Prose, ReadsComparisonsFromCodeAndFromEnglish) {
  const SignaturePtr signature = signature_from("f(input: tensor, k: int, groups: int, p: float)");
  EXPECT_THAT(
      comparisons_in("Expected self.size(1) == 2 * k + 1 to be true, but got false.", *signature),
      ElementsAre("shape(input,1) == 2 * k + 1"));
  EXPECT_THAT(comparisons_in(":attr:`k` must be divisible by :attr:`groups`.", *signature),
              ElementsAre("k % groups == 0"));
  EXPECT_THAT(comparisons_in("p has to be between 0 and 0.5, but got 3", *signature),
              ElementsAre("0 <= p", "p <= 0.5"));
  EXPECT_THAT(comparisons_in("k should be at least 12", *signature), ElementsAre("k >= 12"));
  EXPECT_THAT(comparisons_in("k is fine, and 1 < 2 but weights > biases", *signature),
              ElementsAre());
}

TEST(Leads, ARuleThatNoTemplateHasComesFromTheMessage) {
  const RuleSet truth = rules_from(R"(api f(x: tensor, k: int)
      require rank(x) == 1
      require shape(x, 0) == 2 * k + 1 prevents "Expected x.size(0) == 2 * k + 1"
      require k <= 7 prevents "limit 7 exceeded by k")");
  EXPECT_THAT(text_of(learn_with(truth, {})), HasSubstr("require shape(x, 0) == 2 * k + 1\n"));
}

constexpr const char* kNeedleInAHaystack = "api f(x: tensor, key: int)\nrequire key == 731";

TEST(Leads, ASeedOpensWhatSearchCannotAndIsScaledToTheLimits) {
  const RuleSet truth = rules_from(kNeedleInAHaystack);
  EXPECT_FALSE(learn_with(truth, {}).rules);
  const Call seed = call_from(truth.signature, "(x=tensor(float32, [200, 100, 50]), key=731)");
  EXPECT_TRUE(learn_with(truth, {.seeds = {seed}}).rules);
  EXPECT_TRUE(learn_with(truth, {.more_seeds = [&] { return std::vector{seed}; }}).rules);
}

TEST(Leads, ASeedWidensTheDeclaredTypesEvenWithAnEmptyList) {
  const RuleSet truth = rules_from("api f(n: int)");
  EXPECT_THAT(text_of(learn_with(truth, {.seeds = {call_from(truth.signature, "(n=[])")}})),
              HasSubstr("f(n: int | list[int])"));
}

TEST(Leads, AModelHearsWhyItsCallsFailedAndMendsThem) {
  ScriptedChat model({"example (x=1, kye=2)\nexample (x=tensor(int8, [1]), key=555)",
                      "Sure!\n```\n1. example (x=tensor(float32, [2]), key=731)\n```"});
  const Learned learned =
      learn_with(rules_from(kNeedleInAHaystack), {.doc = "Needs a key.", .model = &model});
  EXPECT_TRUE(learned.rules);
  EXPECT_EQ(learned.from_model.valid_calls, 1);
  EXPECT_THAT(model.heard.at(0),
              testing::AllOf(HasSubstr("Needs a key."), HasSubstr("fails: failed check a")));
  EXPECT_THAT(model.heard.at(1),
              testing::AllOf(HasSubstr("no parameter 'kye'"), HasSubstr("key=555) fails")));
}

TEST(Leads, AModelsRulesAreTestedLikeAnyOther) {
  const RuleSet truth = rules_from("api f(a: int, b: int, c: int)\nrequire (a * b + c) % 3 == 1");
  ScriptedChat model({"require a > 100\nrequire a &&\nimport os", "require (a * b + c) % 3 == 1"});
  const Learned learned = learn_with(truth, {.model = &model});
  EXPECT_THAT(model.heard.at(1), testing::AllOf(HasSubstr("a > 100 is too strict: (a="),
                                                HasSubstr("a && is no rule")));
  EXPECT_THAT(text_of(learned), testing::AllOf(HasSubstr("require (a * b + c) % 3 == 1"),
                                               testing::Not(HasSubstr("a > 100"))));
  EXPECT_EQ(learned.from_model.proposed_rules, 2);
  EXPECT_EQ(learned.from_model.kept_rules, 1);
}

TEST(Leads, AModelIsNotAskedWhereTheRulesAreExact) {
  ScriptedChat model({});
  learn_with(rules_from("api f(x: tensor)\nrequire rank(x) == 2"), {.model = &model});
  EXPECT_THAT(model.heard, ElementsAre());
}

TEST(Verification, NoticesAReleaseThatIsStricterOrMoreLenient) {
  const auto holds_of = [](const std::string& rule, std::string* prevents = nullptr) {
    RuleSet shipped = rules_from("api f(x: tensor)\nrequire rank(x) >= 2");
    const RuleSet installed = rules_from("api f(x: tensor)\nrequire " + rule);
    ScriptedExecutor executor(library_checking(installed));
    const bool holds = still_hold(shipped, fake_library(), usual_limits(), executor, {});
    if (prevents != nullptr) *prevents = shipped.rules[0].prevents;
    return holds;
  };
  std::string prevents;
  EXPECT_TRUE(holds_of("rank(x) > 1", &prevents));
  EXPECT_EQ(prevents, "failed check a");
  EXPECT_FALSE(holds_of("rank(x) == 2"));
  EXPECT_FALSE(holds_of("rank(x) >= 1"));
}

}  // namespace
}  // namespace tensorhound
