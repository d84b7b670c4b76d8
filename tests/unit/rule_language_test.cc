#include <gmock/gmock.h>

#include <cmath>

#include "fixtures.h"
#include "ir/call_json.h"
#include "spec/rules/compiler.h"
#include "spec/rules/evaluator.h"
#include "spec/rules/parser.h"
#include "support/error.h"

namespace tensorhound {
namespace {

using testing::HasSubstr;

std::string truth_of(const std::string& rule) {
  const SignaturePtr signature = signature_from(
      R"(f(a: tensor, scalar: tensor, empty: tensor, parts: list[tensor], bias: tensor | none, dim: int, rate: float,
           size: int | tuple[int], stride: int | tuple[int] = 2, mode: "same" | "valid" = "same"))");
  const Call call =
      call_from(signature, R"((a=tensor(bfloat16, [2, 3, 4], -1, 5), scalar=tensor(int64, [], 3, 9),
      empty=tensor(bool, [0, 2]), parts=[tensor(float32, [2, 1]), tensor(float32, [2, 5])], bias=none, dim=-1,
      rate=nan, size=[6, -1]))");
  const double value = evaluate(compile(parse_expression(rule), *signature), call);
  if (std::isnan(value)) return "no value";
  return value != 0 ? "true" : "false";
}

TEST(RuleLanguage, HasLongListsComplexScalarsAndScales) {
  const SignaturePtr signature = signature_from("f(l: list[int], c: complex_number, q: tensor)");
  const std::string text =
      "(l=[0, 1, 2, 3, 4, 5, 6, 7, 8, 9], c=complex(0.5, -1), "
      "q=tensor(quint8, [2], 1, 3, scale=0.1, zero_point=7))";
  const Call call = call_from(signature, text);
  EXPECT_EQ(arguments_to_text(call), text);
  for (const Value& argument : call.arguments)
    EXPECT_EQ(value_from_json(value_to_json(argument)), argument);
  const Expression rule =
      parse_expression("is_complex_number(c) and (forall i in indices(l): l[i] == i)");
  EXPECT_EQ(evaluate(compile(rule, *signature), call), 1);
}

TEST(RuleLanguage, HoldsWhereTheManualSaysSo) {
  for (const char* rule : {
           "rank(a) == 3 and shape(a, dim) == 4 and numel(a) == 24",
           "rank(scalar) == 0 and numel(scalar) == 1 and max(scalar) == 3",
           "dtype(a) == bfloat16 and is_floating(dtype(a)) and min(a) == -1 and max(a) == 5",
           "is_none(bias) and given(bias) and not given(stride) and stride == 2",
           "mode == \"same\" and mode not in [\"valid\"]",
           "sum([shape(parts[i], 1) for i in indices(parts)]) == 6",
           "forall i in indices(parts): same_except(parts[i], parts[0], dim)",
           "broadcastable(shape(parts[0]), shape(parts[1]))",
           "not expandable(shape(parts[1]), shape(parts[0]))",
           "numel(a) % product(size) == 0 and count(size, -1) == 1",
           "per_axis(stride, -2) == 2 and len(stride) == 1",
           "forall i in 1..2: shape(a, i) > 2",
           "exists s in shape(a): s == 3",
           "(if dim < 0 then dim + rank(a) else dim) == 2",
           "if dim > 0 then false",
           "-7 // 2 == -4 and -7 % 2 == 1 and 7 / 2 == 3.5 and 1 + 2 * 3 == 7",
           "true or true and false",
           "not finite(rate) and finite(a)",
           "rank(bias) == 1 or dim == -1",
       }) {
    EXPECT_EQ(truth_of(rule), "true") << rule;
  }
}

TEST(RuleLanguage, SaysNothingAboutWhatIsNotThere) {
  for (const char* rule : {"rank(bias) == 1", "shape(a, 3) == 1", "max(empty) < 1", "rate > 0",
                           "size[2] > 0", "1 % 0 == 0", "not rank(bias) == 1"}) {
    EXPECT_EQ(truth_of(rule), "no value") << rule;
  }
  EXPECT_EQ(truth_of("rank(bias) == 1 and dim == 0"), "false");
  EXPECT_EQ(truth_of("forall i in 0..2: shape(a, i) > 2"), "false");
}

std::string complaint_about(const std::string& text) {
  try {
    parse_rule_file(text, "my.rules");
  } catch (const UserError& error) {
    return error.what();
  }
  return "no complaint";
}

TEST(RuleFile, PointsAtTheMistake) {
  EXPECT_EQ(complaint_about("api f(input: tensor)\n\n  require rank(inptu) > 1"),
            "my.rules:3:16: f has no parameter 'inptu'. Did you mean input?\n"
            "    require rank(inptu) > 1\n"
            "                 ^");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"require rank(x) >", "2:18: expected a value, found the end of the line"},
      {"require rank(x = 1)", "2:16: write '==' to compare"},
      {"require rank(x > 1", "2:13: this '(' is never closed"},
      {"require 0 < n < 3", "2:15: '<' does not chain"},
      {"require rnak(x) > 1", "2:9: there is no function 'rnak'. Did you mean rank?"},
      {"require numel(n) > 1", "2:15: 'n' is a number, but a tensor is needed here"},
      {"require rank(x)", "2:9: 'rank(x)' is a number, but true or false is needed"},
      {"require dtype(x) == 3", "2:21: cannot compare a dtype with a number"},
      {"require is_axis(n)", "2:9: is_axis takes 2 arguments, not 1"},
      {"require layout(x) == \"strid\"", "2:22: a layout is one of"},
      {"require n > 0 && n < 3", "2:15: unexpected character '&'; write 'and'"},
      {"requires n > 0", "2:1: expected 'api', 'require', 'prefer', 'example' or 'contract'"},
      {"example (n=1)", "2:9: this call lacks the argument 'x'"},
      {"format 2", "Upgrade it"},
      {"api g", "expected the parameters, as `tensorhound rules g` prints them"},
      {"api g(x: tensr)", "2:10: expected a type"},
      {"require " + std::string(5000, '(') + "n" + std::string(5000, ')'), "nests over 100 deep"},
      {"require abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(n)))))))))) > 0", "this rule is too large"},
  };
  for (const auto& [line, complaint] : cases) {
    EXPECT_THAT(complaint_about("api f(x: tensor, n: int)\n" + line), HasSubstr(complaint));
  }
  EXPECT_THAT(complaint_about("require true"), HasSubstr("1:1: 'require' needs an 'api' line"));
}

TEST(RuleFile, KeepsEveryWayOfPassing) {
  for (const char* text :
       {"f(a: int, /, b: float = 0.5, *rest: tuple[tensor], c?: dtype)",
        "f(a: int = 1, *, b: tensor | none = none)",
        "nn.Layer(width: int, act: \"relu\" | \"gelu\" = \"relu\")(input: tensor)",
        "nn.Plain()(input: tensor)"}) {
    EXPECT_EQ(to_text(*signature_from(text)), text);
  }
}

}  // namespace
}  // namespace tensorhound
