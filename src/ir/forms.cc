#include "ir/forms.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "ir/elements.h"
#include "support/random.h"

namespace tensorhound {
namespace {

constexpr std::array<std::string_view, 16> kTexts = {
    "",     "a",      "ab",     "hello world",      " A b ",      "a,b,,c",
    "1.5",  "-7",     "\u00e9", "\u65e5\u672c",     "\U0001f600", "a\tb\n",
    "YQ==", "(a|b)*", "ABC",    "a b c d e f g h i"};

// Tiny files in hexadecimal, in the order of their forms.
constexpr std::array<std::string_view, 5> kFiles = {
    "89504e470d0a1a0a0000000d49484452000000030000000208020000001216f14d0000001849444154089963"
    "64e093d1d2d2d2d2d262aceb990561010020ca03c9f541b81e0000000049454e44ae426082",
    "ffd8ffe000104a46494600010101012c012c0000ffdb004300281c1e231e19282321232d2b28303c64413c37"
    "373c7b585d4964918099968f808c8aa0b4e6c3a0aadaad8a8cc8ffcbdaeef5ffffff9bc1fffffffaffe6fdff"
    "f8ffc0000b080008000801011100ffc40014000100000000000000000000000000000003ffc4001d10000102"
    "0700000000000000000000000001021200032122314171ffda0008010100003f0032109be531bb486d399263"
    "ffd9",
    "47494638396101000100800000ffffff0000002c00000000010001000002024401003b",
    "424d460000000000000036000000280000000200000002000000010018000000000010000000000000000000"
    "000000000000000000000000ffffffff0000ff000000ff000000",
    "524946462c00000057415645666d74201000000001000100401f0000803e0000020010006461746108000000"
    "0000004000c00020"};

std::string sound_string(Form form, int64_t code) {
  if (form == Form::kDigits) return std::to_string(code);
  if (form == Form::kText) return std::string(kTexts[static_cast<size_t>(code) % kTexts.size()]);
  const std::string_view digits =
      kFiles[static_cast<size_t>(form) - static_cast<size_t>(Form::kPng)];
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2)
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16));
  return bytes;
}

// Text becomes bad UTF-8, and a file gets a wrong field or an early end.
void damage(std::string& bytes, Random& random) {
  const size_t place = random.below(bytes.size() + 1);
  if (random.chance(0.25)) bytes.resize(place);
  const size_t count = random.pick(std::array<size_t, 4>{1, 1, 2, 4});
  bytes.replace(place, count, count,
                random.pick(std::array{'\xff', '\xff', '\x80', '\xc3', '\x7f', '\0'}));
}

std::string bytes_literal(std::string_view bytes) {
  std::string text = "b\"";
  for (const char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    text += is_plain ? std::string(1, byte)
                     : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return text + '"';
}

std::string strings_of(const Tensor& tensor, Random& random) {
  Tensor codes = tensor;
  codes.period = 0;
  std::vector<std::string> literals;
  for (const double code : build_storage(codes).parts) {
    std::string bytes = sound_string(tensor.form, static_cast<int64_t>(code));
    if (tensor.fill == Fill::kEdges) damage(bytes, random);
    literals.push_back(bytes_literal(bytes));
  }
  return fmt::format("[{}]", fmt::join(literals, ", "));
}

// Near the range, or so far from it that no memory lies there.
int64_t outside_of(int64_t end, Random& random) {
  return random.pick(
      std::array<int64_t, 5>{-1, end, end + 1, int64_t{1} << 40, -(int64_t{1} << 40)});
}

std::vector<int64_t> structure_of(const Tensor& tensor, Random& random) {
  const Shape& shape = tensor.shape;
  std::vector<int64_t> numbers;
  if (tensor.form == Form::kRagged) {
    for (int64_t row = 0; row < shape[0]; ++row) numbers.push_back(random.between(0, shape[1]));
  } else if (tensor.form == Form::kBrokenRagged) {
    const auto count = static_cast<int64_t>(shape.elements());
    for (int64_t row = 0; row <= shape[0]; ++row) numbers.push_back(count / shape[0] * row);
    random.pick(numbers) = outside_of(count + 1, random);
  } else if (tensor.form == Form::kBrokenSparse) {
    numbers.resize(shape.size());
    const size_t axis = random.below(shape.size());
    numbers[axis] = outside_of(shape[axis], random);
  }
  return numbers;
}

}  // namespace

Tensor without_form(Tensor tensor) {
  tensor.form = Form::kPlain;
  tensor.fit_to_dtype();
  return tensor;
}

std::optional<FormParts> parts_of_form(const Tensor& tensor) {
  const Form form = tensor.form;
  if (tensor.is_scaled()) {
    Tensor integers = tensor;
    integers.dtype = dtype_named(traits(tensor.dtype).name.substr(1)).value();
    integers.fit_to_dtype();
    const auto [scale, zero_point] = tensor.quantization;
    return FormParts{kScaledPattern, integers, fmt::format("[{}, {}]", scale, zero_point)};
  }
  if (form == Form::kPlain) return std::nullopt;
  Random random(tensor.seed);
  if (is_text(form)) return FormParts{name_of(Form::kText), {}, strings_of(tensor, random)};
  const bool has_structure =
      form == Form::kRagged || form == Form::kBrokenSparse || form == Form::kBrokenRagged;
  const size_t least_rank = form == Form::kBrokenSparse ? 1 : 2;
  if (has_structure && (tensor.shape.size() < least_rank || tensor.shape.elements() == 0))
    return std::nullopt;
  Tensor dense = without_form(tensor);
  dense.layout = Layout::kContiguous;
  return FormParts{name_of(form), dense,
                   fmt::format("[{}]", fmt::join(structure_of(tensor, random), ", "))};
}

}  // namespace tensorhound
