#include "spec/rules/tokens.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <tao/pegtl.hpp>

#include "support/text.h"

namespace tensorhound {
namespace {

namespace peg = tao::pegtl;

using Digits = peg::plus<peg::digit>;
struct Number : peg::seq<Digits, peg::opt<peg::one<'.'>, Digits>,
                         peg::opt<peg::one<'e', 'E'>, peg::opt<peg::one<'+', '-'>>, Digits>> {};
using NotAscii = peg::utf8::range<0x80, 0x10FFFF>;
using Name = peg::seq<peg::sor<peg::identifier_first, NotAscii>,
                      peg::star<peg::sor<peg::identifier_other, NotAscii>>>;
struct Word : peg::list<Name, peg::one<'.'>> {};
template <char kQuote>
using Quoted = peg::seq<
    peg::one<kQuote>,
    peg::star<peg::sor<peg::seq<peg::one<'\\'>, peg::not_one<'\n'>>, peg::not_one<kQuote, '\n'>>>,
    peg::one<kQuote>>;
struct String : peg::sor<Quoted<'"'>, Quoted<'\''>> {};
struct Symbol
    : peg::sor<peg::seq<peg::one<'=', '!', '<', '>'>, peg::one<'='>>, peg::two<'.'>, peg::two<'/'>,
               peg::one<'(', ')', '[', ']', ',', ':', '|', '=', '<', '>', '+', '-', '*', '/', '%',
                        '?'>> {};
struct LineEnd : peg::one<'\n'> {};
struct Stray : peg::sor<peg::utf8::any, peg::any> {};
using Comment = peg::seq<peg::one<'#'>, peg::star<peg::not_one<'\n'>>>;
struct Grammar : peg::star<peg::sor<peg::one<' ', '\t', '\r'>, Comment, LineEnd, Number, Word,
                                    String, Symbol, Stray>> {};

struct Scan {
  std::vector<Token> tokens;
  std::vector<Token> open_brackets;
};

std::string unescape(std::string_view literal, Position at) {
  const std::string_view inside = literal.substr(1, literal.size() - 2);
  if (!contains(inside, "\\")) return std::string(inside);
  const auto parsed = nlohmann::json::parse(fmt::format("\"{}\"", inside), nullptr, false);
  if (parsed.is_discarded()) throw RuleError(at, "this string has an unknown escape");
  return parsed.get<std::string>();
}

std::string stray_complaint(std::string_view text) {
  if (text == "\"" || text == "'") return "this string has no closing quote";
  const std::string_view advice = contains("&!", text) ? "; write 'and', 'or' and 'not'" : "";
  return fmt::format("unexpected character '{}'{}", printable(text, 8), advice);
}

void add_symbol(const Token& symbol, Scan& scan) {
  if (symbol.text == "(" || symbol.text == "[") scan.open_brackets.push_back(symbol);
  if ((symbol.text == ")" || symbol.text == "]") && !scan.open_brackets.empty()) {
    scan.open_brackets.pop_back();
  }
  scan.tokens.push_back(symbol);
}

template <typename Rule>
struct Collect {
  template <typename Input>
  static void apply(const Input& input, Scan& scan) {
    const Position at{input.iterator().line, input.iterator().column};
    if constexpr (std::is_same_v<Rule, Number>) {
      scan.tokens.push_back({TokenKind::kNumber, input.string(), at});
    } else if constexpr (std::is_same_v<Rule, Word>) {
      if (!is_dotted_name(input.string_view()))
        throw RuleError(
            at, fmt::format("unexpected character in '{}'", printable(input.string_view(), 40)));
      scan.tokens.push_back({TokenKind::kWord, input.string(), at});
    } else if constexpr (std::is_same_v<Rule, String>) {
      scan.tokens.push_back({TokenKind::kString, unescape(input.string_view(), at), at});
    } else if constexpr (std::is_same_v<Rule, Symbol>) {
      add_symbol({TokenKind::kSymbol, input.string(), at}, scan);
    } else if constexpr (std::is_same_v<Rule, LineEnd>) {
      if (scan.open_brackets.empty()) scan.tokens.push_back({TokenKind::kEndOfLine, "", at});
    } else if constexpr (std::is_same_v<Rule, Stray>) {
      throw RuleError(at, stray_complaint(input.string_view()));
    }
  }
};

std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::kEndOfLine:
    case TokenKind::kEndOfText: return "the end of the line";
    case TokenKind::kString: return "a string";
    default: return fmt::format("'{}'", printable(token.text, 40));
  }
}

}  // namespace

TokenStream::TokenStream(std::string_view text) {
  peg::memory_input input(text.data(), text.size(), "");
  Scan scan;
  peg::parse<Grammar, Collect>(input, scan);
  if (!scan.open_brackets.empty()) {
    const Token& bracket = scan.open_brackets.front();
    throw RuleError(bracket.at, fmt::format("this '{}' is never closed", bracket.text));
  }
  tokens_ = std::move(scan.tokens);
  tokens_.push_back({TokenKind::kEndOfText, "", {input.line(), input.column()}});
}

const Token& TokenStream::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& TokenStream::take() {
  const Token& token = peek();
  ++next_;
  return token;
}

bool TokenStream::next_is(std::string_view text, size_t ahead) const {
  return peek(ahead).kind != TokenKind::kString && peek(ahead).text == text;
}

bool TokenStream::accept(std::string_view text) {
  if (!next_is(text)) return false;
  ++next_;
  return true;
}

void TokenStream::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

const Token& TokenStream::expect(TokenKind kind, std::string_view description) {
  if (peek().kind != kind) fail_expecting(description);
  return take();
}

void TokenStream::fail_expecting(std::string_view description) const {
  throw RuleError(peek().at, fmt::format("expected {}, found {}", description, describe(peek())));
}

}  // namespace tensorhound
