#include "ir/diagnosis.h"

#include <fmt/format.h>

#include <array>

#include "support/json.h"
#include "support/json_defaults.h"

namespace tensorhound {

NLOHMANN_JSON_SERIALIZE_ENUM(Sign, {{Sign::kNumber, "number"},
                                    {Sign::kDType, "dtype"},
                                    {Sign::kShape, "shape"},
                                    {Sign::kRaised, "raised"},
                                    {Sign::kCost, "cost"},
                                    {Sign::kDeath, "death"},
                                    {Sign::kHeapCorruption, "heap corruption"},
                                    {Sign::kAssert, "assert"},
                                    {Sign::kDeviceFault, "device fault"},
                                    {Sign::kHang, "hang"}})
NLOHMANN_JSON_SERIALIZE_ENUM(NaiveCause, {{NaiveCause::kNone, ""},
                                          {NaiveCause::kRange, "range"},
                                          {NaiveCause::kRunningTotal, "running total"},
                                          {NaiveCause::kLostDigits, "lost digits"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Remedy, {{Remedy::kNone, ""},
                                      {Remedy::kNoOverlap, "no overlap"},
                                      {Remedy::kSomeElements, "some elements"},
                                      {Remedy::kFiniteValues, "finite values"},
                                      {Remedy::kPlainLayout, "plain layout"},
                                      {Remedy::kWiderDType, "wider dtype"},
                                      {Remedy::kSmallIndices, "small indices"},
                                      {Remedy::kDefault, "default"},
                                      {Remedy::kNumberOne, "number one"},
                                      {Remedy::kEverydayValues, "everyday values"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Diagnosis, sign, subject, loss, error, place,
                                                compiler, stage, remedy, parameter, inner_operator,
                                                is_rare)

std::string diagnosis_to_text(const Diagnosis& diagnosis) {
  return json_text(nlohmann::json(diagnosis));
}

Diagnosis diagnosis_from_text(std::string_view text) try {
  return nlohmann::json::parse(text);
} catch (const nlohmann::json::exception&) {
  return {};
}

std::string cure_in_words(const Diagnosis& diagnosis) {
  constexpr std::array kWords = {"",
                                 "without overlapping memory",
                                 "without empty tensors",
                                 "with finite values",
                                 "with dense, contiguous tensors",
                                 "in a wider dtype",
                                 "with zeros or ones in `{}`",
                                 "without `{}`",
                                 "with 1 for `{}`",
                                 "with distinct values between 0 and 1"};
  return fmt::format(fmt::runtime(kWords[static_cast<size_t>(diagnosis.remedy)]),
                     diagnosis.parameter);
}

}  // namespace tensorhound
