#include "store/fingerprint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace tensorhound {
namespace {

// Such as AveragePool3d. Masking takes every word with a digit for a value.
bool names_a_dimension(const std::string& word) {
  const std::string lower = lowercase(word);
  return !is_digit(word.front()) &&
         (contains(lower, "1d") || contains(lower, "2d") || contains(lower, "3d"));
}

}  // namespace

std::string id_from(std::string_view text) {
  return fmt::format("{:08x}", stable_hash(text) >> 32);
}

std::string fingerprint_of(const Finding& finding, std::string_view operation) {
  std::vector<std::string> fields = split(finding.fingerprint_v1, '|');
  fields.front() = "v2";
  if (!operation.empty() && !finding.got.empty() && fields.size() > 2) {
    fields[2] = fmt::format("{}|{}", operation, finding.oracle);
  } else if (finding.kind == "assert") {
    std::ranges::copy_if(words_of(finding.title), std::back_inserter(fields), names_a_dimension);
    // Unlike a library's own assert, it does not say in which file it was raised.
    if (finding.symptom == "SystemError") fields.push_back(finding.api);
  } else if (fields.back() == finding.api && !finding.fails_by_itself()) {
    fields.push_back(finding.oracle);  // no function was named, so only this tells the causes apart
  }
  return fmt::to_string(fmt::join(fields, "|"));
}

std::string group_of(const Finding& finding) {
  // Stages, fusion and the like are too broad, and have no function to their name.
  const std::string cause = finding.test ? finding.test->cause : "";
  const bool is_named =
      std::ranges::any_of(std::array{"pattern ", "pass ", "lowering ", "optimizer "},
                          [&](const char* kind) { return cause.starts_with(kind); });
  return is_named ? id_from(split(finding.library, ' ').front() + cause) : finding.id;
}

void set_identity(Finding& finding, std::string_view essence_v1, std::string_view operation) {
  finding.fingerprint_v1 =
      printable(fmt::format("{}{}|{}", kFingerprintV1Prefix, finding.kind, essence_v1), 600);
  refresh_identity(finding, operation);
}

void refresh_identity(Finding& finding, std::string_view operation) {
  finding.fingerprint = fingerprint_of(finding, operation);
  // Where version 2 adds nothing, the id is the one that version 1 gave.
  finding.id = id_from("v1" + finding.fingerprint.substr(2));
}

}  // namespace tensorhound
