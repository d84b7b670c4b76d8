#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ir/tensor.h"

namespace tensorhound {

enum class Kind : uint8_t {
  kAbsent,  // an optional argument that is not passed
  kNone,
  kBool,
  kInt,
  kFloat,
  kString,
  kConstant,  // an object of the library, by dotted name: torch.channels_last
  kDType,
  kTensor,
  kList,
  kComplex,    // a scalar; rules see its kind, and not its parts
  kReference,  // to a value of a program; no parameter's type has this kind
};
inline constexpr std::array<std::string_view, 11> kKindNames = {
    "absent",   "none",  "bool",   "int",  "float",         "str",
    "constant", "dtype", "tensor", "list", "complex_number"};

// Of a list. The solver makes only those of up to kMaxLength.
inline constexpr size_t kMostItems = 64;

inline std::string_view name_of(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

// One argument. Only the fields of its kind are set; the others keep their defaults, so that equal
// values compare equal.
struct Value {
  Kind kind = Kind::kAbsent;
  DType dtype = DType::kBool;
  int64_t integer = 0;  // also a bool, or a ValueId
  double real = 0;
  double imaginary = 0;
  std::string text{};  // a string or a constant
  Tensor tensor{};
  std::vector<Value> items{};  // all of one kind, and none a list

  static Value none() { return {.kind = Kind::kNone}; }
  static Value of_bool(bool flag) { return {.kind = Kind::kBool, .integer = flag ? 1 : 0}; }
  static Value of_int(int64_t number) { return {.kind = Kind::kInt, .integer = number}; }
  static Value of_float(double number) { return {.kind = Kind::kFloat, .real = number}; }
  static Value of_complex(double real, double imaginary) {
    return {.kind = Kind::kComplex, .real = real, .imaginary = imaginary};
  }
  static Value of_reference(int64_t id) { return {.kind = Kind::kReference, .integer = id}; }
  static Value of_dtype(DType dtype) { return {.kind = Kind::kDType, .dtype = dtype}; }
  static Value of_tensor(const Tensor& tensor) { return {.kind = Kind::kTensor, .tensor = tensor}; }
  static Value of_string(std::string text) {
    return {.kind = Kind::kString, .text = std::move(text)};
  }
  static Value of_constant(std::string name) {
    return {.kind = Kind::kConstant, .text = std::move(name)};
  }
  static Value of_list(std::vector<Value> items) {
    return {.kind = Kind::kList, .items = std::move(items)};
  }

  bool is_given() const { return kind != Kind::kAbsent; }
  bool is_number() const { return kind >= Kind::kBool && kind <= Kind::kFloat; }
  bool may_be_listed() const {
    return is_number() || kind == Kind::kTensor || kind == Kind::kDType || kind == Kind::kString;
  }
  double number() const { return kind == Kind::kFloat ? real : static_cast<double>(integer); }

  // NaN equals itself here, or a mode or a call that holds one could never be found again.
  bool operator==(const Value& other) const {
    const auto is_same = [](double one, double two) {
      return one == two || (std::isnan(one) && std::isnan(two));
    };
    return kind == other.kind && integer == other.integer && is_same(real, other.real) &&
           is_same(imaginary, other.imaginary) && dtype == other.dtype && tensor == other.tensor &&
           text == other.text && items == other.items;
  }
};

// Visits the items of a list, or else the value itself.
template <typename ValueType, typename Visitor>
void for_each_leaf(ValueType& value, const Visitor& visit) {
  if (value.kind != Kind::kList) {
    visit(value);
    return;
  }
  for (auto& item : value.items) visit(item);
}

}  // namespace tensorhound
