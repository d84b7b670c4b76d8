// Which calls are sent through a converter, and how its findings are told apart.

#include <gmock/gmock.h>

#include "campaign/calls/variety.h"
#include "fixtures.h"
#include "store/needs.h"

namespace tensorhound {
namespace {

Call call_to_convert(const std::string& dtype, const std::string& shape, const std::string& mode) {
  static const SignaturePtr signature =
      signature_from(R"(fake.f(x: tensor, mode: "low" | "high" = "low"))");
  return call_from(signature, "(x=tensor(" + dtype + ", " + shape + "), mode=\"" + mode + "\")");
}

TEST(Variety, ChoosesThePairThatNoCallHasHad) {
  const std::vector calls = {
      call_to_convert("float32", "[3]", "low"), call_to_convert("float32", "[3, 3]", "low"),
      call_to_convert("float32", "[3]", "high"), call_to_convert("float32", "[3, 3]", "high")};
  Variety variety;
  for (size_t index = 0; index < 3; ++index) variety.choose(std::span(calls).subspan(index, 1));
  EXPECT_EQ(variety.choose(calls), 3);
}

TEST(Variety, KeepsOnlyACallWithSomethingNew) {
  Variety variety;
  for (const char* shape : {"[3]", "[5]", "[3, 3]"})
    variety.offer(call_to_convert("float32", shape, "low"));
  EXPECT_EQ(variety.kept().size(), 2);
}

TEST(Variety, AvoidsADTypeThatAlwaysFails) {
  const std::vector calls = {call_to_convert("float16", "[3]", "low"),
                             call_to_convert("float32", "[3]", "low")};
  Variety variety;
  for (int round = 0; round < 5; ++round) {
    variety.note(calls[0], false);
    variety.note(calls[1], true);
  }
  EXPECT_EQ(variety.choose(calls), 1);
}

Needs needs_through_a_converter(const std::string& mode, Sign sign) {
  Finding finding{.kind = "wrong-result",
                  .test = Case{program_of(call_to_convert("float32", "[3]", mode)),
                               Mode().then("through_fake", "fake", "static", "")}};
  finding.diagnosis.sign = sign;
  return needs_of(finding);
}

TEST(WrongConversion, CoversNoFailureWithAnotherSymptomOrWithoutItsOption) {
  const Needs known = needs_through_a_converter("high", Sign::kShape);
  EXPECT_EQ(first_unmet(known, known), "");
  EXPECT_EQ(first_unmet(known, needs_through_a_converter("high", Sign::kDType)), "shape");
  EXPECT_EQ(first_unmet(known, needs_through_a_converter("low", Sign::kShape)), "mode=high");
}

}  // namespace
}  // namespace tensorhound
