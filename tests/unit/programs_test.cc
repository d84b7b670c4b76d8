// The parts of `programs` that need no library.

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "campaign/programs/failure_rates.h"
#include "campaign/programs/pack.h"
#include "campaign/programs/scenario_schedule.h"
#include "exec/outcome_kind.h"
#include "fixtures.h"
#include "ir/case.h"
#include "ir/program_text.h"
#include "oracle/programs/definedness.h"

namespace tensorhound {
namespace {

// x0.copy_(x1), where x1 has this dtype.
Program copying(const std::string& dtype) {
  Program program{.is_for_compilers = true};
  program.outputs = {
      add_statement(program, "fake.Tensor.copy_(self: tensor, source: tensor)", {},
                    "(self=tensor(float32, [4], 0, 1), source=tensor(" + dtype + ", [4], 0, 1))")};
  return program;
}

TracedValue four_floats(int64_t storage, int64_t offset, int64_t stride) {
  return {
      .tensor = Tensor{.shape = {4}}, .storage = storage, .offset = offset, .strides = {stride}};
}

bool is_copy_defined(const TracedValue& place, const TracedValue& source) {
  TracedValue result = place;
  result.written = uint64_t{1} << place.storage;
  return is_defined(copying("float32"), {{place, source}, {result}}, {});
}

TEST(Definedness, AWriteMayReadOtherElementsOrItsOwnButNotOnesThatItChanges) {
  EXPECT_TRUE(is_copy_defined(four_floats(0, 0, 1), four_floats(1, 1, 1)));
  EXPECT_TRUE(is_copy_defined(four_floats(0, 0, 1), four_floats(0, 4, 1)));
  EXPECT_TRUE(is_copy_defined(four_floats(0, 0, 2), four_floats(0, 1, 2)));
  EXPECT_TRUE(is_copy_defined(four_floats(0, 0, 1), four_floats(0, 0, 1)));
  EXPECT_FALSE(is_copy_defined(four_floats(0, 0, 1), four_floats(0, 3, 1)));
  EXPECT_FALSE(is_copy_defined(four_floats(0, 0, 0), four_floats(1, 0, 1)));
}

TEST(Definedness, RepeatedIndicesMatterOnlyWhereAContractSaysSo) {
  Program program{.is_for_compilers = true};
  program.outputs = {add_statement(program,
                                   "fake.put(input: tensor, index: tensor, source: tensor)", {},
                                   "(input=tensor(float32, [2], 0, 0), index=tensor(int64, [2], 0, "
                                   "1), source=tensor(float32, [2], 5, 7))")};
  const auto holding = [](std::vector<double> elements, DType dtype = DType::kFloat32) {
    return TracedValue{
        .tensor = Tensor{.dtype = dtype, .shape = {2}},
        .elements = std::make_shared<const std::vector<double>>(std::move(elements))};
  };
  const auto is_open = [&](std::vector<double> indices, const char* contracts) {
    return may_scatter_in_any_order(
        program,
        {{holding({0, 0}), holding(std::move(indices), DType::kInt64), holding({5, 7})},
         {holding({0, 7})}},
        parse_rules_and_contracts(contracts, "test").contracts);
  };
  EXPECT_TRUE(is_open({1, 1}, "contract fake.put\noverwrites from source"));
  EXPECT_FALSE(is_open({0, 1}, "contract fake.put\noverwrites from source"));
  EXPECT_FALSE(is_open({1, 1}, "contract fake.other\noverwrites from source"));
}

TEST(Pack, EachProgramGetsItsOwnOutputsInputsAndSharers) {
  const std::vector programs = {copying("float32"), copying("int64")};
  const Program pack = packed(programs);
  validate(pack);
  EXPECT_THAT(python_functions(pack, {}, fake_library()),
              testing::HasSubstr("v1 = x0.copy_(x1)\n    v2 = x2.copy_(x3)\n    return [v1, v2]"));

  Outcome outcome;
  for (const char* name : {"v1", "v2", "x0", "x1", "x2", "x3", "of v1", "of v2"})
    outcome.results.emplace_back().text = name;
  const std::vector<Outcome> outcomes = unpacked(outcome, programs, 3);
  std::vector<std::string> second;
  for (const Result& result : outcomes.at(1).results) second.push_back(result.text);
  EXPECT_THAT(second, testing::ElementsAre("v2", "x2", "x3", "of v2"));
  outcome.results.pop_back();
  EXPECT_THAT(unpacked(outcome, programs, 3), testing::IsEmpty());
}

TEST(CompiledCase, IsPrintedAlikeAfterItHasBeenStored) {
  Case test{.program = copying("float32"), .cause = "pass inline"};
  test.program.statements[0].is_outside = true;
  test.program.outputs = {add_statement(test.program, "fake.split(input: tensor)", {0},
                                        "(input=tensor(bool, [], 0, 0))")};
  test.program.statements[1].item = 1;
  const Case stored = case_from_text(case_to_text(test));
  const std::string text = python_functions(stored.program, {}, fake_library());
  EXPECT_EQ(text, python_functions(test.program, {}, fake_library()));
  EXPECT_THAT(text, testing::HasSubstr("def compiled_part(v1):\n    v2 = fake.split(v1)[1]"));
  EXPECT_EQ(stored.cause, "pass inline");
}

TEST(FailureRates, BlameTheTraitThatFailsAndNotItsWholeApi) {
  FailureRates rates;
  for (int run = 0; run < 30; ++run) rates.note_run(copying("float32"));
  for (const char* dtype : {"int64", "int8", "bool"}) {
    rates.note_run(copying(dtype));
    rates.note_failure(copying(dtype));
  }
  EXPECT_GT(rates.of(copying("float16")), 0.7);
  EXPECT_LT(rates.of(copying("float32")), 0.1);
}

TEST(ScenarioSchedule, AKindThatIsSlowGetsNoMoreThanItsShareOfTheTime) {
  const Compiler compiler{.name = "fake"};
  ScenarioSchedule schedule(compiler, {"fake"}, true);
  Random random(1);
  std::map<bool, double> spent;
  for (int pack = 0; pack < 500; ++pack) {
    const bool has_gradients = schedule.next(random).has_gradients;
    spent[has_gradients] += has_gradients ? 10 : 1;
    schedule.charge(has_gradients ? 10 : 1);
  }
  EXPECT_NEAR(spent[true] / spent[false], 0.5, 0.1);
}

TEST(ScenarioSchedule, AnOptionIsOnlyDrawnWhereItActs) {
  const Compiler compiler{
      .name = "fake", .options = {"any"}, .cpu_options = {"cpu"}, .inference_options = {"frozen"}};
  const auto drawn = [&](const std::string& device, bool has_gradients) {
    ScenarioSchedule schedule(compiler, {"fake", device}, true);
    Random random(1);
    std::set<std::string> options;
    for (int pack = 0; pack < 2000; ++pack) {
      const Scenario scenario = schedule.next(random);
      if (scenario.has_gradients == has_gradients) options.insert(scenario.option);
      schedule.charge(1);
    }
    return options;
  };
  EXPECT_THAT(drawn("", false), testing::ElementsAre("", "any", "cpu", "frozen"));
  EXPECT_THAT(drawn("", true), testing::ElementsAre("", "any", "cpu"));
  EXPECT_THAT(drawn("cuda", false), testing::ElementsAre("", "any", "frozen"));
}

TEST(Refusal, GoesByAnErrorsOriginAndNotByItsWords) {
  EXPECT_FALSE(admits_a_gap(rejection("unsupported operand; not implemented")));
  Outcome stated = rejection("tanh");
  stated.origin = ErrorOrigin::kStatedGap;
  EXPECT_TRUE(admits_a_gap(stated));
}

}  // namespace
}  // namespace tensorhound
