#include "triage/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace tensorhound {
namespace {

// As sampled_parts in the worker's ways.
constexpr int64_t kEvenlySampled = 1 << 16;
constexpr int64_t kSampledAtTheEnd = 4096;

// "Element [1, 2] of result 2", "The real part of the result".
std::string name_of_number(const std::vector<Result>& results, const Difference& at) {
  const Result& result = results[at.result];
  const bool is_complex = result.type.starts_with("complex");
  const int64_t parts = is_complex ? 2 : 1;
  const int64_t listed = std::ssize(*result.numbers) / parts;
  const auto count = static_cast<int64_t>(
      std::accumulate(result.shape.begin(), result.shape.end(), 1.0, std::multiplies()));
  int64_t place = static_cast<int64_t>(at.number) / parts;
  if (place < std::ssize(result.places)) {
    place = result.places[static_cast<size_t>(place)];
  } else if (listed < count) {
    place = listed - place <= kSampledAtTheEnd ? count - (listed - place)
                                               : place * ((count / kEvenlySampled) | 1);
  }
  std::vector<int64_t> index(result.shape.size());
  for (size_t axis = index.size(); axis-- > 0;) {
    const int64_t size = std::max<int64_t>(1, result.shape[axis]);
    index[axis] = place % size;
    place /= size;
  }
  std::string name = results.size() > 1 ? fmt::format("result {}", at.result) : "the result";
  if (!index.empty()) name = fmt::format("element [{}] of {}", fmt::join(index, ", "), name);
  if (is_complex)
    name = fmt::format("the {} part of {}", at.number % 2 == 0 ? "real" : "imaginary", name);
  name.front() = static_cast<char>(std::toupper(name.front()));
  return name;
}

}  // namespace

std::string text_of_number(const Result& result, size_t number, int digits) {
  const double near = (*result.numbers)[number];
  if (!holds_whole_numbers(result)) return fmt::format("{:.{}g}", near, digits);
  return fmt::format("{:.0f}", static_cast<long double>(near) + result.remainder_at(number));
}

std::string explanation_of(const Failure& failure, std::string_view trust) {
  const Difference& at = failure.difference;
  const double got = (*failure.got.results[at.result].numbers)[at.number];
  const double want = (*failure.want.results[at.result].numbers)[at.number];
  const int digits = failure.got.results[at.result].type == "float64" ? 16 : 9;
  std::string text =
      fmt::format("{} is {}, and should be {}.", name_of_number(failure.want.results, at),
                  text_of_number(failure.got.results[at.result], at.number, digits),
                  text_of_number(failure.want.results[at.result], at.number, digits));
  if (at.aspect == Aspect::kValue && at.budget > 0) {
    text += fmt::format(" That is off by {:.3g}, and rounding explains at most {:.2g}.",
                        std::abs(got - want), at.tolerance);
  } else if (at.aspect == Aspect::kValue && at.tolerance == 0) {
    text += " No rounding is involved.";
  }
  text += fmt::format(" {}", trust);
  if (std::isnan(want) && std::isfinite(got)) text += " That NaN may itself be the fault.";
  constexpr std::array kCauses = {
      "", " Probably an intermediate value leaves the dtype's range, although the result fits.",
      " Probably a running total is kept in too narrow a dtype.",
      " Probably the formula loses digits, as by cancellation."};
  return text + kCauses[static_cast<size_t>(at.naive_cause)];
}

}  // namespace tensorhound
