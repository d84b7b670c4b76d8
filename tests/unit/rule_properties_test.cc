#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "fixtures.h"
#include "gen/edges.h"
#include "spec/rules/compiler.h"
#include "spec/rules/encoding.h"
#include "spec/rules/evaluator.h"
#include "spec/rules/parser.h"
#include "spec/rules/scope.h"

namespace tensorhound {
namespace {

const char* const kEveryType =
    R"(f(a: tensor, b: tensor | none, c: tensor | int, ts: list[tensor], n: int, x: float | none,
         l: int | tuple[int] = [1, 2], flag: bool = false, mode: "sum" | "max" | lib.fast = "sum",
         *, d?: dtype))";

// Well-typed rules from a grammar in which each capital letter is a sort.
class RuleWriter {
 public:
  explicit RuleWriter(uint64_t seed) : random_(seed) {}

  std::string write(char sort, int depth) {
    const auto& [leaves, branches] = grammar().at(sort);
    const std::string pattern =
        random_.pick(depth > 0 && !branches.empty() && random_.chance(0.8) ? branches : leaves);
    std::string text;
    for (const char letter : pattern) {
      if (letter == '{') ++bound_;
      if (letter == '}') --bound_;
      if (letter == '{' || letter == '}') continue;
      if (letter == 'V') {
        text += bound_ > 0 ? "i" : "n";
      } else {
        text += grammar().contains(letter) ? write(letter, bound_ > 1 ? 0 : depth - 1)
                                           : std::string(1, letter);
      }
    }
    return text;
  }

 private:
  using Patterns = std::vector<std::string>;
  static const std::map<char, std::pair<Patterns, Patterns>>& grammar() {
    static const std::map<char, std::pair<Patterns, Patterns>> rules = {
        {'B',
         {{"flag", "true", "given(l)", "given(d)", "is_none(b)", "is_list(l)", "is_tensor(c)",
           "finite(x)", "finite(ts)", "finite(a)", "mode == \"sum\"", "mode != lib.fast",
           "layout(T) == \"strided\"", "fill(T) in [\"sorted\", \"nan\"]", "D == D",
           "is_floating(D)", "D not in [int64, float32]", "(N < N)"},
          {"(B and B)",
           "(B or B)",
           "(B implies B)",
           "(not B)",
           "(N == N)",
           "(N != N)",
           "(N < N)",
           "(N <= N)",
           "(N > N)",
           "(N >= N)",
           "(N in L)",
           "(N in [0, 1, N])",
           "(forall i in L: {B})",
           "(exists i in L: {B})",
           "(if B then B)",
           "(if B then B else B)",
           "(flag == (B))",
           "is_axis(N, T)",
           "distinct(l)",
           "same(shape(T), l)",
           "broadcastable(shape(T), shape(T))",
           "expandable(l, shape(T))"}}},
        {'N',
         {{"0",       "1",      "2",      "3",      "0.5",    "V",           "V",
           "n",       "x",      "c",      "l",      "flag",   "rank(T)",     "numel(T)",
           "len(ts)", "len(l)", "min(T)", "max(T)", "max(c)", "category(D)", "shape(T, -1)"},
          {"(N + N)",     "(N - N)", "(N * N)", "(N / 4)",     "(N // N)",
           "(N % N)",     "(-N)",    "abs(N)",  "min(N, N)",   "max(N, N)",
           "shape(T, N)", "l[N]",    "(L)[N]",  "sum(L)",      "product(l)",
           "min(L)",      "max(L)",  "len(L)",  "count(l, N)", "(if B then N else N)"}}},
        {'L',
         {{"l", "shape(T)", "axes(T)", "indices(ts)", "[]"},
          {"l", "shape(T)", "(N..N)", "[N, N]", "[{N} for i in L]"}}},
        {'T', {{"a", "a", "b", "c", "ts[0]", "ts[-1]", "ts[V]"}, {}}},
        {'D', {{"dtype(T)", "d", "float32"}, {}}}};
    return rules;
  }

  Random random_;
  int bound_ = 0;
};

// Small multiples of 1/8, on which doubles are exact.
Call exact_call(Drawer& drawer, const SignaturePtr& signature) {
  Call call = drawer.call(signature);
  while (drawer.random().chance(0.6)) add_edge(call, drawer);
  const auto tame = [](double number) { return std::round(std::clamp(number, -9.0, 9.0) * 8) / 8; };
  for (Value& argument : call.arguments) {
    if (argument.items.size() > kMaxLength) argument.items.resize(2);  // the solver has none
    for_each_leaf(argument, [&](Value& leaf) {
      leaf.integer = std::clamp<int64_t>(leaf.integer, -9, 9);
      if (std::isfinite(leaf.real)) leaf.real = tame(leaf.real);
      leaf.tensor.low = tame(leaf.tensor.low);
      leaf.tensor.high = tame(leaf.tensor.high);
      for (int64_t& size : leaf.tensor.shape) size = std::min<int64_t>(size, 4);
    });
  }
  return call;
}

uint64_t any_seed() {
  return *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()));
}

// True, false or no value: Z3 must be forced to what the evaluator says, for a rule and its
// negation.
RC_GTEST_PROP(RuleProperties, EncodingAgreesWithEvaluator, ()) {
  const SignaturePtr signature = signature_from(kEveryType);
  Drawer drawer(any_seed(), usual_limits());
  z3::context context;
  const SymbolicCall symbolic(context, signature, 6);
  z3::solver solver(context, z3::solver::simple());
  solver.add(symbolic.is_well_typed());
  const Call call = exact_call(drawer, signature);
  for (const Slot slot : slots_of(call)) solver.add(symbolic.matches(call, slot));
  RC_ASSERT(solver.check() == z3::sat);
  const z3::model model = solver.get_model();

  RuleWriter writer(any_seed());
  for (int count = 0; count < 12; ++count) {
    const std::string text = writer.write('B', 3);
    RC_LOG() << text << " on " << arguments_to_text(call) << "\n";
    for (const std::string& side : {text, "not (" + text + ")"}) {
      const CompiledRule program = compile(parse_expression(side), *signature);
      RC_ASSERT(model.eval(encode_broken(program, symbolic), true).is_true() ==
                is_broken(program, call));
    }
  }
}

RC_GTEST_PROP(RuleProperties, TracingDoesNotChangeTheValue, ()) {
  const SignaturePtr signature = signature_from(kEveryType);
  Drawer drawer(any_seed(), usual_limits());
  const CompiledRule program =
      compile(parse_expression(RuleWriter(any_seed()).write('B', 4)), *signature);
  for (int count = 0; count < 20; ++count) {
    const Call call = exact_call(drawer, signature);
    Trace trace;
    RC_ASSERT(fmt::to_string(std::abs(evaluate(program, call, trace))) ==
              fmt::to_string(std::abs(evaluate(program, call))));
  }
}

RC_GTEST_PROP(RuleProperties, PrintedRulesParseBack, ()) {
  RuleWriter writer(any_seed());
  for (int count = 0; count < 30; ++count) {
    const Expression rule = parse_expression(writer.write('B', 5));
    RC_LOG() << to_text(rule) << "\n";
    RC_ASSERT(parse_expression(to_text(rule)) == rule);
  }
}

RC_GTEST_PROP(RuleProperties, PrintedFilesParseBack, ()) {
  Drawer drawer(any_seed(), usual_limits());
  RuleSet set{signature_from(kEveryType)};
  set.rules.push_back(make_rule(Strength::kPrefer,
                                parse_expression(RuleWriter(any_seed()).write('B', 3)),
                                *set.signature, "a \"quoted\" \\ error\n"));
  Call example = drawer.call(set.signature);
  for (int count = 0; count < 5; ++count) add_edge(example, drawer);
  set.examples.push_back(example);

  const std::string text = to_rule_file({set});
  const RuleSet again = rules_from(text);
  RC_ASSERT(*again.signature == *set.signature);
  RC_ASSERT(again.rules.at(0).expression == set.rules[0].expression);
  RC_ASSERT(again.rules.at(0).prevents == set.rules[0].prevents);
  RC_ASSERT(to_rule_file({again}) == text);
}

}  // namespace
}  // namespace tensorhound
