#include "gen/examples.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "ir/call_json.h"
#include "ir/given_elements.h"
#include "ir/tier.h"
#include "learn/stated_rules.h"
#include "oracle/accepted_kinds.h"
#include "spec/rules/rule_file.h"

namespace tensorhound {
namespace {

using testing::ElementsAre;

Tensor tensor_in(const char* text) { return value_from_json(parse_json(text)).tensor; }

// The examples of a rule file with this signature.
std::vector<Call> written(const std::string& signature, const std::vector<std::string>& calls) {
  std::string text = "api mine.op" + signature + "\n";
  for (const std::string& call : calls) text += "  example " + call + "\n";
  return parse_rule_file(text, "a test").front().examples;
}

TEST(GivenElements, LastUntilTheRecipeSaysSomethingElseOfThem) {
  Tensor tensor = tensor_in(
      R"({"tensor": {"shape": [2, 2], "layout": "strided", "low": 1, "high": 1e9, "elements": [1, 2, 0, 3, 1e9], "strides": [3, 1]}})");
  EXPECT_EQ(build_storage(tensor).strides, Shape({3, 1}));
  EXPECT_EQ(rarity_of(tensor), 0);
  EXPECT_EQ(value_from_json(parse_json(value_to_json(Value::of_tensor(tensor)).dump())).tensor,
            tensor);

  tensor.layout = Layout::kContiguous;
  EXPECT_THAT(build_storage(tensor).parts, ElementsAre(1, 2, 3, 1e9));
  tensor.shape = {2, 1};
  EXPECT_THAT(build_storage(tensor).parts, ElementsAre(1, 3));
  ++tensor.seed;
  EXPECT_FALSE(has_given_elements(tensor));
  EXPECT_GT(rarity_of(tensor), 0);
}

TEST(GivenElements, MustFitTheShape) {
  for (const char* text : {R"({"tensor": {"shape": [3], "elements": [1, 2]}})",
                           R"({"tensor": {"shape": [2], "elements": [1, 2], "strides": [9]}})",
                           R"({"tensor": {"shape": [2], "elements": [1, 2], "offset": 9}})"})
    EXPECT_FALSE(value_from_json(parse_json(text)).is_given()) << text;
}

TEST(RisingElements, RunFromEndToEndWithoutTies) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    const std::vector<double> parts =
        build_storage(
            {DType::kInt32, Layout::kContiguous, Fill::kRising, seed, {5}, 0, 4.0 + (seed % 7)})
            .parts;
    EXPECT_EQ(parts.front(), 0);
    EXPECT_EQ(parts.back(), 4 + (seed % 7));
    EXPECT_EQ(std::ranges::adjacent_find(parts, std::greater_equal()), parts.end());
  }
}

TEST(RulesFromExamples, KeepTheKindOfEachArgument) {
  const std::vector<Call> calls = written(
      "(q: tensor, offsets: tensor, scale: float | tensor)",
      {R"((q=tensor(float32, [9, 4]), offsets=tensor(int32, [3], 0, 9, "rising"), scale=0.5))",
       R"((q=tensor(float16, [20, 2, 4]), offsets=tensor(int64, [7], 0, 20, "rising"), scale=2.0))",
       R"((q=tensor(int32, [9, 4]), offsets=tensor(int32, [3], 0, 9, "rising"), scale=0.5))",
       R"((q=tensor(float32, [9, 4]), offsets=tensor(int32, [3], 0, 8, "rising"), scale=0.5))",
       R"((q=tensor(float32, [9, 4]), offsets=tensor(int32, [3], 0, 9), scale=0.5))",
       R"((q=tensor(float32, [9, 4]), offsets=tensor(int32, [3], 0, 9, "rising"), scale=tensor(float32, [1])))"});
  StatedRules stated;
  stated.add(rules_from_examples(std::span(calls).first(1), {}));
  std::vector<int> accepted(calls.size());
  std::ranges::transform(calls, accepted.begin(), [&](const Call& call) {
    return stated.over(call.signature).accepts(call);
  });
  EXPECT_THAT(accepted, ElementsAre(1, 1, 0, 0, 0, 0));
}

TEST(AcceptedKinds, AllowOtherSizesButNoNewBroadcastOrNumber) {
  const std::vector<Call> calls =
      written("(x: tensor, w: tensor, block: int = 8)",
              {"(x=tensor(float32, [3, 4]), w=tensor(float32, [4]))",
               "(x=tensor(float16, [1, 9]), w=tensor(float16, [9]))",
               "(x=tensor(float32, [3, 4]), w=tensor(float32, [1]))",
               "(x=tensor(float32, [4]), w=tensor(float32, [4]))",
               "(x=tensor(float32, [3, 4]), w=tensor(int64, [4]))",
               "(x=tensor(float32, [3, 4]), w=tensor(float32, [4]), block=0)"});
  AcceptedKinds kinds;
  kinds.add(calls.front());
  std::vector<int> alike(calls.size());
  std::ranges::transform(calls, alike.begin(),
                         [&](const Call& call) { return kinds.has_one_like(call); });
  EXPECT_THAT(alike, ElementsAre(1, 1, 0, 0, 0, 0));
}

}  // namespace
}  // namespace tensorhound
