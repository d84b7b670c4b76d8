#pragma once

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/value.h"

namespace tensorhound {

// Sets of parameters are 64-bit masks.
inline constexpr size_t kMaxParameters = 64;

class KindSet {
 public:
  constexpr KindSet() = default;
  constexpr KindSet(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) add(kind);
  }

  constexpr void add(Kind kind) { bits_ |= bit(kind); }
  void add(KindSet other) { bits_ |= other.bits_; }
  void remove(Kind kind) { bits_ &= ~bit(kind); }
  bool has(Kind kind) const { return (bits_ & bit(kind)) != 0; }
  bool has_all(KindSet other) const { return (bits_ & other.bits_) == other.bits_; }
  bool overlaps(KindSet other) const { return (bits_ & other.bits_) != 0; }
  bool empty() const { return bits_ == 0; }
  int size() const { return std::popcount(bits_); }
  std::vector<Kind> members() const;

  bool operator==(const KindSet&) const = default;

 private:
  static constexpr unsigned bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }
  unsigned bits_ = 0;
};

inline constexpr KindSet kNumberKinds = {Kind::kBool, Kind::kInt, Kind::kFloat};
inline constexpr KindSet kTextKinds = {Kind::kString, Kind::kConstant};

// The values that a parameter may take.
struct Type {
  KindSet kinds{};
  KindSet item_kinds{};        // of a list: numbers, tensors, dtypes or strings
  bool is_tuple = false;       // how a list is passed
  bool may_be_sparse = false;  // its tensors
  std::vector<std::string> strings{};
  std::vector<std::string> constants{};
  std::vector<Form> forms = {Form::kPlain};  // of its tensors, in order

  bool has_form(Form form) const { return std::ranges::binary_search(forms, form); }
  bool has_text() const { return is_text(forms.back()); }
  // The first whose tensors can have this dtype.
  std::optional<Form> form_for(DType dtype) const;
  void add_form(Form form);
  bool has_tensors() const { return kinds.has(Kind::kTensor) || item_kinds.has(Kind::kTensor); }
  bool takes_strings() const { return kinds.has(Kind::kString) || item_kinds.has(Kind::kString); }
  bool admits(const Value& value) const;
  void widen(const Type& other);
  void widen_to_admit(const Value& value);

  bool operator==(const Type&) const = default;
};

enum class Passing : uint8_t { kPositionalOnly, kEither, kVariadic, kKeywordOnly };

struct Parameter {
  std::string name;
  Type type{};
  Passing passing = Passing::kEither;
  bool is_optional = false;
  Value default_value{};  // absent where it is not known

  bool operator==(const Parameter&) const = default;
};

// One overload of an API.
struct Signature {
  std::string api;
  std::vector<Parameter> parameters{};
  // Set for a class that is constructed and then called: how many of the parameters, from the
  // first, go to the constructor.
  std::optional<size_t> constructor_arity{};

  std::optional<size_t> index_of(std::string_view name) const;
  // Whether the parameters are the same, however wide their types.
  bool is_same_overload(const Signature& other) const;

  bool operator==(const Signature&) const = default;
};

using SignaturePtr = std::shared_ptr<const Signature>;

}  // namespace tensorhound
