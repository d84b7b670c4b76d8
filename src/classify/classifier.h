// Predicts whether the library accepts a call. docs/formats.md describes the stored form.
#pragma once

#include <string>
#include <vector>

#include "classify/features.h"
#include "classify/model.h"

namespace tensorhound {

inline constexpr int kClassifierFormatVersion = 1;
inline constexpr double kUsualThreshold = 0.5;

// Of one overload.
struct Classifier {
  SignaturePtr signature;
  std::vector<Feature> features{};
  Model model{};
  // Whether it stopped many invalid calls that the rules let pass, and few valid ones.
  bool completes_rules = false;

  // The call's parameters must be those of the signature.
  double probability(const Call& call) const;
};

std::string classifiers_to_text(const std::vector<Classifier>& classifiers,
                                const std::string& library);
// Throws UserError where the text is damaged, or from a newer release.
std::vector<Classifier> read_classifiers(const std::string& text, const std::string& api);

}  // namespace tensorhound
