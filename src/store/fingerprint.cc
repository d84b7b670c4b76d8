#include "store/fingerprint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "store/migrations/fingerprint_v1.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr std::string_view kWithout = "|without ";
constexpr size_t kLongestFingerprint = 600;

// Such as AveragePool3d. Masking takes every word with a digit for a value.
bool names_a_dimension(const std::string& word) {
  const std::string lower = lowercase(word);
  return !is_digit(word.front()) &&
         (contains(lower, "1d") || contains(lower, "2d") || contains(lower, "3d"));
}

// A finding has had this id since version 1, where that version told it apart.
std::string id_of_fingerprint(const std::string& fingerprint) {
  return id_from("v1" + fingerprint.substr(2));
}

}  // namespace

std::string id_from(std::string_view text) {
  return fmt::format("{:08x}", stable_hash(text) >> 32);
}

void set_identity(Finding& finding, std::string_view essence) {
  finding.fingerprint =
      printable(fmt::format("v2|{}|{}", finding.kind, essence), kLongestFingerprint);
  finding.fingerprint_v1 = fingerprint_v1_of(finding.kind, essence);
  if (finding.kind == "assert") {
    for (const std::string& word : words_of(finding.diagnosis.error))
      finding.fingerprint += names_a_dimension(word) ? "|" + word : "";
    // Unlike a library's own assert, it does not say in which file it was raised.
    if (finding.symptom == "SystemError") finding.fingerprint += "|" + finding.api;
  }
  refresh_identity(finding);
}

void refresh_identity(Finding& finding) {
  // No function was named, so only the oracle tells the causes apart.
  if (finding.kind != "assert" && finding.fingerprint.ends_with("|" + finding.api) &&
      !finding.fails_by_itself())
    finding.fingerprint += "|" + finding.oracle;
  finding.id = id_of_fingerprint(finding.fingerprint);
}

void set_identity_of_difference(Finding& finding, std::string_view operation,
                                std::string_view trigger) {
  const Diagnosis& diagnosis = finding.diagnosis;
  finding.fingerprint =
      fmt::format("v2|{}|{}|{}|{}", finding.kind, operation, finding.oracle,
                  printable(fmt::format("{}|{}", diagnosis.subject, trigger), kLongestFingerprint));
  finding.id = id_of_fingerprint(finding.fingerprint);
  if (diagnosis.loss == NaiveCause::kNone) return;
  // Or one loss of precision would hide another, and a wrong result too.
  finding.fingerprint += kLossEndings[static_cast<size_t>(diagnosis.loss)];
  finding.id = id_from(finding.fingerprint);
}

void set_apart(Finding& finding, std::string_view unmet_need) {
  finding.fingerprint += fmt::format("{}{}", kWithout, unmet_need);
  finding.id = id_from(finding.fingerprint);
}

std::string_view family_of(std::string_view fingerprint) {
  return fingerprint.substr(0, fingerprint.find(kWithout));
}

std::string group_of(const Finding& finding) {
  // Stages, fusion and the like are too broad, and have no function to their name.
  const std::string cause = finding.test ? finding.test->cause : "";
  const bool is_named =
      std::ranges::any_of(std::array{"pattern ", "pass ", "lowering ", "optimizer "},
                          [&](const char* kind) { return cause.starts_with(kind); });
  return is_named ? id_from(split(finding.library, ' ').front() + cause) : finding.id;
}

}  // namespace tensorhound
