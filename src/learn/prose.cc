#include "learn/prose.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <regex>
#include <span>

#include "spec/rules/compiler.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// std::regex recurses on each character that it matches.
constexpr size_t kLongestSentence = 400;
constexpr size_t kMostWordsASide = 9;
constexpr size_t kMostComparisons = 24;

struct Rewrite {
  std::regex pattern;
  const char* replacement;
};

// From the spellings of C++, Python, LaTeX and English to the rule language, in this order.
const std::vector<Rewrite>& rewrites() {
  static const std::vector<Rewrite> all = [] {
    const std::string must = R"(\b(?:must|should|needs? to|has to|to) (?:be )?(?:strictly )?)";
    const std::vector<std::pair<std::string, const char*>> texts = {
        {R"(:\w+:|\\text|[`'{}$])", ""},
        {R"((\w+)\.(?:sym_|dim_)?size\((-?\w+)\)|(\w+)\.(?:shape|sizes\(\))\[(-?\w+)\])",
         "shape($1$3,$2$4)"},
        {R"((\w+)\.(?:dim\(\)|dims\(\)|ndim\b|ndimension\(\)))", "rank($1)"},
        {R"((\w+)\.(?:sym_)?(?:numel|NumElements)\(\))", "numel($1)"},
        {R"((\w+)\.size\(\))", "len($1)"},
        {R"((?:length|size) of (?:the )?(\w+))", "len($1)"},
        {R"(\\leq?\b)", "<="},
        {R"(\\geq?\b)", ">="},
        {R"(\\times)", "*"},
        {R"(\|\|)", "or"},
        {R"(&&)", "and"},
        {R"((\S+) )" + must +
             R"((?:between|in(?: the)?(?: range| interval)?) [\[(]?(\S+?)(?: and|,) (\S+?)[\])]?(?=[ ,.]|$))",
         "$2 <= $1 <= $3"},
        {must + R"((?:divisible by|a multiple of) (\S+?)(?=[ ,.]|$))", "% $1 == 0"},
        {must + "(?:(?:less|smaller) than or equal to|at most|no (?:more|greater|larger) than|<=)",
         "<="},
        {must +
             "(?:(?:greater|larger|bigger) than or equal to|at least|no (?:less|smaller) than|>=)",
         ">="},
        {must + "(?:(?:less|smaller) than|<)", "<"},
        {must + "(?:(?:greater|larger|bigger) than|>)", ">"},
        {must + "(?:equal(?: to)?|the same as|match)", "=="},
        {R"(([<>=!]=|[<>]))", " $1 "},
        {R"([,;:.]( |$))", " ; "},
    };
    std::vector<Rewrite> compiled;
    compiled.reserve(texts.size());
    for (const auto& [pattern, replacement] : texts)
      compiled.push_back({std::regex(pattern), replacement});
    return compiled;
  }();
  return all;
}

bool is_comparison(std::string_view word) {
  return word == "==" || word == "!=" || word == "<" || word == "<=" || word == ">" || word == ">=";
}

bool might_compare(std::string_view sentence) {
  return std::ranges::any_of(
      std::array{"<", ">", "==", "\\le", "\\ge", "must ", "should ", " to be "},
      [&](const char* sign) { return contains(sentence, sign); });
}

std::vector<std::string> translated_words(std::string sentence, const Signature& signature) {
  if (!signature.index_of("self"))
    sentence = std::regex_replace(sentence, std::regex(R"(\bself\b)"), "input");
  for (const auto& [pattern, replacement] : rewrites())
    sentence = std::regex_replace(sentence, pattern, replacement);
  std::vector<std::string> words = split(sentence, ' ');
  std::erase(words, "");
  return words;
}

std::string joined(std::span<const std::string> words) {
  return fmt::format("{}", fmt::join(words, " "));
}

// The longest run of words on each side of words[sign] that is an expression.
std::optional<std::string> comparison_around(std::span<const std::string> words, size_t sign,
                                             const Signature& signature) {
  const auto is_operand = [&](std::span<const std::string> side) {
    // The parameter is there so that a side which is only a number passes too.
    return std::ranges::none_of(side, is_comparison) &&
           is_rule_over(fmt::format("given({}) or ({}) + 0 < 0", signature.parameters.front().name,
                                    joined(side)),
                        signature);
  };
  size_t before = std::min(sign, kMostWordsASide);
  while (before > 0 && !is_operand(words.subspan(sign - before, before))) --before;
  size_t after = before == 0 ? 0 : std::min(words.size() - sign - 1, kMostWordsASide);
  while (after > 0 && !is_operand(words.subspan(sign + 1, after))) --after;
  const std::string text = joined(words.subspan(sign - before, before + 1 + after));
  return after > 0 && is_rule_over(text, signature) ? std::optional(text) : std::nullopt;
}

std::vector<std::string> sentences_of(std::string_view text) {
  std::vector<std::string> sentences(1);
  for (const char letter : text) {
    std::string& last = sentences.back();
    if (letter != ' ' && letter != '\n') {
      last += letter;
    } else if (last.ends_with('.') || last.size() > kLongestSentence / 2) {
      sentences.emplace_back();
    } else if (!last.ends_with(' ')) {
      last += ' ';
    }
  }
  return sentences;
}

}  // namespace

uint64_t parameters_named_in(std::string_view text, const Signature& signature) {
  uint64_t named = 0;
  for (const std::string& word : words_of(text)) {
    auto index = signature.index_of(word);
    if (!index && word == "self") index = signature.index_of("input");
    if (index) named |= uint64_t{1} << *index;
  }
  return named;
}

std::vector<std::string> comparisons_in(std::string_view text, const Signature& signature) {
  std::vector<std::string> found;
  for (const std::string& sentence : sentences_of(text)) {
    if (sentence.size() > kLongestSentence || contains(sentence, ">>>") ||
        !might_compare(sentence) || parameters_named_in(sentence, signature) == 0) {
      continue;
    }
    const std::vector<std::string> words = translated_words(sentence, signature);
    for (size_t sign = 0; sign < words.size() && found.size() < kMostComparisons; ++sign) {
      if (!is_comparison(words[sign])) continue;
      if (auto comparison = comparison_around(words, sign, signature))
        found.push_back(std::move(*comparison));
    }
  }
  return found;
}

std::vector<std::string> tests_against(int64_t number, std::string_view message,
                                       const Signature& signature) {
  const uint64_t named = parameters_named_in(message, signature);
  std::vector<std::string> tests;
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    if (named == 0 ? index > 3 : (named >> index & 1) == 0) continue;
    for (const char* pattern :
         {"max({}) <= {}", "max({}) < {}", "min({}) >= {}", "{} == {}", "{} % {} == 0",
          "rank({}) <= {}", "len({}) == {}", "shape({}, -1) == {}", "shape({}, -1) % {} == 0",
          "shape({}, 0) == {}"}) {
      std::string test =
          fmt::format(fmt::runtime(pattern), signature.parameters[index].name, number);
      if (is_rule_over(test, signature)) tests.push_back(std::move(test));
    }
  }
  return tests;
}

std::vector<int64_t> numbers_in(std::string_view text) {
  std::vector<int64_t> numbers;
  for (const std::string& word : words_of(text)) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error == std::errc() && end == word.data() + word.size()) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace tensorhound
