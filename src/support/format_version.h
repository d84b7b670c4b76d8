#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

#include "support/text.h"

namespace tensorhound {

// Why a file that gives this as its format cannot be read; empty if it can.
inline std::string problem_with_format(std::string_view given, int newest) {
  const bool is_number = std::ranges::all_of(given, is_digit);
  const double number = is_number ? std::strtod(std::string(given).c_str(), nullptr) : 0;
  if (number < 1)
    return fmt::format("the format must be a whole number without quotes, such as {}, and not {}.",
                       newest, printable(given, 40));
  if (number > newest)
    return fmt::format("this has format {}, and this tensorhound reads up to {}. Upgrade it.",
                       printable(given, 40), newest);
  return "";
}

}  // namespace tensorhound
