// Contracts: their text, and the answers that the judge accepts under each kind of clause.

#include "spec/rules/contracts.h"

#include <gmock/gmock.h>

#include "fixtures.h"
#include "oracle/agreement.h"
#include "support/error.h"
#include "triage/examination.h"

namespace tensorhound {
namespace {

Contracts contracts_from(const std::string& text) {
  return parse_rules_and_contracts(text, "test").contracts;
}

TEST(Contracts, ReadBackAsTheyArePrinted) {
  const std::string text = R"(contract lib.f, "lib.*_"
  source "its doc"
  positions 1 along dim - 1 of x repeated if not stable
  positions 1 across 2
  up_to_sign 0 along -2, 2 along -1
  overwrites from source
  undefined if max(y) >= bits(dtype(x))
)";
  EXPECT_EQ(to_text(contracts_from(text).at(0)), text);
}

TEST(Contracts, NameTheMistakeAndItsPlace) {
  for (const auto& [text, complaint] :
       {std::pair("writes", "test:1:1: 'writes' needs a 'contract' line"),
        {"contract f\n  positions along dim", "test:2:13: expected the number of a result"},
        {"contract f\n  up_to_sign 0", "expected 'along'"},
        {"contract f\n  optional 1.5", "a whole number up to 255"},
        {"contract f\n  random if finit(x)", "Did you mean finite?"},
        {"contract f\n  require x > 0", "expected 'source' or one of positions"}}) {
    EXPECT_THAT([&bad = text] { contracts_from(bad); },
                testing::ThrowsMessage<UserError>(testing::HasSubstr(complaint)));
  }
}

TEST(Contracts, HoldWhereTheNameTheParametersAndTheConditionFit) {
  const Contracts all = contracts_from("contract \"lib.*\"\n  writes if inplace\n");
  const auto writes = [&](const std::string& signature, const std::string& arguments) {
    return is_promised(all, call_from(signature_from(signature), arguments), Promise::kWrites);
  };
  EXPECT_TRUE(writes("lib.f(inplace: bool = false)", "(inplace=true)"));
  EXPECT_FALSE(writes("lib.f(inplace: bool = false)", "()"));
  EXPECT_FALSE(writes("lib.f(other: bool)", "(other=true)"));
  EXPECT_FALSE(writes("mine.f(inplace: bool)", "(inplace=true)"));
}

Result reals(std::vector<int64_t> shape, std::vector<double> numbers) {
  return {"float64", std::move(shape), std::move(numbers)};
}

Result integers(std::vector<int64_t> shape, std::vector<double> numbers) {
  return {"int64", std::move(shape), std::move(numbers)};
}

// The trusted side gives `want` however its inputs are nudged.
class AnswerUnderAContract : public testing::Test {
 protected:
  std::string verdict_on(const std::vector<Result>& got) {
    ApiDescription api{"f", "", "", {}, {}, fake_library()};
    api.contracts = contracts_from("contract f\n" + clauses);
    const Check check{.claim = {"test"}, .trusted = Mode().then("trusted"), .judge = Agreement()};
    ScriptedExecutor executor({});
    executor.on_program = [&](const Program&, const Mode& mode) {
      const std::string first = mode.steps.empty() ? "" : mode.steps.front().way;
      return Outcome{.results = first == "trusted"         ? want
                                : first == "inputs_before" ? inputs
                                                           : got};
    };
    ApiTraits known;
    Recording recording;
    const Call call =
        call_from(signature_from("f(x: tensor, index?: tensor, dim: int = -1)"), arguments);
    const Verdict verdict =
        examine(check, check.case_of(program_of(call)), {api, executor, known}, {}, recording);
    const auto* open = std::get_if<Inconclusive>(&verdict);
    return open != nullptr ? open->reason : is_failure(verdict) ? "wrong" : "right";
  }

  std::string clauses;
  std::string arguments = "(x=tensor(float64, [2, 2], 1, 5))";
  std::vector<Result> inputs;
  std::vector<Result> want;
};

TEST_F(AnswerUnderAContract, FixedTiesLeaveNoOtherPosition) {
  inputs = {reals({1, 2}, {5, 5})};
  want = {integers({1}, {0})};
  clauses = "positions 0 along dim\nfixed_ties if dim == 0";
  EXPECT_EQ(verdict_on({integers({1}, {1})}), "right");
  clauses = "positions 0 along dim\nfixed_ties if dim == -1";
  EXPECT_EQ(verdict_on({integers({1}, {1})}), "wrong");
}

TEST_F(AnswerUnderAContract, UnspecifiedValuesMustStillHaveTheirShape) {
  clauses = "unspecified";
  want = {reals({2}, {1, 2})};
  EXPECT_EQ(verdict_on({reals({2}, {3, 4})}), kUndefined);
  EXPECT_EQ(verdict_on({reals({1}, {1})}), "wrong");
}

TEST_F(AnswerUnderAContract, APositionMustPointAtAnEqualElementOfItsOwnRow) {
  clauses = "positions 0 along dim";
  inputs = {reals({2, 3}, {5, 1, 5, 2, 7, 1})};
  want = {integers({2}, {0, 1})};
  EXPECT_EQ(verdict_on({integers({2}, {2, 1})}), "right");
  EXPECT_EQ(verdict_on({integers({2}, {1, 1})}), "wrong");
  EXPECT_EQ(verdict_on({integers({2}, {2, 2})}), "wrong");
  EXPECT_EQ(verdict_on({integers({2}, {-1, 1})}), "wrong");
}

TEST_F(AnswerUnderAContract, NoPositionComesTwiceUnlessTheClauseSaysSo) {
  clauses = "positions 0 along dim";
  inputs = {reals({3}, {4, 4, 9})};
  want = {integers({3}, {0, 1, 2})};
  EXPECT_EQ(verdict_on({integers({3}, {1, 0, 2})}), "right");
  EXPECT_EQ(verdict_on({integers({3}, {0, 0, 2})}), "wrong");
  clauses += " repeated";
  EXPECT_EQ(verdict_on({integers({3}, {0, 0, 2})}), "right");
}

TEST_F(AnswerUnderAContract, AnotherOrderMustBeOnePermutationOfAllItsResults) {
  clauses = "unordered 0, 1 along dim";
  want = {reals({2, 2}, {1, 2, 3, 4}), integers({2, 2}, {10, 20, 30, 40})};
  EXPECT_EQ(verdict_on({reals({2, 2}, {2, 1, 3, 4}), integers({2, 2}, {20, 10, 30, 40})}), "right");
  EXPECT_EQ(verdict_on({reals({2, 2}, {2, 1, 3, 4}), want[1]}), "wrong");
  EXPECT_EQ(verdict_on({reals({2, 2}, {3, 4, 1, 2}), integers({2, 2}, {30, 40, 10, 20})}), "wrong");
  EXPECT_EQ(verdict_on({reals({2, 2}, {2, 2, 3, 4}), want[1]}), "wrong");
}

TEST_F(AnswerUnderAContract, OtherSignsMustMultiplyBack) {
  clauses = "up_to_sign 0 along -2, 1 along -1";
  want = {reals({2, 2}, {0.6, 0.8, 0.8, -0.6}), reals({2, 2}, {5, 1, 0, 2})};
  const Result turned = reals({2, 2}, {-0.6, 0.8, -0.8, -0.6});
  EXPECT_EQ(verdict_on({turned, reals({2, 2}, {-5, -1, 0, 2})}), "right");
  EXPECT_EQ(verdict_on({turned, want[1]}), "wrong");
  EXPECT_EQ(verdict_on({reals({2, 2}, {-0.6, 0.8, 0.8, -0.6}), want[1]}), "wrong");
}

TEST_F(AnswerUnderAContract, ARepeatedIndexMustGetOneOfTheValues) {
  clauses = "overwrites from x";
  arguments = "(x=tensor(float64, [2], 3, 4), index=tensor(int64, [2], 0, 0))";
  inputs = {reals({2}, {3, 4}), integers({2}, {0, 0})};
  want = {reals({2}, {4, 0})};
  EXPECT_EQ(verdict_on({reals({2}, {3, 0})}), "right");
  EXPECT_EQ(verdict_on({reals({2}, {7, 0})}), "wrong");
  EXPECT_EQ(verdict_on({reals({2}, {4, 3})}), "wrong");
  arguments = "(x=tensor(float64, [2], 3, 4), index=tensor(int64, [2], 0, 1))";
  EXPECT_EQ(verdict_on({reals({2}, {3, 0})}), "wrong");
}

TEST_F(AnswerUnderAContract, OnlyAnOptionalResultMayBeLeftOut) {
  want = {reals({1}, {2}), reals({1}, {3})};
  EXPECT_EQ(verdict_on({want[0], reals({0}, {})}), "wrong");
  clauses = "optional 1";
  EXPECT_EQ(verdict_on({want[0], reals({0}, {})}), "right");
  EXPECT_EQ(verdict_on({reals({1}, {9}), reals({0}, {})}), "wrong");
}

TEST_F(AnswerUnderAContract, NothingIsJudgedWhereNothingIsPromised) {
  want = {reals({1}, {2}), integers({}, {0})};
  const std::vector<Result> other = {reals({1}, {9}), want[1]};
  clauses = "undefined if dim < 0";
  EXPECT_EQ(verdict_on(other), kUndefined);
  clauses = "undefined if dim > 0\nstatus 1\nneeds_full_rank";
  inputs = {reals({2, 2}, {1, 2, 2, 5})};
  EXPECT_EQ(verdict_on(other), "wrong");
  EXPECT_EQ(verdict_on({other[0], integers({}, {1})}), kUndefined);
  inputs = {reals({2, 2}, {1, 2, 2, 4})};
  EXPECT_EQ(verdict_on(other), kUndefined);
}

}  // namespace
}  // namespace tensorhound
