#include "campaign/calls/change.h"

#include <gmock/gmock.h>

#include "triage/release_search.h"

namespace tensorhound {
namespace {

std::vector<SourceUnit> small_package() {
  return {{"a.py", "LIMIT", "1"},
          {"a.py", "clip", "2", {"LIMIT"}, "clip", 4, 6},
          {"b.py", "blur", "3", {"clip"}, "blur", 2, 9},
          {"b.py", "Sharpen", "4", {"blur"}, "Sharpen.forward", 12, 14},
          {"b.py", "flip", "5", {}, "flip", 17, 18}};
}

TEST(Change, LeadsFromAConstantThroughItsUsersAndNowhereElse) {
  std::vector<SourceUnit> after = small_package();
  after.front().digest = "other";
  const Change change(small_package(), after, {"a.py"});
  EXPECT_EQ(change.distance_of("pk.b.blur"), 2);
  EXPECT_EQ(change.distance_of("pk.Sharpen.forward"), 3);
  EXPECT_EQ(change.distance_of("pk.b.flip"), std::nullopt);
  ASSERT_EQ(change.functions().size(), 1);
  EXPECT_TRUE(change.functions().front().holds("a.py", 5));
  EXPECT_TRUE(change.leads_to("pk.blur", change.functions().front()));
}

TEST(Change, SeesADeletionAndNoMove) {
  std::vector<SourceUnit> after = small_package();
  after.back().file = "a.py";
  EXPECT_TRUE(Change(small_package(), after, {"a.py", "b.py"}).empty());
  after.erase(after.begin() + 1);
  const Change change(small_package(), after, {"a.py", "b.py"});
  EXPECT_EQ(change.distance_of("pk.blur"), 1);
  EXPECT_THAT(change.removed(), testing::ElementsAre("clip"));
  EXPECT_THAT(change.files(), testing::ElementsAre("a.py"));
}

// A letter for each release: it passes, fails, or cannot run the script.
std::pair<Onset, size_t> onset_in(const std::string& releases) {
  size_t tries = 0;
  const Onset onset = find_onset(releases.size() - 1, [&](size_t index) {
    ++tries;
    return releases[index] == 'f'   ? Replay::Answer::kFails
           : releases[index] == 'p' ? Replay::Answer::kFixed
                                    : Replay::Answer::kCannotTell;
  });
  return {onset, tries};
}

TEST(Onset, IsFoundWhereverItLiesInFewTries) {
  for (size_t first = 1; first < 40; ++first) {
    const auto [onset, tries] = onset_in(std::string(first, 'p') + std::string(40 - first, 'f'));
    EXPECT_EQ(onset.first_failing, first);
    EXPECT_EQ(onset.last_passing, first - 1);
    EXPECT_LE(tries, 10);
  }
}

TEST(Onset, TakesNoReleaseThatCannotTellForOneThatPasses) {
  EXPECT_EQ(onset_in("???????fffff").first.last_passing, std::nullopt);
  EXPECT_EQ(onset_in("???????fffff").first.first_failing, 7);
}

TEST(Onset, StepsOverReleasesThatCannotTellWhereverTheyLie) {
  for (size_t failing = 1; failing < 20; ++failing) {
    for (const std::string older : {"pppp?", "pppp??"}) {
      const Onset onset = onset_in(older + std::string(failing, 'f')).first;
      EXPECT_EQ(onset.last_passing, 3);
      EXPECT_EQ(onset.first_failing, older.size());
    }
  }
}

}  // namespace
}  // namespace tensorhound
