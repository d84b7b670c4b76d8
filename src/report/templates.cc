#include "report/templates.h"

#include <kainjow/mustache.hpp>

#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using Data = kainjow::mustache::data;

Data data_from(const nlohmann::json& value) {
  if (value.is_boolean()) return Data(value.get<bool>());
  if (value.is_string())
    return value.get_ref<const std::string&>().empty() ? Data(false)
                                                       : Data(value.get<std::string>());
  Data data(value.is_array() ? Data::type::list : Data::type::object);
  for (const auto& [key, item] : value.items())
    value.is_array() ? data.push_back(data_from(item)) : data.set(key, data_from(item));
  return data;
}

}  // namespace

std::string fill_template(const std::filesystem::path& path, const nlohmann::json& values) {
  return without_forbidden_characters(
      kainjow::mustache::mustache(read_bytes(path, "template")).render(data_from(values)));
}

std::string without_forbidden_characters(std::string_view text) {
  constexpr std::string_view kReplacement = "\uFFFD";
  std::string result;
  for (const char letter : valid_utf8(text)) {
    const bool is_control =
        static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t';
    result += is_control ? kReplacement : std::string_view(&letter, 1);
    if (result.ends_with("\uFFFE") || result.ends_with("\uFFFF"))
      result.back() = kReplacement.back();
  }
  return result;
}

}  // namespace tensorhound
