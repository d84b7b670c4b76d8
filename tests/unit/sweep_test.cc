// The plan of a sweep, and the batches and packs that carry it out.

#include "gen/sweep/sweep.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "campaign/calls/call_pack.h"
#include "fixtures.h"
#include "gen/sweep/classes.h"
#include "ir/elements.h"
#include "ir/tier.h"
#include "oracle/agreement.h"
#include "store/workspace.h"

namespace tensorhound {
namespace {

using testing::ElementsAre;

constexpr const char* kPickRules = R"(
api fake.pick(index: tensor, x: tensor, dim: int, mode: "low" | "high" = "low", fast: bool = false)
  require dtype(index) == int64
  require rank(x) >= 1
  require dim >= -rank(x) and dim < rank(x)
  require not fast
)";
constexpr std::array kSweptDTypes = {DType::kInt8, DType::kInt64, DType::kFloat16, DType::kFloat32};

class SweepOfPick : public testing::Test {
 protected:
  Sweep fresh(EarlierCells earlier = EarlierCells::kAreDone, const SweptCells& swept = {}) {
    Sweep sweep({rules_, {{kSweptDTypes.begin(), kSweptDTypes.end()}}, kMostSweptElements, 1}, 1,
                earlier, 2);
    sweep.merged_with(swept);
    sweep.add({"only", "only", [](Call&) { return true; }});
    return sweep;
  }

  // The implementation gives a verdict on each call but those of that dtype.
  static std::vector<Call> run(Sweep& sweep, size_t most = 5000, DType refused = DType::kString) {
    std::vector<Call> calls;
    for (; calls.size() < most; sweep.release()) {
      const std::optional<Sweep::Aimed> aimed = sweep.next(0, kMostSweptElements, HUGE_VAL);
      if (!aimed) break;
      calls.push_back(aimed->call);
      if (aimed->call.arguments[1].tensor.dtype == refused) {
        sweep.refuse(0, aimed->cell);
      } else {
        sweep.cover(0, sweep.factors().row_of(aimed->call));
      }
    }
    return calls;
  }

  std::vector<RuleSet> rules_ = {rules_from(kPickRules)};
};

TEST_F(SweepOfPick, MeetsEachDTypeWithEachLengthAndEachOptionInFewValidCalls) {
  Sweep sweep = fresh();
  const std::vector<Call> calls = run(sweep);
  std::set<std::pair<DType, std::optional<size_t>>> lengths;
  std::set<std::pair<DType, std::string>> modes;
  for (const Call& call : calls) {
    EXPECT_TRUE(rules_[0].accepts(call));
    const Tensor& x = call.arguments[1].tensor;
    if (const auto length = length_class_of(call, x)) lengths.emplace(x.dtype, length);
    modes.emplace(x.dtype, call.arguments[3].text);
  }
  EXPECT_EQ(lengths.size(), kSweptDTypes.size() * kLengthClasses.size());
  EXPECT_EQ(modes.size(), kSweptDTypes.size() * 3);  // one is not to give it
  const SweepSummary summary = sweep.summary();
  EXPECT_EQ(summary.covered, summary.cells);
  EXPECT_LT(3 * calls.size(), summary.cells);
  EXPECT_EQ(summary.levels.at("values").size(), 8);
}

TEST_F(SweepOfPick, StartsWithEachDTypeAtALengthWithATailOnOrdinaryValues) {
  Sweep sweep = fresh();
  std::set<DType> dtypes;
  for (const Call& call : run(sweep, kSweptDTypes.size())) {
    EXPECT_EQ(length_class_of(call, call.arguments[1].tensor), kLengthWithATail);
    dtypes.insert(call.arguments[1].tensor.dtype);
  }
  EXPECT_EQ(dtypes.size(), kSweptDTypes.size());
  for (const Call& call : run(sweep, 20)) EXPECT_TRUE(call.arguments[1].tensor.is_finite());
}

TEST_F(SweepOfPick, GoesOnWhereAnEarlierRunStopped) {
  Sweep first = fresh();
  run(first, 20);
  const SweptCells swept = first.merged_with({});
  Sweep second = fresh(EarlierCells::kAreDone, swept);
  EXPECT_EQ(second.summary().covered, first.summary().covered);
  run(second);
  EXPECT_EQ(second.summary().covered, second.summary().cells);

  const SweptCells all = second.merged_with(swept);
  Sweep later_turn = fresh(EarlierCells::kAreDone, all);
  EXPECT_THAT(run(later_turn), testing::IsEmpty());
  Sweep later_run = fresh(EarlierCells::kComeLast, all);
  EXPECT_GT(run(later_run).size(), 20);
}

TEST_F(SweepOfPick, NeitherCountsNorInsistsOnADTypeThatIsRefused) {
  Sweep whole = fresh();
  run(whole);
  Sweep sweep = fresh();
  const std::vector<Call> calls = run(sweep, 5000, DType::kInt8);
  EXPECT_LE(std::ranges::count(calls, DType::kInt8,
                               [](const Call& call) { return call.arguments[1].tensor.dtype; }),
            8);
  EXPECT_THAT(sweep.summary().levels.at("dtype"), ElementsAre("int64", "float16", "float32"));
  EXPECT_LT(sweep.summary().cells, whole.summary().cells);
}

TEST_F(SweepOfPick, SaysWhichOptionsHaveNotVaried) {
  Sweep sweep = fresh();
  run(sweep, 1);
  EXPECT_THAT(sweep.summary().unvaried, ElementsAre("dim", "mode", "fast"));
  run(sweep);
  // The rules let it be left out or be false, which is the same.
  EXPECT_THAT(sweep.summary().unvaried, ElementsAre("fast"));
}

TEST(Elements, HaveTheirOneNaNWhereTheGridSays) {
  for (const auto& [grid, place] :
       {std::pair(Grid::kNanFirst, 0), {Grid::kNanInside, 4}, {Grid::kNanLast, 8}}) {
    const std::vector<double> parts =
        build_storage({.fill = Fill::kSomeNonFinite, .shape = {9}, .low = -1, .grid = grid}).parts;
    for (int at = 0; at < 9; ++at) EXPECT_EQ(std::isnan(parts[at]), at == place);
  }
}

TEST(Elements, ReadBackFromTheirBytes) {
  for (const DType dtype : all_dtypes()) {
    const DTypeTraits& type = traits(dtype);
    if (type.is_float8()) continue;
    std::vector<double> parts = {type.lowest, 0, 1, std::min(type.highest, 0x1p62)};
    if (!type.holds_whole_numbers())
      parts.insert(parts.end(), {-0.375, 0x1p-24, HUGE_VAL, -HUGE_VAL});
    std::vector<std::byte> bytes(parts.size() * type.bytes / type.parts());
    encode_parts(type, parts, bytes.data());
    EXPECT_EQ(decode_parts(type, bytes), parts) << type.name;
  }
}

TEST(Workspace, KeepsTheCellsOfOneReleaseOnly) {
  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / "swept_workspace";
  std::filesystem::remove_all(folder);
  Workspace workspace(folder);
  const auto add = [&](const std::string& release, uint32_t cell) {
    workspace.update_sweep("fake.f", release, [&](SweptCells cells) {
      cells.covered.push_back(cell);
      return std::pair(cells, SweepSummary{9, cells.covered.size()});
    });
  };
  add("1", 7);
  add("1", 0xffffffff);
  EXPECT_THAT(workspace.swept_cells("fake.f", "1").covered, ElementsAre(7, 0xffffffff));
  EXPECT_THAT(workspace.swept_cells("fake.f", "2").covered, testing::IsEmpty());
  add("2", 8);
  EXPECT_EQ(workspace.sweeps().at("fake.f").covered, 1);
  std::filesystem::remove_all(folder);
}

class BatchOfTrials : public testing::Test {
 protected:
  static Program call_on(int number) {
    return program_of(
        call_from(signature_from("fake.f(n: int)"), "(n=" + std::to_string(number) + ")"));
  }
  static Result result_of(int64_t number) {
    return {"int64", {}, std::vector{static_cast<double>(number)}};
  }

  // Each call gives its argument, and the way "odd" gives 0 for 3.
  BatchOfTrials() {
    executor_.on_program = [this](const Program& program, const Mode& mode) {
      ++runs_;
      Outcome outcome;
      for (const Statement& statement : program.statements) {
        const int64_t number = statement.call.arguments[0].integer;
        outcome.results.push_back(
            result_of(number == 3 && mode == Mode().then("odd") ? 0 : number));
      }
      return outcome;
    };
  }

  int runs_ = 0;
  ScriptedExecutor executor_{[](const Call&) { return Outcome(); }};
  ApiDescription api_{"fake.f", "1", "", {}, {}, fake_library()};
  ApiTraits traits_;
  TestContext context_{api_, executor_, traits_};
};

TEST_F(BatchOfTrials, TakesOneRequestAndOneTrustedRunForEachCall) {
  const Agreement exactly{.values = Values::kExact};
  const Checks checks = {{.claim = {"a"}, .tested = Mode().then("even"), .judge = exactly},
                         {.claim = {"b"}, .tested = Mode().then("odd"), .judge = exactly}};
  std::deque<Case> cases;
  std::array<Recording, 4> recordings;
  std::vector<Trial> trials;
  for (int number = 0; number < 4; ++number) {
    for (const Check& check : checks)
      trials.push_back(
          {check, cases.emplace_back(check.case_of(call_on(number))), recordings[number]});
  }
  examine_all(trials, context_, {});
  EXPECT_EQ(executor_.requests, 1);
  EXPECT_EQ(runs_, 4 * 3);
  for (const Trial& trial : trials) EXPECT_EQ(is_failure(trial.verdict), &trial == &trials.back());
}

TEST_F(BatchOfTrials, GivesEachMemberOfAPackItsOwnResults) {
  CallPack pack;
  for (const int number : {2, 3, 4}) pack.add(call_on(number), {.results = {result_of(number)}});
  EXPECT_TRUE(pack.replace(2, call_on(5), {.results = {result_of(5)}}));
  EXPECT_FALSE(pack.replace(0, call_on(6), rejection("no")));
  std::vector<double> numbers;
  for (const Outcome& outcome : pack.run(Mode().then("odd"), context_, {}))
    numbers.push_back(outcome.results.at(0).numbers->at(0));
  EXPECT_THAT(numbers, ElementsAre(2, 0, 5));
  EXPECT_EQ(runs_, 1);

  pack.add(call_on(7), {.results = {result_of(7), result_of(7)}});
  EXPECT_THAT(pack.run({}, context_, {}), testing::IsEmpty());
}

TEST(Types, MayListStrings) {
  const RuleSet rules = rules_from(R"(api fake.f(kinds: list["rows" | "ids"])
  example (kinds=["ids", "rows"]))");
  const RuleSet again = rules_from(to_rule_file({rules}));
  EXPECT_EQ(*again.signature, *rules.signature);
  EXPECT_TRUE(again.accepts(again.examples.at(0)));
  EXPECT_FALSE(rules.signature->parameters[0].type.admits(Value::of_list({Value::of_string("x")})));
  EXPECT_FALSE(rules.signature->parameters[0].type.admits(Value::of_string("ids")));
}

}  // namespace
}  // namespace tensorhound
