#include "exec/coverage/function_name.h"

#include <algorithm>

#include "support/text.h"

namespace tensorhound {
namespace {

void erase_all(std::string& text, std::string_view part) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
}

// GCC writes {lambda()#1}; clang writes $_0 or 'lambda'.
std::string_view before_lambda(std::string_view text) {
  return text.substr(0,
                     std::min({text.find("::{lambda"), text.find("::$_"), text.find("::'lambda")}));
}

// Reads backwards from the end of a function's declaration to the start of its qualified name.
std::string name_ending(std::string_view text) {
  for (const std::string_view qualifier : {" &&", " &", " const"}) {
    if (text.ends_with(qualifier)) text.remove_suffix(qualifier.size());
  }
  std::string reversed;
  int depth = 0;
  for (size_t index = text.size(); index-- > 0;) {
    const char letter = text[index];
    if (letter == ')' || letter == '>' || letter == ']') {
      ++depth;
    } else if (letter == '(' || letter == '<' || letter == '[') {
      if (--depth < 0) break;
    } else if (depth == 0) {
      const bool is_inside_name = text.substr(0, index).ends_with("operator");
      if ((letter == ' ' || letter == ',') && !is_inside_name) break;
      reversed += letter;
    }
  }
  return {reversed.rbegin(), reversed.rend()};
}

}  // namespace

bool is_template_over_lambda(std::string_view demangled) {
  // Not only the first lambda counts, since that may be the return type.
  for (size_t at = before_lambda(demangled).size(); at < demangled.size();
       at += 1 + before_lambda(demangled.substr(at + 1)).size()) {
    const std::string_view before = demangled.substr(0, at);
    if (std::ranges::count(before, '<') > std::ranges::count(before, '>')) return true;
  }
  return false;
}

std::string function_name(std::string_view demangled) {
  std::string text(demangled.substr(0, demangled.find(" [clone ")));
  erase_all(text, "(anonymous namespace)::");
  // A kernel that is compiled once for each instruction set is still one function.
  for (const char* variant : {"AVX2::", "AVX512::", "DEFAULT::"}) erase_all(text, variant);
  // Their angle brackets have no partners.
  for (const char* spelling :
       {"operator<<", "operator>>", "operator->", "operator<", "operator>"}) {
    for (size_t at = 0; (at = text.find(spelling, at)) != std::string::npos;) {
      text.replace(at, std::string_view(spelling).size(), "operator");
    }
  }
  const std::string name = name_ending(before_lambda(text));
  return name.substr(0, name.find('.'));  // a C function's clone: gemm.part.0
}

}  // namespace tensorhound
