// What is known of a failure, as data. A finding's title, fingerprint, group and rank are made from
// it, and nothing is read back out of those.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tensorhound {

// How the failure shows. Those from kDeath on need no second run to compare with.
enum class Sign : uint8_t {
  kNumber,
  kDType,
  kShape,
  kRaised,
  kCost,
  kDeath,
  kHeapCorruption,
  kAssert,
  kDeviceFault,  // an error after which the device cannot be used
  kHang,
};

// Why a naive algorithm would give a number that is off.
enum class NaiveCause : uint8_t { kNone, kRange, kRunningTotal, kLostDigits };

// A change to a call that may end its failure. They are tried in this order.
enum class Remedy : uint8_t {
  kNone,
  kNoOverlap,  // of what is written with what is read
  kSomeElements,
  kFiniteValues,
  kPlainLayout,
  kWiderDType,
  kSmallIndices,
  kDefault,
  kNumberOne,
  kEverydayValues,
};

struct Diagnosis {
  Sign sign = Sign::kNumber;
  std::string subject{};  // what was compared, such as "gradient"
  NaiveCause loss = NaiveCause::kNone;
  std::string error{};  // the gist of an exception, or the words of an assert
  // The function in which a crash or a hang was met, or the operators of a mutated model.
  std::string place{};
  std::string compiler{};         // that a program was sent to
  std::string stage{};            // the first of that compiler's that fails, or the mode of a model
  Remedy remedy = Remedy::kNone;  // the first after which the call passes
  std::string parameter{};        // that the remedy changes, unless it changes all
  std::string inner_operator{};   // the library's, where that is what fails in another's function
  // Real work seldom makes the call, for a reason that its arguments alone do not show.
  bool is_rare = false;

  bool is_comparison() const { return sign < Sign::kDeath; }
  bool operator==(const Diagnosis&) const = default;
};

// As JSON.
std::string diagnosis_to_text(const Diagnosis& diagnosis);
// Knows nothing where the text is damaged, since the finding's script still works.
Diagnosis diagnosis_from_text(std::string_view text);

// "with finite values", "without `dim`". Empty where no remedy is known.
std::string cure_in_words(const Diagnosis& diagnosis);

// With the name of a converter after it, the subject of a call that went through that.
inline constexpr std::string_view kConvertedSubject = "through ";

}  // namespace tensorhound
