#include "spec/rules/rule_file.h"

#include <fmt/format.h>

#include "spec/rules/compiler.h"
#include "spec/rules/contracts.h"
#include "spec/rules/declarations.h"
#include "spec/rules/parser.h"
#include "support/error.h"
#include "support/format_version.h"
#include "support/text.h"

namespace tensorhound {
namespace {

void read_format(TokenStream& tokens) {
  const Token& version = tokens.expect(TokenKind::kNumber, "the format's version");
  if (const std::string problem = problem_with_format(version.text, kRuleFormatVersion);
      !problem.empty())
    throw RuleError(version.at, problem);
}

// A clause may start a line of its own.
bool accept_clause(TokenStream& tokens, std::string_view word) {
  if (tokens.peek().kind == TokenKind::kEndOfLine && tokens.next_is(word, 1)) tokens.take();
  return tokens.accept(word);
}

void read_rule(TokenStream& tokens, Strength strength, RuleSet& set) {
  Rule rule = make_rule(strength, parse_expression(tokens), *set.signature);
  if (accept_clause(tokens, "unless")) {
    const Expression exception = parse_expression(tokens);
    rule.unless = {exception, compile(exception, *set.signature)};
  }
  if (accept_clause(tokens, "prevents")) {
    rule.prevents = tokens.expect(TokenKind::kString, "the library's error, in quotes").text;
  }
  set.rules.push_back(std::move(rule));
}

void read_statement(TokenStream& tokens, RuleFile& file, bool& is_in_a_contract) {
  std::vector<RuleSet>& sets = file.sets;
  const Token& keyword = tokens.peek();
  if (tokens.accept("format")) {
    read_format(tokens);
  } else if (tokens.accept("api")) {
    sets.push_back({std::make_shared<const Signature>(read_signature(tokens))});
    is_in_a_contract = false;
  } else if (tokens.accept("contract")) {
    file.contracts.push_back(read_contract_heading(tokens));
    is_in_a_contract = true;
  } else if (is_in_a_contract) {
    read_contract_statement(tokens, file.contracts.back());
  } else if (std::ranges::count(kPromiseNames, keyword.text) > 0) {
    throw RuleError(keyword.at, fmt::format("'{}' needs a 'contract' line above it", keyword.text));
  } else if (!tokens.accept("require") && !tokens.accept("prefer") && !tokens.accept("example")) {
    tokens.fail_expecting("'api', 'require', 'prefer', 'example' or 'contract'");
  } else if (sets.empty()) {
    throw RuleError(keyword.at, fmt::format("'{}' needs an 'api' line above it", keyword.text));
  } else if (keyword.text == "example") {
    sets.back().examples.push_back(read_arguments(tokens, sets.back().signature));
  } else {
    read_rule(tokens, keyword.text == "require" ? Strength::kRequire : Strength::kPrefer,
              sets.back());
  }
  if (tokens.peek().kind != TokenKind::kEndOfText) {
    tokens.expect(TokenKind::kEndOfLine, "the end of the line");
  }
}

// The stretch of the line around the mistake, with a caret under it.
std::string excerpt(std::string_view text, Position at) {
  constexpr size_t kContext = 70;
  for (size_t line = 1; line < at.line; ++line) text.remove_prefix(text.find('\n') + 1);
  const size_t hidden = at.column > kContext ? at.column - kContext : 0;
  std::string shown(text.substr(0, text.find('\n')).substr(hidden, 2 * kContext));
  for (char& letter : shown) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
  }
  return fmt::format("  {}\n  {:>{}}", shown, "^", at.column - hidden);
}

}  // namespace

RuleFile parse_rules_and_contracts(std::string_view text, std::string_view source) {
  try {
    RuleFile file;
    bool is_in_a_contract = false;
    TokenStream tokens(text);
    while (tokens.peek().kind != TokenKind::kEndOfText) {
      if (tokens.peek().kind == TokenKind::kEndOfLine) {
        tokens.take();
      } else {
        read_statement(tokens, file, is_in_a_contract);
      }
    }
    return file;
  } catch (const RuleError& error) {
    throw UserError(fmt::format("{}:{}:{}: {}\n{}", source, error.at().line, error.at().column,
                                error.what(), excerpt(text, error.at())));
  }
}

std::string to_rule_file(const std::vector<RuleSet>& rule_sets) {
  std::string text = fmt::format("format {}\n", kRuleFormatVersion);
  for (const RuleSet& set : rule_sets) {
    text += fmt::format("\napi {}\n", to_text(*set.signature));
    for (const Rule& rule : set.rules) {
      text += fmt::format("  {} {}\n", rule.strength == Strength::kRequire ? "require" : "prefer",
                          to_text(rule.expression));
      if (rule.unless) text += fmt::format("    unless {}\n", to_text(rule.unless->expression));
      if (!rule.prevents.empty()) text += fmt::format("    prevents {}\n", quote(rule.prevents));
    }
    for (const Call& example : set.examples) {
      text += fmt::format("  example {}\n", arguments_to_text(example));
    }
  }
  return text;
}

}  // namespace tensorhound
