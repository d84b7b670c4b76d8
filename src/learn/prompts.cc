#include "learn/prompts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kRuleInstructions =
    R"(You state the input rules of an API of a tensor library. Answer only with lines of the form "require RULE".
RULE is a comparison (== != < <= > >=), or several joined by and, or, not and implies, or "forall i in A..B: RULE".
Numbers come from parameters, + - * // %, l[i], len(l), sum(l), product(l), rank(t), shape(t, i), numel(t), min(t), max(t) and abs(x). Negative indexes count from the end.
Other tests: is_none(p), is_axis(d, t), broadcastable(shape(a), shape(b)), dtype(a) == dtype(b), dtype(t) == float32, is_floating(dtype(t)), p == "text".
For f(x: tensor, w: tensor, groups: int) an answer could be:
require rank(x) == 3
require shape(x, 1) == shape(w, 1) * groups
require groups > 1 implies shape(w, 0) % groups == 0)";

constexpr std::string_view kCallInstructions =
    R"-(You write valid calls of an API of a tensor library. Answer only with lines of the form "example (NAME=VALUE, ...)".
A VALUE is a number, true, false, none, a "string", a dtype, a [list], or tensor(DTYPE, [SIZES], LOWEST ELEMENT, HIGHEST ELEMENT). Keep sizes under 10.
For f(x: tensor, index: tensor, mode: "sum" | "max") an answer could be:
example (x=tensor(float32, [4, 3], -1, 1), index=tensor(int64, [2], 0, 3), mode="sum"))-";

// Repeats are bounded, so that a small model cannot spend its whole answer on one line.
constexpr std::string_view kRuleGrammar = R"-(
root ::= ("require " rule "\n"){1,5}
rule ::= ("forall i in " sum ".." sum ": ")? tests (" implies " tests)?
tests ::= test ((" and " | " or ") test){0,2}
test ::= sum (" == " | " != " | " < " | " <= " | " > " | " >= ") sum | "not "? check
check ::= "is_none(" name ")" | "is_axis(" name ", " name ")" | name " == " string | "broadcastable(shape(" name "), shape(" name "))" | "is_floating(dtype(" name "))" | "dtype(" name ") == " (dtype | "dtype(" name ")")
sum ::= term (operator term){0,3}
term ::= atom | "(" atom (operator atom){1,3} ")"
operator ::= " + " | " - " | " * " | " // " | " % "
atom ::= number | "i" | name ("[" index "]")? | "shape(" name ", " index ")" | ("rank" | "numel" | "len" | "sum" | "product" | "min" | "max" | "abs") "(" name ")"
index ::= integer | "i" | name
)-";

constexpr std::string_view kCallGrammar = R"-(
root ::= ("example (" arguments ")\n"){1,3}
tensor ::= "tensor(" dtype ", [" ([0-9] (", " [0-9]){0,4})? "], " number ", " number ")"
tensors ::= "[" tensor (", " tensor){0,2} "]"
numbers ::= "[" number (", " number){0,5} "]"
)-";

constexpr std::string_view kSharedGrammar = R"-(
integer ::= "-"? [0-9]{1,4}
number ::= integer ("." [0-9]{1,4})?
string ::= "\"" [a-zA-Z0-9_,.>-]{0,24} "\""
dtype ::= "float32" | "float64" | "float16" | "int64" | "int32" | "uint8" | "bool" | "complex64"
)-";

std::string value_grammar(const Type& type) {
  std::vector<std::string> options;
  for (const Kind kind : type.kinds.members()) {
    switch (kind) {
      case Kind::kBool: options.emplace_back(R"("true" | "false")"); break;
      case Kind::kInt: options.emplace_back("integer"); break;
      case Kind::kComplex:
      case Kind::kFloat: options.emplace_back("number"); break;
      case Kind::kString: options.emplace_back("string"); break;
      case Kind::kDType: options.emplace_back("dtype"); break;
      case Kind::kTensor: options.emplace_back("tensor"); break;
      case Kind::kList:
        options.emplace_back(type.item_kinds.has(Kind::kTensor) ? "tensors" : "numbers");
        break;
      case Kind::kConstant: options.push_back(quote(type.constants.front())); break;
      default: options.emplace_back(R"("none")");
    }
  }
  return fmt::format("({})", fmt::join(options, " | "));
}

}  // namespace

std::string instructions_for(Wanted wanted) {
  return std::string(wanted == Wanted::kRules ? kRuleInstructions : kCallInstructions);
}

std::string grammar_for(Wanted wanted, const Signature& signature) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : signature.parameters) {
    const bool is_first = parts.empty();
    parts.push_back(wanted == Wanted::kRules
                        ? quote(parameter.name)
                        : fmt::format(R"(("{}{}=" {}){})", is_first ? "" : ", ", parameter.name,
                                      value_grammar(parameter.type),
                                      parameter.is_optional && !is_first ? "?" : ""));
  }
  return wanted == Wanted::kRules ? fmt::format("{}{}name ::= {}\n", kRuleGrammar, kSharedGrammar,
                                                fmt::join(parts, " | "))
                                  : fmt::format("{}{}arguments ::= {}\n", kCallGrammar,
                                                kSharedGrammar, fmt::join(parts, " "));
}

}  // namespace tensorhound
