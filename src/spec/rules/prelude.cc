#include "spec/rules/prelude.h"

#include "spec/rules/parser.h"

namespace tensorhound {
namespace {

constexpr std::string_view kSource = R"(
abs(x) = if x < 0 then -x else x
indices(l) = 0..len(l) - 1
count(l, x) = sum([if v == x then 1 else 0 for v in l])
distinct(l) = forall i in indices(l): forall j in 0..i - 1: l[i] != l[j]
ascending(l) = forall i in 1..len(l) - 1: l[i - 1] <= l[i]
same(a, b) = len(a) == len(b) and forall i in indices(a): a[i] == b[i]
last(l, n) = [l[i] for i in max(len(l) - n, 0)..len(l) - 1]
per_axis(l, i) = if len(l) == 1 then l[0] else l[i]
takes(p) = given(p) or not given(p)

numel(t) = product(shape(t))
axes(t) = 0..rank(t) - 1
axis(d, t) = if d < 0 then d + max(rank(t), 1) else d
is_axis(d, t) = -max(rank(t), 1) <= d and d < max(rank(t), 1)
batch(t) = [shape(t, i) for i in 0..rank(t) - 3]
same_except(a, b, d) = forall i in axes(a): i == axis(d, a) or shape(a, i) == shape(b, i)
within_except(a, b, d) = forall i in axes(a): i == axis(d, a) or shape(a, i) <= shape(b, i)
broadcastable(a, b) = forall i in -min(len(a), len(b))..-1: a[i] == b[i] or a[i] == 1 or b[i] == 1
expandable(a, b) = len(a) <= len(b) and forall i in -len(a)..-1: a[i] == b[i] or a[i] == 1
window_fits(t, n, kernel, padding, dilation) = (forall i in -n..-1:
    shape(t, i) + 2 * per_axis(padding, i) > per_axis(dilation, i) * (per_axis(kernel, i) - 1))

is_sparse(t) = layout(t) in ["sparse_coo", "sparse_csr"]
is_integer(d) = d in [int8, int16, int32, int64, uint8, uint16, uint32, uint64]
is_floating(d) = d in [float8_e4m3fn, float8_e5m2, float16, bfloat16, float32, float64]
is_complex(d) = d in [complex32, complex64, complex128]
is_quantized(d) = d in [qint8, quint8, qint32]
category(d) = (if is_floating(d) then 2 else if is_complex(d) then 3
               else if d == bool then 0 else 1)
bits(d) = (if d in [int8, uint8] then 8 else if d in [int16, uint16] then 16
           else if d in [int32, uint32] then 32 else 64)
real_part(d) = (if d == complex64 then float32 else if d == complex128 then float64
                else if d == complex32 then float16 else d)
)";

std::map<std::string, Definition> parse_prelude() {
  std::map<std::string, Definition> definitions;
  TokenStream tokens(kSource);
  while (tokens.peek().kind != TokenKind::kEndOfText) {
    const Token& name = tokens.take();
    if (name.kind == TokenKind::kEndOfLine) continue;
    Definition& definition = definitions[name.text];
    tokens.expect("(");
    tokens.read_until(")", [&] { definition.parameters.push_back(tokens.take().text); });
    tokens.expect("=");
    definition.body = parse_expression(tokens);
  }
  return definitions;
}

}  // namespace

const std::map<std::string, Definition>& prelude() {
  static const std::map<std::string, Definition> definitions = parse_prelude();
  return definitions;
}

}  // namespace tensorhound
