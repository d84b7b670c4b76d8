#include "classify/classifier.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <memory>
#include <nlohmann/json.hpp>
#include <string_view>

#include "spec/rules/declarations.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr std::array<std::pair<Sort, std::string_view>, 3> kSorts = {
    {{Sort::kTruth, "truth"}, {Sort::kNumber, "number"}, {Sort::kDType, "dtype"}}};

Classifier read_classifier(const json& stored) {
  const std::string signature = stored.at("signature");
  TokenStream tokens(signature);
  Classifier classifier{std::make_shared<const Signature>(read_signature(tokens))};
  for (const json& feature : stored.at("features")) {
    const auto* sort = std::ranges::find_if(
        kSorts, [&](const auto& each) { return feature.at(1) == each.second; });
    if (sort == kSorts.end()) throw std::invalid_argument("an unknown sort of feature");
    classifier.features.push_back(make_feature(feature.at(0), sort->first, *classifier.signature));
  }
  classifier.model = model_from_json(stored.at("model"), classifier.features.size());
  classifier.completes_rules = stored.at("completes_rules");
  return classifier;
}

}  // namespace

double Classifier::probability(const Call& call) const {
  std::vector<float> row(features.size());
  std::ranges::transform(features, row.begin(),
                         [&](const Feature& feature) { return feature.value_for(call); });
  return model.probability(row);
}

std::string classifiers_to_text(const std::vector<Classifier>& classifiers,
                                const std::string& library) {
  json overloads = json::array();
  for (const Classifier& classifier : classifiers) {
    json features = json::array();
    for (const Feature& feature : classifier.features)
      features.push_back(
          json::array({feature.text, std::ranges::find(kSorts, feature.sort, [](const auto& each) {
                                       return each.first;
                                     })->second}));
    overloads.push_back({{"signature", to_text(*classifier.signature)},
                         {"features", features},
                         {"model", model_to_json(classifier.model)},
                         {"completes_rules", classifier.completes_rules}});
  }
  return json_text(
      json{{"format", kClassifierFormatVersion}, {"library", library}, {"overloads", overloads}});
}

std::vector<Classifier> read_classifiers(const std::string& text, const std::string& api) try {
  const json stored = json::parse(text);
  if (stored.at("format") > kClassifierFormatVersion)
    throw std::invalid_argument("it is from a newer tensorhound");
  std::vector<Classifier> classifiers;
  std::ranges::transform(stored.at("overloads"), std::back_inserter(classifiers), read_classifier);
  return classifiers;
} catch (const std::exception& error) {
  throw UserError(
      fmt::format("the stored classifier of {0} cannot be read ({1}). Train it again with "
                  "`tensorhound learn {0} --classifier`.",
                  api, printable(error.what(), 120)));
}

}  // namespace tensorhound
