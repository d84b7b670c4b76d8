#include "ir/subscripts.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "support/random.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kEllipsis = "...";
constexpr std::string_view kArrow = "->";

bool is_marker(const Value& value) {
  return value.kind == Kind::kString && value.text == kSubscripts;
}

std::vector<const Tensor*> subscripted_tensors(const Call& call) {
  std::vector<const Tensor*> operands;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    if (parameter.is_optional && parameter.passing != Passing::kVariadic) continue;
    for_each_leaf(call.arguments[index], [&](const Value& leaf) {
      if (leaf.kind == Kind::kTensor) operands.push_back(&leaf.tensor);
    });
  }
  return operands;
}

std::string spell(const std::vector<const Tensor*>& operands) {
  Random random(operands.empty() ? 0 : operands.front()->seed);
  std::vector<int64_t> sizes;  // by letter
  std::string text;
  for (const Tensor* operand : operands) {
    if (operand != operands.front()) text += ',';
    for (const int64_t size : operand->shape) {
      auto letter = static_cast<size_t>(std::ranges::find(sizes, size) - sizes.begin());
      if (letter == sizes.size() || random.chance(0.3)) {
        letter = sizes.size();
        sizes.push_back(size);
      }
      text += kLetters[letter % kLetters.size()];
    }
  }
  // Few letters are kept, since the result grows with the product of their sizes.
  std::string result;
  for (const char letter : kLetters.substr(0, sizes.size())) {
    if (result.size() < 4 && random.chance(0.5))
      result.insert(random.below(result.size() + 1), 1, letter);
  }
  return text.append(kArrow) + result;
}

bool names_axes(std::string letters, const Shape& shape, std::map<char, int64_t>& sizes) {
  const size_t gap = letters.find(kEllipsis);
  if (gap != std::string::npos) letters.erase(gap, kEllipsis.size());
  if (gap == std::string::npos ? letters.size() != shape.size() : letters.size() > shape.size())
    return false;
  for (size_t place = 0; place < letters.size(); ++place) {
    const int64_t size = shape[place < gap ? place : place + shape.size() - letters.size()];
    int64_t& known = sizes.try_emplace(letters[place], size).first->second;
    if (known == 1) known = size;
    if (!contains(kLetters, letters.substr(place, 1)) || (known != size && size != 1)) return false;
  }
  return true;
}

}  // namespace

std::optional<Call> with_subscripts_spelled(const Call& call) {
  if (std::ranges::none_of(call.arguments, is_marker)) return std::nullopt;
  Call spelled = call;
  std::ranges::replace_if(spelled.arguments, is_marker,
                          Value::of_string(spell(subscripted_tensors(call))));
  return spelled;
}

bool are_subscripts_of(std::string_view text, const Call& call) {
  std::string compact(text);
  std::erase(compact, ' ');
  const size_t arrow = std::min(compact.find(kArrow), compact.size());
  const std::vector<std::string> inputs = split(compact.substr(0, arrow), ',');
  const std::vector<const Tensor*> operands = subscripted_tensors(call);
  if (inputs.size() != operands.size()) return false;
  std::map<char, int64_t> sizes;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (!names_axes(inputs[index], operands[index]->shape, sizes)) return false;
  }
  return std::ranges::all_of(
      compact.substr(std::min(arrow + kArrow.size(), compact.size())),
      [&](char letter) { return letter == '.' || sizes.erase(letter) == 1; });
}

}  // namespace tensorhound
