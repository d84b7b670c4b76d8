#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "fixtures.h"
#include "ir/elements.h"
#include "ir/python_text.h"
#include "spec/signatures.h"

namespace tensorhound {
namespace {

using testing::ElementsAre;

std::string typed(const std::string& hint, Parameter parameter = {.name = "x"},
                  const std::string& doc = "") {
  const ApiDescription api{
      "f", "", doc, {{{{std::move(parameter), {hint}}}, std::nullopt}}, {}, fake_library()};
  const std::vector<Signature> signatures = signatures_of(api);
  return signatures.empty() ? "unsupported" : to_text(signatures.front());
}

TEST(Value, ThatHoldsNaNEqualsItsCopyAndNoNumber) {
  const auto list_with = [](double number) { return Value::of_list({Value::of_float(number)}); };
  EXPECT_EQ(list_with(NAN), list_with(NAN));
  EXPECT_NE(list_with(NAN), list_with(1));
}

TEST(TypeHints, ReadSchemasAnnotationsAndProse) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"Tensor?", "tensor | none"},
      {"int[2]", "int | tuple[int]"},
      {"Tensor[]", "tuple[tensor]"},
      {"Optional[Tuple[Tensor]]", "tuple[tensor] | none"},
      {"typing.Union[int, typing.Tuple[int, int]]", "int | tuple[int]"},
      {"list[int] | torch.Tensor", "tensor | list[int]"},
      {"float | None", "float | none"},
      {"Scalar", "bool | int | float | complex_number"},
      {"int or tuple of ints, optional", "int | tuple[int] | none"},
      {"Literal['up', 'down']", R"("up" | "down")"},
      {"MemoryFormat", "fake.plain | fake.channels_last"},
      {"ScalarType", "dtype"},
  };
  for (const auto& [hint, type] : cases) EXPECT_EQ(typed(hint), "f(x: " + type + ")") << hint;
  EXPECT_EQ(typed("Callable"), "unsupported");
  EXPECT_EQ(typed("Optional[Generator]", {.name = "x", .is_optional = true}), "f()");
}

TEST(TypeHints, TakeStringsFromTheDoc) {
  EXPECT_EQ(typed("str", {.name = "mode"}, "It's one of ``'floor'`` or \"trunc\"."),
            R"(f(mode: "floor" | "trunc"))");
}

TEST(Signatures, MergeOverloadsThatDifferOnlyInTypesOrKeywords) {
  const auto parameter = [](const char* name, const char* hint,
                            Passing passing = Passing::kEither) {
    return ParameterDescription{{.name = name, .passing = passing}, hint};
  };
  ApiDescription api{"f", "", "", {}, {}, fake_library()};
  api.overloads = {{{parameter("a", "Tensor"), parameter("b", "float")}, {}},
                   {{parameter("a", "Tensor"), parameter("b", "Tensor"),
                     parameter("out", "Tensor", Passing::kKeywordOnly)},
                    {}},
                   {{parameter("a", "Tensor")}, {}}};
  std::vector<std::string> texts;
  for (const Signature& signature : signatures_of(api)) texts.push_back(to_text(signature));
  EXPECT_THAT(texts,
              ElementsAre("f(a: tensor, b: float | tensor, *, out?: tensor)", "f(a: tensor)"));
}

TEST(Elements, HoldBothEndsOfTheRangeInEveryLayout) {
  Drawer drawer(1, usual_limits());
  const SignaturePtr signature = signature_from("f(x: tensor)");
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    Tensor tensor = drawer.call(signature).arguments[0].tensor;
    tensor.seed = seed;
    if (!tensor.uses_range()) continue;
    const auto [least, most] = std::ranges::minmax(build_storage(tensor).parts);
    if (traits(tensor.dtype).parts() == 2) continue;
    ASSERT_EQ(least, tensor.low);
    ASSERT_EQ(most, tensor.shape.elements() == 1 ? tensor.low : tensor.high);
  }
}

TEST(Elements, HaveTheStridesOfTheirLayout) {
  const auto strides = [](Layout layout) {
    return build_storage({.layout = layout, .shape = {2, 3, 4, 5}, .low = 0, .high = 1}).strides;
  };
  EXPECT_THAT(std::span(strides(Layout::kChannelsLast).begin(), 4), ElementsAre(60, 1, 15, 3));
  EXPECT_THAT(std::span(strides(Layout::kTransposed).begin(), 4), ElementsAre(60, 20, 1, 4));
  EXPECT_THAT(std::span(strides(Layout::kStrided).begin(), 4), ElementsAre(120, 40, 10, 2));
  EXPECT_THAT(std::span(strides(Layout::kExpanded).begin(), 4), ElementsAre(0, 20, 5, 1));
}

TEST(DTypes, EncodeNarrowFloatsAndExtremeIntegers) {
  const auto bits = [](DType dtype, double number) {
    uint64_t word = 0;
    encode_parts(traits(dtype), {&number, 1}, reinterpret_cast<std::byte*>(&word));
    return word;
  };
  EXPECT_EQ(bits(DType::kFloat16, 1), 0x3c00U);
  EXPECT_EQ(bits(DType::kFloat16, -65504), 0xfbffU);
  EXPECT_EQ(bits(DType::kFloat16, 0x1p-24), 1U);
  EXPECT_EQ(bits(DType::kFloat16, INFINITY), 0x7c00U);
  EXPECT_EQ(bits(DType::kBFloat16, 1.999), 0x4000U);
  EXPECT_EQ(bits(DType::kFloat8E4M3, 448), 0x7eU);
  EXPECT_EQ(bits(DType::kInt64, 0x1p63), 0x7fffffffffffffffU);
  EXPECT_EQ(bits(DType::kInt8, -128), 0x80U);
}

TEST(PythonText, PassesEachArgumentItsOwnWay) {
  const SignaturePtr signature = signature_from(
      R"(nn.Layer(width: int = 1, /, from: float = 0.0, name: "x" = "x")(input: tensor, *rest: tuple[int]))");
  const PythonCall python = to_python(
      call_from(
          signature,
          R"((width=3, from=-inf, name="\"); evil(\"", input=tensor(int8, [2], -128, -128), rest=[1, 2]))"),
      fake_library().dialect);
  EXPECT_THAT(python.assignments, ElementsAre("input = fake.full((2,), -128, fake.int8)"));
  EXPECT_EQ(python.expression,
            R"py(nn.Layer(3, **{"from": float("-inf")}, name="\"); evil(\"")(input, 1, 2))py");
}

}  // namespace
}  // namespace tensorhound
