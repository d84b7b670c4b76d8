#include "store/migrations/old_diagnosis.h"

#include "store/fingerprint.h"
#include "support/text.h"

namespace tensorhound {
namespace {

Sign sign_in(const Finding& finding, const std::string& title) {
  if (contains(title, "a fault on the device: ")) return Sign::kDeviceFault;
  if (finding.kind == "assert") return Sign::kAssert;
  if (finding.kind == "hang") return Sign::kHang;
  if (finding.kind == "exception") return Sign::kRaised;
  if (contains(finding.fingerprint, "|heap corruption|")) return Sign::kHeapCorruption;
  if (finding.got.empty()) return Sign::kDeath;
  if (title.ends_with(" dtype") && finding.severity.empty()) return Sign::kDType;
  return title.ends_with(" shape") ? Sign::kShape : Sign::kNumber;
}

}  // namespace

Diagnosis diagnosis_in_words_of(const Finding& finding) {
  std::vector<std::string> fields = split(finding.fingerprint, '|');
  fields.resize(6);
  std::string title = finding.title;
  // What it says of a model was put before the failure's own words.
  if (finding.is_of_a_model()) title.erase(0, title.find(": ", title.find(" mode on ")) + 1);
  Diagnosis diagnosis{.sign = sign_in(finding, title)};
  if (finding.kind == "assert") diagnosis.error = title;
  for (size_t loss = 1; loss < kLossEndings.size(); ++loss) {
    if (finding.fingerprint.ends_with(kLossEndings[loss]))
      diagnosis.loss = static_cast<NaiveCause>(loss);
  }
  if (finding.is_of_a_compiled_program()) {
    diagnosis.compiler = replaced(fields[2], "under ", "");
    diagnosis.subject = fields[3];
    if (finding.kind == "exception" || finding.kind == "assert") diagnosis.error = fields[5];
  } else if (fields[2].ends_with(" model")) {
    diagnosis.stage = fields[4];
    diagnosis.place = fields[5];
  } else if (diagnosis.is_comparison()) {
    diagnosis.subject = fields[4];
  } else if (diagnosis.sign == Sign::kDeath && fields[3] != finding.api) {
    diagnosis.place = fields[3];
  }
  return diagnosis;
}

}  // namespace tensorhound
