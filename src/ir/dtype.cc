#include "ir/dtype.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

namespace tensorhound {
namespace {

constexpr double kFloat32Max = std::numeric_limits<float>::max();
constexpr double kFloat64Max = std::numeric_limits<double>::max();

// Any IEEE-style format narrower than float32. It rounds by way of float32, as a script's literal
// does.
class SmallFloatEncoder {
 public:
  explicit SmallFloatEncoder(const DTypeTraits& dtype)
      : highest_(static_cast<float>(dtype.highest)),
        magnitude_bits_(dtype.exponent_bits + dtype.mantissa_bits),
        mantissa_bits_(dtype.mantissa_bits),
        bias_((1 << (dtype.exponent_bits - 1)) - 1) {}

  uint32_t operator()(double number) const {
    const uint32_t sign = std::signbit(number) ? 1U << magnitude_bits_ : 0;
    const uint32_t not_a_number = (1U << magnitude_bits_) - 1;
    if (std::isnan(number)) return not_a_number;
    if (std::isinf(number)) return sign | (not_a_number >> mantissa_bits_ << mantissa_bits_);
    const float magnitude = std::min(std::abs(static_cast<float>(number)), highest_);
    const int exponent =
        std::max(static_cast<int>(std::bit_cast<uint32_t>(magnitude) >> 23) - 127, 1 - bias_);
    const auto scale =
        std::bit_cast<double>(static_cast<uint64_t>(1023 + mantissa_bits_ - exponent) << 52);
    // The leading one, or a carry out of the mantissa, adds itself to the exponent field.
    const auto significand = static_cast<uint32_t>(std::nearbyint(magnitude * scale));
    return sign | ((static_cast<uint32_t>(exponent + bias_ - 1) << mantissa_bits_) + significand);
  }

 private:
  float highest_;
  int magnitude_bits_;
  int mantissa_bits_;
  int bias_;
};

template <typename Stored, typename Convert>
void encode_each(std::span<const double> parts, std::byte* target, const Convert& convert) {
  for (const double part : parts) {
    const auto stored = static_cast<Stored>(convert(part));
    std::memcpy(target, &stored, sizeof stored);
    target += sizeof stored;
  }
}

template <typename Convert>
void encode_narrow(size_t bytes, std::span<const double> parts, std::byte* target,
                   const Convert& to_bits) {
  switch (bytes) {
    case 1: encode_each<uint8_t>(parts, target, to_bits); break;
    case 2: encode_each<uint16_t>(parts, target, to_bits); break;
    default: encode_each<uint32_t>(parts, target, to_bits); break;
  }
}

template <typename Stored, typename Decoder = std::identity>
std::vector<double> decode_each(std::span<const std::byte> bytes, Decoder decode = {}) {
  std::vector<double> parts(bytes.size() / sizeof(Stored));
  for (size_t index = 0; index < parts.size(); ++index) {
    Stored stored;
    std::memcpy(&stored, &bytes[index * sizeof(Stored)], sizeof(Stored));
    parts[index] = static_cast<double>(decode(stored));
  }
  return parts;
}

template <typename Signed>
std::vector<double> decode_integers(const DTypeTraits& dtype, std::span<const std::byte> bytes) {
  return dtype.lowest < 0 ? decode_each<Signed>(bytes)
                          : decode_each<std::make_unsigned_t<Signed>>(bytes);
}

float of_bfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

double of_float16(uint16_t bits) {
  const uint64_t magnitude = bits & 0x7fff;
  const double size = magnitude > 0x7c00    ? NAN
                      : magnitude == 0x7c00 ? HUGE_VAL
                      : magnitude < 0x400
                          ? static_cast<double>(magnitude) * 0x1p-24
                          : std::bit_cast<double>((magnitude << 42) + (uint64_t{1023 - 15} << 52));
  return bits == magnitude ? size : -size;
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
    {"string", Category::kText, 4, -0x1p31, 0x1p31 - 1},
}};

bool DTypeTraits::has_infinity() const {
  return exponent_bits > 0 && std::ilogb(highest) < 1 << (exponent_bits - 1);
}

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes(static_cast<size_t>(DType::kString));
  for (size_t index = 0; index < dtypes.size(); ++index) dtypes[index] = static_cast<DType>(index);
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

void encode_parts(const DTypeTraits& dtype, std::span<const double> parts, std::byte* target) {
  const size_t bytes = dtype.bytes / dtype.parts();
  if (dtype.holds_whole_numbers() && bytes == sizeof(int64_t)) {
    if (dtype.lowest < 0) {
      encode_each<int64_t>(parts, target, saturate_to_int64);
    } else {
      encode_each<uint64_t>(parts, target, saturate_to_uint64);
    }
  } else if (dtype.holds_whole_numbers()) {
    encode_narrow(bytes, parts, target, [](double number) { return static_cast<int64_t>(number); });
  } else if (bytes == sizeof(double)) {
    encode_each<double>(parts, target, std::identity());
  } else if (bytes == sizeof(float)) {
    encode_each<float>(parts, target, std::identity());
  } else {
    encode_narrow(bytes, parts, target, SmallFloatEncoder(dtype));
  }
}

std::vector<double> decode_parts(const DTypeTraits& dtype, std::span<const std::byte> bytes) {
  if (dtype.category == Category::kBool)
    return decode_each<uint8_t>(bytes, [](uint8_t byte) { return byte != 0; });
  const bool is_whole = dtype.holds_whole_numbers();
  switch (dtype.bytes / dtype.parts()) {
    case 8: return is_whole ? decode_integers<int64_t>(dtype, bytes) : decode_each<double>(bytes);
    case 4: return is_whole ? decode_integers<int32_t>(dtype, bytes) : decode_each<float>(bytes);
    case 2:
      if (is_whole) return decode_integers<int16_t>(dtype, bytes);
      return dtype.exponent_bits == 8 ? decode_each<uint16_t>(bytes, of_bfloat16)
                                      : decode_each<uint16_t>(bytes, of_float16);
    default: return decode_integers<int8_t>(dtype, bytes);
  }
}

}  // namespace tensorhound
