#include "oracle/layer_judge.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tensorhound {
namespace {

Outcome layer_outcome(std::vector<double> numbers, const std::string& type = "float32") {
  return {.results = {{.type = type, .shape = {std::ssize(numbers)}, .numbers = numbers}}};
}

// "agrees", "differs", or the reason why there is no verdict.
std::string judged_with_canaries(const Outcome& got, const Outcome& want,
                                 const std::vector<Outcome>& shaken = {}) {
  const AsIsMode mode{.name = "compiled", .kind = "compile", .title = ""};
  const SampledRuns runs{got, want, {ModelValue()}};
  std::vector<JudgedValue> judged = judge_layers({&mode}, runs, shaken);
  plant_canaries({&mode}, runs, shaken, judged);
  if (const auto* open = std::get_if<Inconclusive>(&judged.front().verdict)) return open->reason;
  return is_failure(judged.front().verdict) ? "differs" : "agrees";
}

TEST(LayerJudge, AnAgreementCountsIfItsCanaryIsCaught) {
  for (const Outcome& each : {layer_outcome({1, -2}), layer_outcome({0, 0}),
                              layer_outcome({NAN, 3}), layer_outcome({0, 7}, "int64")})
    EXPECT_EQ(judged_with_canaries(each, each), "agrees");
  EXPECT_EQ(judged_with_canaries(layer_outcome({1, 2.1}), layer_outcome({1, 2})), "differs");
}

TEST(LayerJudge, AnAgreementWithinABudgetThatLetsAnythingPassDoesNotCount) {
  const Outcome same = layer_outcome({1, -2});
  EXPECT_EQ(judged_with_canaries(same, same, {layer_outcome({1.3, -2.3})}), kCanarySurvives);
  const Outcome label = layer_outcome({4}, "int64");
  EXPECT_EQ(judged_with_canaries(label, label, {layer_outcome({5}, "int64")}), kCanarySurvives);
}

TEST(LayerJudge, NaNOnBothSidesIsNoAgreementAndOnOneSideIsAFault) {
  const Outcome lost = layer_outcome({NAN, NAN});
  EXPECT_EQ(judged_with_canaries(lost, lost), kOnlyNaN);
  EXPECT_EQ(judged_with_canaries(lost, layer_outcome({1, 2})), "differs");
}

TEST(LayerJudge, HoldsALossyValueWithoutFiguresToRounding) {
  const AsIsMode mode{"compare", std::string(kPairKind), ""};
  const auto outcome = [](double real) {
    return Outcome{
        .results = {{.type = "complex64", .shape = {1}, .numbers = std::vector{real, 0.0}}}};
  };
  const SampledRuns runs{outcome(-1),
                         outcome(1),
                         {{.key = "", .name = "", .where = "", .layer = "", .is_output = true}}};
  const ModelRun run{.mode = &mode, .limits = {.cosine = 0.99}, .is_lossy = true};
  EXPECT_TRUE(is_failure(judge_layers(run, runs, {}).front().verdict));
}

}  // namespace
}  // namespace tensorhound
