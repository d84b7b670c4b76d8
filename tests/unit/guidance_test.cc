#include <gmock/gmock.h>

#include "campaign/calls/schedule.h"
#include "fixtures.h"
#include "gen/call_mix.h"

namespace tensorhound {
namespace {

// Each argument that is right opens one more block. Chance alone seldom gets past the third.
size_t deepest_block(Search search) {
  const RuleSet rules =
      rules_from("api maze(a: int, b: int, c: int, d: int, e: int, f: int)\nrequire a != 0");
  const std::array<int64_t, 6> path = {-3, 5, -4, 7, -2, 6};
  CallMix mix({rules}, {rules.signature}, usual_limits(), 0, 1, search);
  size_t deepest = 0;
  for (int count = 0; count < 60'000; ++count) {
    const Call call = mix.next().call;
    EXPECT_TRUE(rules.accepts(call));
    size_t depth = 0;
    while (depth < path.size() && call.arguments[depth].integer == path[depth]) ++depth;
    if (depth <= deepest) continue;
    deepest = depth;
    mix.reward(call);
  }
  return deepest;
}

TEST(Guidance, GetsThroughAMazeThatChanceDoesNot) {
  EXPECT_EQ(deepest_block(Search::kGuided), 6);
  EXPECT_LE(deepest_block(Search::kUnguided), 4);
}

TEST(Guidance, GivesMoreTurnsToAnApiThatYieldsAndSomeToAll) {
  Schedule schedule(2, 1, Deadline(1000), /*fills_time=*/true);
  std::array<int, 2> turns{};
  for (int count = 0; count < 100; ++count) {
    const size_t api = schedule.next().value().api;
    schedule.mark_ready(api);
    schedule.report_yield(api, api == 1 ? 100 : 0);
    ++turns[api];
  }
  EXPECT_GT(turns[1], 5 * turns[0]);
  EXPECT_GT(turns[0], 3);
}

}  // namespace
}  // namespace tensorhound
