#include "call/dtype.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace tensorhound {
namespace {

constexpr double kFloat32Max = std::numeric_limits<float>::max();
constexpr double kFloat64Max = std::numeric_limits<double>::max();

// Any IEEE-style format narrower than float32.
uint64_t encode_small_float(const DTypeTraits& dtype, double number) {
  const int magnitude_bits = dtype.exponent_bits + dtype.mantissa_bits;
  const uint64_t sign = std::signbit(number) ? uint64_t{1} << magnitude_bits : 0;
  const uint64_t not_a_number = (uint64_t{1} << magnitude_bits) - 1;
  const int bias = (1 << (dtype.exponent_bits - 1)) - 1;
  if (std::isnan(number)) return not_a_number;
  if (std::isinf(number)) {
    return sign | (not_a_number >> dtype.mantissa_bits << dtype.mantissa_bits);
  }
  const double magnitude = std::min(std::abs(number), dtype.highest);
  if (magnitude == 0) return sign;
  const int exponent = std::max(std::ilogb(magnitude), 1 - bias);
  // The leading one, or a carry out of the mantissa, adds itself to the exponent field.
  const auto significand =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, dtype.mantissa_bits - exponent)));
  return sign | ((static_cast<uint64_t>(exponent + bias - 1) << dtype.mantissa_bits) + significand);
}

}  // namespace

constexpr std::array<DTypeTraits, kDTypeCount> kDTypeTraits = {{
    {"bool", Category::kBool, 1, 0, 1},
    {"int8", Category::kInteger, 1, -128, 127},
    {"int16", Category::kInteger, 2, -32768, 32767},
    {"int32", Category::kInteger, 4, -0x1p31, 0x1p31 - 1},
    {"int64", Category::kInteger, 8, -0x1p63, 0x1p63},
    {"uint8", Category::kInteger, 1, 0, 255},
    {"uint16", Category::kInteger, 2, 0, 65535},
    {"uint32", Category::kInteger, 4, 0, 0x1p32 - 1},
    {"uint64", Category::kInteger, 8, 0, 0x1p64},
    {"float8_e4m3fn", Category::kFloating, 1, -448, 448, 4, 3},
    {"float8_e5m2", Category::kFloating, 1, -57344, 57344, 5, 2},
    {"float16", Category::kFloating, 2, -65504, 65504, 5, 10},
    {"bfloat16", Category::kFloating, 2, -0x1.fep127, 0x1.fep127, 8, 7},
    {"float32", Category::kFloating, 4, -kFloat32Max, kFloat32Max, 8, 23},
    {"float64", Category::kFloating, 8, -kFloat64Max, kFloat64Max, 11, 52},
    {"complex32", Category::kComplex, 4, -65504, 65504, 5, 10},
    {"complex64", Category::kComplex, 8, -kFloat32Max, kFloat32Max, 8, 23},
    {"complex128", Category::kComplex, 16, -kFloat64Max, kFloat64Max, 11, 52},
    {"qint8", Category::kQuantized, 1, -128, 127},
    {"quint8", Category::kQuantized, 1, 0, 255},
    {"qint32", Category::kQuantized, 4, -0x1p31, 0x1p31 - 1},
}};

bool DTypeTraits::has_infinity() const {
  return exponent_bits > 0 && std::ilogb(highest) < 1 << (exponent_bits - 1);
}

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes(kDTypeCount);
  for (size_t index = 0; index < kDTypeCount; ++index) dtypes[index] = static_cast<DType>(index);
  return dtypes;
}

std::optional<DType> dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(kDTypeTraits, name, &DTypeTraits::name);
  if (found == kDTypeTraits.end()) return std::nullopt;
  return static_cast<DType>(found - kDTypeTraits.begin());
}

std::vector<std::string> dtype_names() {
  std::vector<std::string> names;
  names.reserve(kDTypeCount);
  for (const DTypeTraits& dtype : kDTypeTraits) names.emplace_back(dtype.name);
  return names;
}

int64_t saturate_to_int64(double number) {
  if (number >= 0x1p63) return std::numeric_limits<int64_t>::max();
  return number > -0x1p63 ? static_cast<int64_t>(number) : std::numeric_limits<int64_t>::min();
}

uint64_t saturate_to_uint64(double number) {
  if (number >= 0x1p64) return std::numeric_limits<uint64_t>::max();
  return number > 0 ? static_cast<uint64_t>(number) : 0;
}

void encode_part(const DTypeTraits& dtype, double number, std::byte* target) {
  static_assert(std::endian::native == std::endian::little, "the low bytes are copied");
  const size_t bytes = dtype.bytes / dtype.parts();
  uint64_t bits = 0;
  if (dtype.holds_whole_numbers()) {
    bits = dtype.lowest < 0 ? static_cast<uint64_t>(saturate_to_int64(number))
                            : saturate_to_uint64(number);
  } else if (bytes == sizeof(double)) {
    bits = std::bit_cast<uint64_t>(number);
  } else if (bytes == sizeof(float)) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(number));
  } else {
    bits = encode_small_float(dtype, number);
  }
  std::memcpy(target, &bits, bytes);
}

}  // namespace tensorhound
