// Fills the Mustache templates of the folder `templates`.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace tensorhound {

// {{name}} is escaped for HTML, and {{{name}}} is not. An empty text counts as false.
std::string fill_template(const std::filesystem::path& path, const nlohmann::json& values);

// With U+FFFD for each character that XML and HTML cannot hold, not even escaped.
std::string without_forbidden_characters(std::string_view text);

}  // namespace tensorhound
