#include <gmock/gmock.h>

#include "fixtures.h"
#include "ir/case.h"
#include "ir/program_text.h"
#include "ir/python_text.h"
#include "support/error.h"
#include "triage/shrinker.h"

namespace tensorhound {
namespace {

using testing::HasSubstr;

constexpr const char* kOne = "(x=tensor(float32, [4, 6], -3, 3))";

// Doubles x, writes through a view of x, negates the double, and adds x to that.
Program with_a_write() {
  Program program;
  const ValueId twice = add_statement(program, "fake.twice(x: tensor)", {}, kOne);
  const ValueId x = id_of_input(0);
  const ValueId view = add_statement(program, "fake.view(x: tensor, axis: int = 0)", {x},
                                     "(x=tensor(bool, [], 0, 0), axis=1)");
  add_statement(program, "fake.fill_(x: tensor, value: float)", {view},
                "(x=tensor(bool, [], 0, 0), value=7.5)");
  const ValueId negated = add_statement(program, "fake.negate(x: tensor)", {twice}, kOne);
  program.outputs = {add_statement(
      program, "fake.add(a: tensor, x: tensor, more: list[tensor])", {negated, x},
      "(a=tensor(bool, [], 0, 0), x=tensor(bool, [], 0, 0), more=[tensor(int8, [2], 1, 1)])")};
  return program;
}

TEST(Program, PrintsEachStatementThatMayWrite) {
  EXPECT_EQ(python_functions(with_a_write(), {}, fake_library()), R"(def call(x, more_0):
    v1 = fake.twice(x)
    v2 = fake.view(x, axis=1)
    v3 = fake.fill_(v2, 7.5)
    v4 = fake.negate(v1)
    return fake.add(v4, x, [more_0])
)");
  EXPECT_THAT(python_inputs(with_a_write(), fake_library().dialect),
              HasSubstr("    more_0 = fake.full((2,), 1, fake.int8)\n    return [x, more_0]"));
}

TEST(Program, NamesInputsApartFromEachOtherAndFromResults) {
  Program program;
  for (int count = 0; count < 2; ++count)
    program.outputs = {
        add_statement(program, "fake.f(v1: tensor)", {}, "(v1=tensor(bool, [], 0, 0))")};
  EXPECT_THAT(python_functions(program, {}, fake_library()), HasSubstr("def call(v1_, v1__):"));
}

TEST(Mode, PrintsItsStepsFromTheInsideOut) {
  const Mode mode =
      Mode{.substitute = "fake.g"}.then("loss", 1).then("on_device", "cu\"da").then("nudged", 0.0);
  EXPECT_EQ(to_python(mode), R"(nudged(on_device(loss(variant, 1), "cu\"da"), 0.0))");
  EXPECT_THAT(python_functions(with_a_write(), {&mode, 1}, fake_library()),
              HasSubstr("return fake.g(v4, x, [more_0])"));
}

TEST(Program, HasAValidatorThatRefusesEachKindOfDamage) {
  EXPECT_NO_THROW(validate(with_a_write()));
  const std::vector<void (*)(Program&)> damages = {
      [](Program& program) { program.outputs.clear(); },
      [](Program& program) { program.outputs = {5}; },
      [](Program& program) { program.inputs.pop_back(); },
      [](Program& program) { program.statements[1].call.arguments[0].integer = 1; },
      [](Program& program) { program.statements[0].call = program.call_at(0); },
      [](Program& program) { program.statements[2].call.arguments[1] = {}; },
      [](Program& program) { program.statements[3].layer.emplace(); },
  };
  for (const auto damage : damages) {
    Program program = with_a_write();
    damage(program);
    EXPECT_THROW(validate(program), std::logic_error);
  }
}

TEST(Case, OfAnyCallComesBackFromItsText) {
  const SignaturePtr signature = signature_from(
      R"(nn.F(w: tensor | none, kind: dtype = float32)(xs: tuple[tensor], /, rate: float = 1.0, *, dims: list[int] | "all" = "all"))");
  Drawer drawer(1, usual_limits());
  for (int round = 0; round < 500; ++round) {
    const Call call = drawer.call(signature);
    const Case test = {program_of(call), Mode{.bare_calls = 3}.then("a", 1, 2.0, "b"),
                       Mode().on(Host::kDevice)};
    const Case read = case_from_text(case_to_text(test));
    ASSERT_EQ(read.program.call_at(0).arguments, call.arguments);
    ASSERT_EQ(to_python_expression(read.program.call_at(0), fake_library().dialect),
              to_python_expression(call, fake_library().dialect));
    ASSERT_TRUE(read.tested == test.tested && read.trusted == test.trusted);
  }
}

TEST(Case, ThatIsDamagedOrNewerIsRefused) {
  std::string text = case_to_text({with_a_write()});
  EXPECT_THROW(case_from_text(text.substr(0, text.size() / 2)), UserError);
  EXPECT_THROW(case_from_text(text.replace(text.find("\"format\":1"), 10, "\"format\":2")),
               UserError);
}

Program shrunk_while(const std::function<bool(const std::string&)>& fails) {
  return shrink(with_a_write(),
                [&](std::span<const Program> candidates) -> std::optional<size_t> {
                  for (size_t index = 0; index < candidates.size(); ++index) {
                    validate(candidates[index]);
                    if (fails(python_functions(candidates[index], {}, fake_library())))
                      return index;
                  }
                  return std::nullopt;
                },
                {});
}

TEST(Shrinker, TakesOutStatementsThenArgumentsThenValues) {
  const Program small = shrunk_while([](const std::string& text) {
    return testing::Value(text, testing::ContainsRegex(R"(view\(x.*fill_\(v.*add\(.*x)"));
  });
  EXPECT_EQ(python_functions(small, {}, fake_library()), R"(def call(x):
    v1 = fake.view(x)
    v2 = fake.fill_(v1, 1.0)
    return fake.add(x, x, [])
)");
  EXPECT_EQ(small.inputs.at(0).tensor.shape.size(), 0);
}

TEST(Shrinker, CanEndAtAnEarlierStatement) {
  const Program small = shrunk_while(
      [](const std::string& text) { return testing::Value(text, HasSubstr("twice")); });
  EXPECT_EQ(python_functions(small, {}, fake_library()),
            "def call(x):\n    return fake.twice(x)\n");
}

}  // namespace
}  // namespace tensorhound
