#include "spec/type_hint.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kLongestOption = 24;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

KindSet kinds_named(std::string_view word) {
  if (word.ends_with("tensor") || is_one_of(word, {"ndarray", "array", "array_like"})) {
    return {Kind::kTensor};
  }
  if (word == "arraylike") return {Kind::kTensor, Kind::kInt, Kind::kFloat};
  if (is_one_of(word, {"int", "symint", "integer", "axis"})) return {Kind::kInt};
  if (is_one_of(word, {"float", "symfloat", "double"})) return {Kind::kFloat};
  if (is_one_of(word, {"bool", "symbool", "boolean"})) return {Kind::kBool};
  if (is_one_of(word, {"scalar", "number", "complex"}))
    return {Kind::kBool, Kind::kInt, Kind::kFloat, Kind::kComplex};
  if (is_one_of(word, {"str", "string", "literal"})) return {Kind::kString};
  if (is_one_of(word, {"dtype", "scalartype", "dtypelike"})) return {Kind::kDType};
  return {};
}

struct Word {
  std::string text;
  bool opens_bracket = false;
  int depth = 0;
};

// The last part of each dotted name, in lower case and without underscores at its start.
std::vector<Word> scan(std::string_view hint) {
  std::vector<Word> words;
  int depth = 0;
  for (size_t start = 0; start < hint.size();) {
    size_t end = start;
    while (end < hint.size() && (is_word_letter(hint[end]) || hint[end] == '.')) ++end;
    if (end == start) {
      depth += (hint[start] == '[' ? 1 : 0) - (hint[start] == ']' ? 1 : 0);
      ++start;
      continue;
    }
    std::string text = lowercase(last_component(hint.substr(start, end - start)));
    text.erase(0, text.find_first_not_of('_'));
    words.push_back(
        {text, hint.substr(end).starts_with('[') || hint.substr(end).starts_with("?["), depth});
    start = end;
  }
  return words;
}

class HintReader {
 public:
  HintReader(std::string_view hint, const Library& library) : hint_(hint), library_(library) {}

  std::optional<Type> read() {
    const std::vector<Word> words = scan(hint_);
    for (size_t index = 0; index < words.size(); ++index) {
      if (words[index].text == "any") return std::nullopt;
      read_word(words[index], index + 1 < words.size() ? words[index + 1].text : "");
    }
    if (type_.kinds.has(Kind::kList) && type_.item_kinds.empty()) {
      if (names_inexpressible_) {
        type_.kinds.remove(Kind::kList);
      } else {
        type_.item_kinds = {Kind::kInt};
      }
    }
    if (type_.kinds.empty()) return names_inexpressible_ ? std::optional(Type()) : std::nullopt;
    if (allows_none_ || hint_.ends_with('?')) type_.kinds.add(Kind::kNone);
    if (type_.takes_strings() && type_.strings.empty()) {
      type_.strings = quoted_strings(hint_);
    }
    return type_;
  }

 private:
  void read_word(const Word& word, const std::string& next) {
    if (word.depth <= list_depth_ && !in_prose_list_) list_depth_ = kNoList;
    if (word.text == "or") in_prose_list_ = false;
    if (is_one_of(word.text, {"optional", "none", "nonetype"})) {
      allows_none_ = true;
    } else if (is_one_of(word.text, {"list", "tuple", "sequence", "iterable", "size", "shape"})) {
      type_.kinds.add(Kind::kList);
      type_.is_tuple = type_.is_tuple || word.text != "list";
      in_prose_list_ = next == "of";
      if (word.opens_bracket) list_depth_ = std::min(list_depth_, word.depth);
    } else if (word.text == "device") {
      type_.widen_to_admit(Value::of_string("cpu"));
    } else if (const auto* names = constants_of(word.text == "function" ? "callable" : word.text)) {
      for (const std::string& name : *names) type_.widen_to_admit(Value::of_constant(name));
    } else if (is_one_of(word.text, {"callable", "generator", "dimname", "storage", "stream",
                                     "module", "dict", "function"})) {
      names_inexpressible_ = true;
    } else {
      read_plain_type(word);
    }
  }

  void read_plain_type(const Word& word) {
    std::string_view singular = word.text;
    const bool is_plural = kinds_named(singular).empty() && singular.ends_with('s');
    if (is_plural) singular.remove_suffix(1);
    const KindSet kinds = kinds_named(singular);
    if (kinds.empty()) return;
    const bool is_schema_list = word.opens_bracket && !is_one_of(singular, {"literal", "ndarray"});
    if (!is_schema_list && !is_plural && !in_prose_list_ && word.depth <= list_depth_) {
      type_.kinds.add(kinds);
      return;
    }
    if (!kinds.overlaps(kNumberKinds) &&
        !kinds.overlaps({Kind::kTensor, Kind::kDType, Kind::kString})) {
      names_inexpressible_ = true;
      return;
    }
    type_.kinds.add(Kind::kList);
    type_.item_kinds.add(kinds);
    type_.item_kinds.remove(Kind::kComplex);
    if (is_schema_list) {
      type_.is_tuple = true;
      // A schema's int[2] also takes one number that stands for both.
      if (kinds == KindSet{Kind::kInt} && !contains(hint_, "[]")) type_.kinds.add(Kind::kInt);
    }
  }

  const std::vector<std::string>* constants_of(std::string word) const {
    std::erase(word, '_');
    const auto found = library_.constants.find(word);
    return found == library_.constants.end() ? nullptr : &found->second;
  }

  static constexpr int kNoList = 1 << 20;
  std::string_view hint_;
  const Library& library_;
  Type type_;
  int list_depth_ = kNoList;  // words deeper in brackets than this are items
  bool in_prose_list_ = false;
  bool allows_none_ = false;
  bool names_inexpressible_ = false;
};

bool could_be_option(std::string_view text) {
  return !text.empty() && text.size() <= kLongestOption &&
         std::ranges::any_of(text, is_word_letter) && std::ranges::all_of(text, [](char letter) {
           return is_word_letter(letter) || contains("-,>.", std::string_view(&letter, 1));
         });
}

}  // namespace

std::optional<Type> type_from_hint(std::string_view hint, const Library& library) {
  return HintReader(hint, library).read();
}

std::optional<Type> type_from_prose(std::string_view prose, const Library& library) {
  // Shapes and axes are tensors whose very values matter, so they are better passed as numbers.
  const bool is_index = library.converts_to_tensors &&
                        (contains(prose, "int32") || contains(prose, "int64")) &&
                        !contains(prose, "float") && !contains(prose, "DType");
  return type_from_hint(is_index ? "Tensor or int or List[int]" : prose.substr(0, prose.find(". ")),
                        library);
}

std::vector<std::string> quoted_strings(std::string_view text) {
  std::vector<std::string> strings;
  for (size_t open = text.find_first_of("'\""); open != std::string_view::npos;
       open = text.find_first_of("'\"", open + 1)) {
    const size_t close = text.find(text[open], open + 1);
    if (close == std::string_view::npos) continue;
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    if (!could_be_option(inside)) continue;
    if (std::ranges::find(strings, inside) == strings.end()) strings.emplace_back(inside);
    open = close;
  }
  return strings;
}

}  // namespace tensorhound
