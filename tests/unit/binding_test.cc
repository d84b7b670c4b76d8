#include "spec/binding.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "fixtures.h"
#include "gen/mutator.h"
#include "ir/call_json.h"
#include "ir/subscripts.h"
#include "support/error.h"

namespace tensorhound {
namespace {

std::string bound(const std::string& signature, const std::string& arguments,
                  bool converts_to_tensors = false) {
  ApiDescription api{.name = "f",
                     .version = "",
                     .doc = "f(x, generator=None)",
                     .overloads = {},
                     .setup_lines = {},
                     .library = fake_library()};
  api.library.converts_to_tensors = converts_to_tensors;
  const auto call = bind_call(call_from_json(parse_json(R"({"api": "f", )" + arguments + "}")),
                              signature_from(signature), api);
  return call ? arguments_to_text(*call) : "no match";
}

TEST(Binding, MatchesArgumentsAsPythonDoes) {
  const std::string signature = "f(a: int, b: float = 1.0, *, c: bool = false)";
  EXPECT_EQ(bound(signature, R"("args": [1, 2], "kwargs": {"c": true})"), "(a=1, b=2.0, c=true)");
  EXPECT_EQ(bound(signature, R"("kwargs": {"a": true, "generator": {}})"), "(a=1)");
  EXPECT_EQ(bound(signature, R"("args": [1, 2, true])"), "no match");
  EXPECT_EQ(bound(signature, R"("args": [1], "kwargs": {"a": 1})"), "no match");
  EXPECT_EQ(bound(signature, R"("args": [1], "kwargs": {"misspelt": 1})"), "no match");
  EXPECT_EQ(bound(signature, R"("args": [])"), "no match");
}

TEST(Binding, GathersSpreadSizesAndConvertsOnlyWhereTheLibraryWould) {
  EXPECT_EQ(bound("f(size: tuple[int])", R"("args": [2, 3])"), "(size=[2, 3])");
  EXPECT_EQ(bound("f(x: tensor)", R"("args": [[3, 1]])"), "(x=[3, 1])");
  EXPECT_EQ(bound("f(x: tensor)", R"("args": [[3, 1]])", true), "(x=tensor(int32, [2], 1, 3))");
  EXPECT_EQ(bound(R"(f(name: "<anything>"))", R"("args": ["mine"])"), R"((name="<anything>"))");
}

TEST(Binding, UndoesPrintingAsJson) {
  const SignaturePtr signature = signature_from(
      R"(f(n: int, s: "a" | "b" = "a")(x: tensor | sparse, l: list[float | tensor], *, d?: dtype))");
  Drawer drawer(3, usual_limits());
  for (int count = 0; count < 500; ++count) {
    Call call = drawer.call(signature);
    Mutator(drawer).finish(call);
    const auto again =
        bind_call(call_from_json(parse_json(call_to_json(call).dump())), signature, {});
    ASSERT_TRUE(again && again->arguments == call.arguments) << arguments_to_text(call);
  }
}

TEST(Binding, RefusesJsonThatIsNoCall) {
  for (const std::string& text :
       {std::string("[1]"), std::string(R"({"api": "f", "args": 1})"),
        std::string(R"({"api": "f", "format": 2})"), std::string(100'000, '[')}) {
    EXPECT_THROW(call_from_json(parse_json(text)), UserError) << text.substr(0, 40);
  }
}

TEST(Subscripts, AreSpelledToFitTheTensors) {
  const SignaturePtr signature =
      signature_from(R"(f(equation: "<subscripts>", *operands: tuple[tensor]))");
  Drawer drawer(1, usual_limits());
  for (int count = 0; count < 500; ++count) {
    Call call = drawer.call(signature);
    Mutator(drawer).finish(call);
    const std::string text = with_subscripts_spelled(call).value().arguments[0].text;
    ASSERT_TRUE(are_subscripts_of(text, call)) << text << arguments_to_text(call);
  }
  const Call product = call_from(
      signature, R"((equation="", operands=[tensor(int8, [2, 3]), tensor(int8, [3, 4])]))");
  for (const char* text : {"ij,jk->ik", "ij, jk", "...j,jk->...k"})
    EXPECT_TRUE(are_subscripts_of(text, product)) << text;
  for (const char* text : {"ij,ik", "ij->i", "ijk,kl", "ij,jk->z", "ij,jk->ii"})
    EXPECT_FALSE(are_subscripts_of(text, product)) << text;
}

}  // namespace
}  // namespace tensorhound
