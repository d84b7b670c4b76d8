#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tensorhound {

// FNV-1a: the same on every machine and in every release, so it may be stored.
constexpr uint64_t stable_hash(std::string_view text, uint64_t hash = 0xcbf29ce484222325) {
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_digit(char letter);
bool is_word_letter(char letter);
// As Python has them, so in any script.
bool is_identifier(std::string_view text);
bool is_dotted_name(std::string_view text);
// With * for any letters and ? for one.
bool matches_glob(const std::string& text, const std::string& pattern);
std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string_view last_component(std::string_view dotted_name);
// The lines, each of which must have its line end, after the margin.
std::string indented(std::string_view lines, std::string_view margin);

std::string replaced(std::string text, std::string_view part, std::string_view by);
// The runs of letters, digits and underscores.
std::vector<std::string> words_of(std::string_view text);

// A string literal that JSON, Python and the rule language all read back as the text.
std::string quote(std::string_view text);

// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

// At most `limit` bytes of valid UTF-8 on one line, with nothing that a terminal would act on.
std::string printable(std::string_view text, size_t limit);

// Of a program's output, where a Python traceback has its point; made printable.
std::string last_line(std::string_view output);

// Swapping two neighbours counts as one edit.
size_t edit_distance(std::string_view from, std::string_view to);

// Up to three candidates that the name is the likeliest misspelling of.
std::vector<std::string> nearest_names(std::string_view name,
                                       const std::vector<std::string>& candidates);

// " Did you mean a or b?", or nothing where no candidate is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

// "a, b, c, and 12 more".
std::string first_few(std::vector<std::string> names);

// "1 call", "12,345 calls".
std::string counted(uint64_t count, std::string_view noun);
std::string with_commas(uint64_t count);

}  // namespace tensorhound
