#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "classify/pairwise.h"
#include "classify/sieve.h"
#include "fixtures.h"
#include "support/error.h"

namespace tensorhound {
namespace {

const RuleSet& product_rules() {
  static const RuleSet rules = rules_from(R"(api f(a: tensor, b: tensor, dim: int)
require rank(a) >= 2 and rank(b) >= 2
require shape(a, -1) == shape(b, -2)
require is_axis(dim, a))");
  return rules;
}

Trained train(const TrainingOptions& options) {
  ScriptedExecutor library(library_checking(product_rules()));
  return train_classifiers(
      {{product_rules().signature}, {}, fake_library(), usual_limits(), library, 1, {}}, options);
}

TEST(Classifier, LearnsRelationsBetterThanFromPlainShapesAndSurvivesStorage) {
  const Trained trained = train({.is_pairwise = true});
  EXPECT_GT(trained.fresh.precision(), 0.98);
  EXPECT_GT(trained.fresh.recall(), 0.98);
  EXPECT_GT(train({.has_relations = false}).fresh.mistakes(), trained.fresh.mistakes());

  const std::string text = classifiers_to_text(trained.classifiers, "fake 1");
  const Classifier read = read_classifiers(text, "f").at(0);
  Drawer drawer(2, usual_limits());
  for (int trial = 0; trial < 100; ++trial) {
    const Call call = drawer.call(product_rules().signature);
    EXPECT_EQ(read.probability(call), trained.classifiers[0].probability(call));
  }
  EXPECT_THROW(read_classifiers(text.substr(0, text.size() / 2), "f"), UserError);
  EXPECT_THROW(read_classifiers(R"({"format": 2, "overloads": []})", "f"), UserError);
}

TEST(Model, OfEachKindFitsAnExclusiveOr) {
  Table table{2};
  for (int row = 0; row < 400; ++row) {
    const int left = row % 3 == 0 ? 1 : 0;
    const int right = row % 5 < 2 ? 1 : 0;
    table.values.insert(table.values.end(), {static_cast<float>(left), static_cast<float>(right)});
    table.labels.push_back(static_cast<float>(left ^ right));
  }
  for (const ModelKind kind : {ModelKind::kBoosted, ModelKind::kForest, ModelKind::kNetwork}) {
    const Model model = model_from_json(model_to_json(fit_model(kind, table, 1)), 2);
    EXPECT_EQ(model.kind, kind);
    for (size_t row = 0; row < 15; ++row)
      EXPECT_NEAR(model.probability(table.row(row)), table.labels[row], 0.49);
  }
}

TEST(PairwiseCalls, CoverAllPairsInFewerCallsThanChanceDoes) {
  const SignaturePtr signature = signature_from("f(a: dtype, b: dtype, c: bool)");
  const auto calls_to_cover = [](const std::function<Call()>& make) {
    std::set<std::pair<DType, DType>> pairs;
    size_t calls = 0;
    for (; pairs.size() < 9; ++calls) {
      const Call call = make();
      pairs.emplace(call.arguments[0].dtype, call.arguments[1].dtype);
    }
    return calls;
  };
  size_t by_array = 0;
  size_t by_chance = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Drawer drawer(seed, {{DType::kInt32, DType::kInt64, DType::kFloat64}});
    PairwiseCalls pairwise(signature, drawer);
    by_array += calls_to_cover([&] { return pairwise.next(); });
    by_chance += calls_to_cover([&] { return drawer.call(signature); });
  }
  EXPECT_LT(2 * by_array, by_chance);
}

TEST(Sieve, DropsCallsOnlyWhereThatPays) {
  const auto share_dropped = [](int doubted_of_ten, bool are_doubts_right) {
    Sieve sieve;
    int dropped = 0;
    for (int call = 0; call < 10'000; ++call) {
      const bool is_doubted = call % 10 < doubted_of_ten;
      const auto opinion = is_doubted ? Sieve::Opinion::kInvalid : Sieve::Opinion::kValid;
      if (sieve.drops(opinion)) {
        ++dropped;
      } else {
        sieve.learn(opinion, !is_doubted || !are_doubts_right);
      }
    }
    return dropped / 10'000.0;
  };
  EXPECT_THAT(share_dropped(7, true), testing::AllOf(testing::Gt(0.55), testing::Lt(0.65)));
  EXPECT_EQ(share_dropped(7, false), 0);
  EXPECT_EQ(share_dropped(1, true), 0);
}

}  // namespace
}  // namespace tensorhound
