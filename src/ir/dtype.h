#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tensorhound {

// Stored classifiers hold these numbers, so new ones go at the end.
enum class DType : uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat8E4M3,
  kFloat8E5M2,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kComplex32,
  kComplex64,
  kComplex128,
  kQInt8,
  kQUInt8,
  kQInt32,
  kString,  // of a tensor in one of the forms of text, whose elements pick the strings
};

// In promotion order, but for the last two.
enum class Category : uint8_t { kBool, kInteger, kFloating, kComplex, kQuantized, kText };

struct DTypeTraits {
  std::string_view name;
  Category category;
  size_t bytes;
  // The finite range; of each part, for a complex dtype.
  double lowest;
  double highest;
  // Of each part. Zero where the dtype holds whole numbers.
  int exponent_bits = 0;
  int mantissa_bits = 0;

  bool holds_whole_numbers() const { return exponent_bits == 0; }
  bool is_float8() const { return category == Category::kFloating && bytes == 1; }
  // Some formats spend their top exponent on numbers.
  bool has_infinity() const;
  size_t parts() const { return category == Category::kComplex ? 2 : 1; }
};

inline constexpr size_t kDTypeCount = static_cast<size_t>(DType::kString) + 1;
extern const std::array<DTypeTraits, kDTypeCount> kDTypeTraits;

inline const DTypeTraits& traits(DType dtype) { return kDTypeTraits[static_cast<size_t>(dtype)]; }
std::optional<DType> dtype_named(std::string_view name);
// Those of numbers.
std::vector<DType> all_dtypes();
std::vector<std::string> dtype_names();

// Writes parts of elements, which lie in the dtype's range, in its own format.
void encode_parts(const DTypeTraits& dtype, std::span<const double> parts, std::byte* target);
// The way back, but not for floats of 8 bits. A double cuts off the last digits of a large integer.
std::vector<double> decode_parts(const DTypeTraits& dtype, std::span<const std::byte> bytes);

int64_t saturate_to_int64(double number);
uint64_t saturate_to_uint64(double number);

}  // namespace tensorhound
