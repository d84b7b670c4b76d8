#include <gmock/gmock.h>

#include "localize/ranking.h"

namespace tensorhound {
namespace {

TEST(Formula, GivesThePublishedValues) {
  const Counts counts{3, 1, 2, 6};
  EXPECT_DOUBLE_EQ(suspiciousness(Formula::kOchiai, counts), 3 / std::sqrt(20.0));
  EXPECT_DOUBLE_EQ(suspiciousness(Formula::kOchiai2, counts), 18 / std::sqrt(5.0 * 7 * 4 * 8));
  EXPECT_DOUBLE_EQ(suspiciousness(Formula::kTarantula, counts), 0.75);
  EXPECT_DOUBLE_EQ(suspiciousness(Formula::kJaccard, counts), 0.5);
  // DStar is 3, Hamann 0.5 and Overlap 3, before each is brought into the range from 0 to 1.
  EXPECT_DOUBLE_EQ(suspiciousness(Formula::kDStar, counts), 0.75);
  EXPECT_DOUBLE_EQ(suspiciousness(Formula::kHamann, counts), 0.75);
  EXPECT_DOUBLE_EQ(suspiciousness(Formula::kOverlap, counts), 0.75);
}

TEST(Ranking, ClearsWhatPassingTestsRunAndGivesTiesTheirWorstRank) {
  std::vector<Place> places;
  Suspects suspects{{}, {1, 2, 3}, true};
  for (const uint32_t index : {0, 1, 2}) {
    places.push_back({unit_at("library.py"), index + 1, index + 1, true});
    suspects.functions.push_back({"f" + std::to_string(index), "library.py", {index}});
  }
  Spectra spectra(places);
  spectra.add(Source::kRules, Ending::kPasses, true, std::span(places).first(1));
  const auto ranks = [&](Source source) {
    std::vector<std::pair<std::string, size_t>> found;
    for (const Ranked& function :
         rank_suspects(suspects, spectra, Formula::kOchiai, {source}).functions)
      found.emplace_back(function.name, function.rank);
    return found;
  };
  using testing::Pair;
  EXPECT_THAT(ranks(Source::kRules),
              testing::ElementsAre(Pair("f1", 2), Pair("f2", 2), Pair("f0", 3)));
  EXPECT_THAT(ranks(Source::kHuman), testing::Each(Pair(testing::_, 3)));
}

TEST(Ranking, PutsAnAssertionBelowTheCallInsideIt) {
  std::vector<Place> places;
  Suspects suspects{{}, {1, 1}, true};
  for (const char* file : {"library/testing/compare.py", "library/ops.py"}) {
    suspects.functions.push_back({"f", file, {static_cast<uint32_t>(places.size())}});
    places.push_back({unit_at(file), 1, 1, true});
  }
  Spectra spectra(places);
  spectra.add(Source::kRules, Ending::kPasses, true, std::span(places).last(1));
  EXPECT_EQ(rank_suspects(suspects, spectra, Formula::kOchiai, {Source::kRules}).files[0].name,
            "library/ops.py");
}

}  // namespace
}  // namespace tensorhound
