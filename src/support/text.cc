#include "support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <glib.h>
#include <algorithm>
#include <cctype>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>

#include "support/json.h"

namespace tensorhound {
namespace {

// Unicode's ID_Start and ID_Continue, each with the few signs that it lists beside its categories.
bool starts_a_name(gunichar letter) {
  return g_unichar_isalpha(letter) != 0 || g_unichar_type(letter) == G_UNICODE_LETTER_NUMBER ||
         std::u32string_view(U"_\u1885\u1886\u2118\u212e").find(letter) !=
             std::u32string_view::npos;
}

bool continues_a_name(gunichar letter) {
  const GUnicodeType type = g_unichar_type(letter);
  return type == G_UNICODE_DECIMAL_NUMBER || type == G_UNICODE_NON_SPACING_MARK ||
         type == G_UNICODE_SPACING_MARK || type == G_UNICODE_CONNECT_PUNCTUATION ||
         letter == U'\u00b7' || letter == U'\u0387' || letter == U'\u19da' ||
         (letter >= U'\u1369' && letter <= U'\u1371');
}

}  // namespace

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_identifier(std::string_view text) {
  const std::string name(text);
  if (name.empty() || g_utf8_validate(name.c_str(), std::ssize(name), nullptr) == 0) return false;
  for (const char* at = name.c_str(); *at != '\0'; at = g_utf8_next_char(at)) {
    const gunichar letter = g_utf8_get_char(at);
    if (!starts_a_name(letter) && (at == name.c_str() || !continues_a_name(letter))) return false;
  }
  return true;
}

bool matches_glob(const std::string& text, const std::string& pattern) {
  return g_pattern_match_simple(pattern.c_str(), text.c_str()) != 0;
}

bool is_dotted_name(std::string_view text) {
  return std::ranges::all_of(split(text, '.'), is_identifier);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string_view last_component(std::string_view dotted_name) {
  return dotted_name.substr(dotted_name.rfind('.') + 1);
}

std::string indented(std::string_view lines, std::string_view margin) {
  std::string text;
  for (const char letter : lines) {
    if (text.empty() || text.back() == '\n') text += margin;
    text += letter;
  }
  return text;
}

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += by.size())
    text.replace(at, part.size(), by);
  return text;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  bool inside = false;
  for (const char letter : text) {
    if (is_word_letter(letter)) {
      if (!inside) words.emplace_back();
      words.back() += letter;
    }
    inside = is_word_letter(letter);
  }
  return words;
}

std::string quote(std::string_view text) { return json_text(nlohmann::json(text)); }

std::string valid_utf8(std::string_view text) {
  if (text.empty()) return "";
  const char* bytes = text.data();
  return std::unique_ptr<char, void (*)(void*)>(g_utf8_make_valid(bytes, std::ssize(text)), g_free)
      .get();
}

std::string printable(std::string_view text, size_t limit) {
  std::string line;
  for (const char letter : trim(text).substr(0, limit)) {
    const bool blank = static_cast<unsigned char>(letter) <= ' ' || letter == '\x7f';
    if (!blank) {
      line += letter;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  if (trim(text).size() > limit) line += "...";
  return valid_utf8(line);  // the cut may have split a letter
}

std::string last_line(std::string_view output) {
  return printable(split(trim(output), '\n').back(), 300);
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1);
  std::vector<size_t> previous(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t substitution = previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({substitution, previous[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::vector<std::string> nearest_names(std::string_view name,
                                       const std::vector<std::string>& candidates) {
  const size_t reach = std::max<size_t>(2, last_component(name).size() / 3);
  std::vector<std::pair<size_t, std::string>> near;
  for (const std::string& candidate : candidates) {
    const size_t distance = edit_distance(lowercase(name), lowercase(candidate));
    if (distance <= reach) near.emplace_back(distance, candidate);
  }
  std::ranges::sort(near);
  std::vector<std::string> names;
  for (const auto& [distance, candidate] : near) {
    if (names.size() < 3 && distance == near.front().first) names.push_back(candidate);
  }
  return names;
}

std::string first_few(std::vector<std::string> names) {
  constexpr size_t kMostNames = 8;
  if (const size_t count = names.size(); count > kMostNames) {
    names.resize(kMostNames);
    names.push_back(fmt::format("and {} more", count - kMostNames));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates) {
  const std::vector<std::string> names = nearest_names(name, candidates);
  return names.empty() ? "" : fmt::format(" Did you mean {}?", fmt::join(names, " or "));
}

std::string with_commas(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace tensorhound
