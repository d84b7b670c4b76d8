// Looks for keys that mean nothing in the JSON calls which a user wrote.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <vector>

namespace tensorhound {

class KeyCheck {
 public:
  // Throws UserError for what looks like a typing error. Any other key may be the generator's own,
  // and gets one warning.
  void check(const nlohmann::json& call);

 private:
  void check_keys(const nlohmann::json& object, const std::vector<std::string>& known);
  void check_value(const nlohmann::json& value);
  void check_arguments(const nlohmann::json& stage);

  std::set<std::string> warned_;
};

}  // namespace tensorhound
