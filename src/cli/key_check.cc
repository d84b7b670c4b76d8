#include "cli/key_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr size_t kMostWarnings = 20;

}  // namespace

void KeyCheck::check_keys(const json& object, const std::vector<std::string>& known) {
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(known, key) > 0 || warned_.contains(key)) continue;
    const std::string shown = printable(key, 40);
    // Short words are all within a few letters of each other.
    const size_t reach = shown.size() > 5 ? 2 : 1;
    for (const std::string& name : known) {
      if (!object.contains(name) && edit_distance(lowercase(shown), name) <= reach)
        throw UserError(fmt::format(R"("{}" is not a key. Did you mean "{}"?)", shown, name));
    }
    if (warned_.size() == kMostWarnings) continue;
    warned_.insert(key);
    fmt::print(stderr, "warning: the key \"{}\" means nothing in a call, and is ignored\n", shown);
  }
}

void KeyCheck::check_value(const json& value) {
  static const std::vector<std::string> tags = {"tensor", "dtype", "float", "constant", "complex"};
  static const std::vector<std::string> of_tensors = {
      "dtype", "shape",        "layout",   "fill",    "low",    "high", "seed",
      "form",  "quantization", "elements", "strides", "offset", "mask"};
  if (value.is_array()) {
    for (const json& item : value) check_value(item);
  }
  if (!value.is_object()) return;
  check_keys(value, tags);
  if (const auto tensor = value.find("tensor"); tensor != value.end() && tensor->is_object())
    check_keys(*tensor, of_tensors);
}

void KeyCheck::check_arguments(const json& stage) {
  for (const char* key : {"args", "kwargs"}) {
    if (!stage.contains(key)) continue;
    for (const json& value : stage[key]) check_value(value);
  }
}

void KeyCheck::check(const json& call) {
  static const std::vector<std::string> of_calls = {"format",   "api",    "args",     "kwargs",
                                                    "init",     "intent", "accepted", "called_at",
                                                    "backward", "import", "folder"};
  if (!call.is_object()) return;
  check_keys(call, of_calls);
  check_arguments(call);
  if (!call.contains("init") || !call["init"].is_object()) return;
  check_keys(call["init"], {"args", "kwargs"});
  check_arguments(call["init"]);
}

}  // namespace tensorhound
