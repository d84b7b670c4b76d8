#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/rules/expression.h"

namespace tensorhound {

enum class TokenKind : uint8_t { kWord, kNumber, kString, kSymbol, kEndOfLine, kEndOfText };

struct Token {
  TokenKind kind = TokenKind::kEndOfText;
  std::string text;  // unescaped, for a string
  Position at;
};

// The tokens of rule text. Comments are dropped, and so are line ends inside brackets. Every
// mistake is a RuleError.
class TokenStream {
 public:
  explicit TokenStream(std::string_view text);

  const Token& peek(size_t ahead = 0) const;
  const Token& take();

  // For words and symbols.
  bool next_is(std::string_view text, size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);

  const Token& expect(TokenKind kind, std::string_view description);

  // Reads "item, item, ..." and the closing bracket. A last comma is allowed.
  template <typename ReadItem>
  void read_until(std::string_view closer, const ReadItem& read_item) {
    while (!accept(closer)) {
      read_item();
      if (!next_is(closer) && !accept(",")) fail_expecting("',' or '" + std::string(closer) + "'");
    }
  }

  [[noreturn]] void fail_expecting(std::string_view description) const;

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace tensorhound
