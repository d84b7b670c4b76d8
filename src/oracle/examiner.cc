#include "oracle/examiner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "call/python_text.h"
#include "oracle/verdict.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kSecondsPerWay = 2;
constexpr double kSecondsToCompile = 90;
constexpr size_t kRepeats = 3;
constexpr size_t kNudgesAtOnce = 4;
// Beyond this, a NaN or an infinity from finite inputs may be a long sum or product overflowing.
constexpr double kMostElementsWithoutOverflow = 4;
// Where estimates of a slope are this far apart, the function has a kink or a pole, and no slope.
constexpr double kRoughSlope = 0.02;
// A result that a rounding step moves this far has no digit to trust, and may be of any size.
constexpr double kRoughValue = 0.5;

bool has_elements(const Outcome& outcome) {
  return std::ranges::any_of(outcome.results, [](const Result& result) {
    return result.numbers && !result.numbers->empty();
  });
}

// Why this one takes no part in a comparison; empty if it does.
std::string obstacle_in(const Result& result, bool needs_numbers) {
  if (result.type.empty())
    return fmt::format("a result of type {} cannot be compared", result.class_name);
  return needs_numbers && !result.numbers
             ? "the elements of a result cannot be read: it is too large, sparse or not numeric"
             : "";
}

bool agree(const Outcome& got, const Outcome& want, const Census& census,
           const Leniency& leniency) {
  const Comparison comparison(got.results, want.results, census, leniency);
  return returned(got) && returned(want) && !comparison.difference_in_shapes() &&
         !comparison.difference_in_numbers();
}

// Libraries differentiate such an operator as if it read the whole matrix.
bool ignores_a_triangle(const Result& slopes) {
  const std::vector<int64_t>& shape = slopes.shape;
  if (shape.size() < 2 || shape.back() < 2 || shape.back() != shape[shape.size() - 2]) return false;
  const auto side = static_cast<size_t>(shape.back());
  std::array<bool, 3> is_read{};  // below, on and above the diagonal
  for (size_t at = 0; at < slopes.numbers->size(); ++at) {
    const size_t row = at / side % side;
    is_read[row == at % side ? 1 : row > at % side ? 0 : 2] |= (*slopes.numbers)[at] != 0;
  }
  return is_read[0] != is_read[2];
}

bool speaks_of_a_zero_gradient(const std::string& doc) {
  return std::ranges::any_of(split(doc, '.'), [](const std::string& sentence) {
    return mentions_any(sentence, {"gradient"}) && mentions_any(sentence, {"zero"});
  });
}

bool faults_while_reading_ahead(const Outcome& outcome, const Library& library) {
  return std::ranges::any_of(named_stack(outcome), [&](const NamedFrame& frame) {
    return frame.is_among(library.over_readers);
  });
}

// Elements that are all alike, or not finite, do not show where each of them goes.
Call with_telling_values(Call call) {
  for_each_tensor(call, [](Tensor& tensor) {
    if (traits(tensor.dtype).holds_whole_numbers()) return;
    tensor.fill = Fill::kDistinct;
    tensor.low = 0.125;
    tensor.high = 0.875;
  });
  return call;
}

std::string definition(std::string_view name, const std::string& api, const Call& call,
                       const PythonFunction& function, const Library& library) {
  std::string callee = python_name(api, library.dialect);
  if (call.signature->constructor_arity && api == call.signature->api) {
    callee += "(" + function.construction + ")";
    if (library.ways.contains("built"))
      callee = fmt::format("built(lambda: {}{}{})", callee, function.inputs.empty() ? "" : ", ",
                           function.inputs.empty() ? "" : function.parameters.front());
  }
  std::vector<std::string> parameters = function.parameters;
  std::string arguments = function.arguments;
  if (name == "call" && call.signature->index_of("out")) {
    parameters.emplace_back("**options");
    arguments += arguments.empty() ? "**options" : ", **options";
  }
  return fmt::format("def {}({}):\n    return {}({})\n", name, fmt::join(parameters, ", "), callee,
                     arguments);
}

}  // namespace

Probe probe_of(const Call& call, const ApiDescription& api, const std::string& variant) {
  PythonFunction function = to_python_function(call, api.library.dialect);
  std::string definitions = definition("call", api.name, call, function, api.library);
  if (!variant.empty())
    definitions += "\n\n" + definition("variant", variant, call, function, api.library);
  return {api.library.name, fmt::format("{}", fmt::join(api.setup_lines, "\n")), definitions,
          std::move(function.inputs)};
}

// One check of one call.
class Examiner::Trial {
 public:
  Trial(Examiner& examiner, const Check& check, const Call& call, const Deadline& deadline)
      : examiner_(examiner),
        api_(examiner.api_),
        check_(check),
        census_(count_elements(call)),
        has_guard_(guard_against_zero(call) != nullptr),
        probe_(probe_of(call, api_, check.variant)),
        limits_{
            .deadline = deadline,
            .seconds_per_call = check.side == Side::kMain ? kSecondsPerWay : kSecondsToCompile} {}

  Examination run() {
    if (check_.compares_numbers && !can_judge_values()) return {};
    want_ = observe(side_of_want(), {check_.want}).front();
    const bool is_rejected_there =
        check_.takes_rejected_calls() && judge(want_, api_.library) == Verdict::kRejected;
    if (!returned(want_) && !is_rejected_there) return {};
    if (!check_.scout.empty()) {
      got_ = observe(check_.side, {check_.scout}).front();
      if (!returned(got_)) return {};
      if (!unexplained_difference()) return report(std::nullopt);
    }
    got_ = observe(check_.side, {way_}).front();
    if (const Verdict verdict = judge(got_, api_.library);
        verdict == Verdict::kCrash || verdict == Verdict::kAssert)
      return report(is_own_failure() ? std::optional(Difference{Aspect::kFailure}) : std::nullopt);
    if (returned(got_) == is_rejected_there)
      return is_wrong_to_raise() ? report(Difference{Aspect::kRaised}) : Examination();
    if (is_rejected_there) return {};
    const std::optional<Difference> difference = unexplained_difference();
    return report(difference && premise_holds() && !may_read_strides() ? difference : std::nullopt);
  }

 private:
  Side side_of_want() const { return check_.side_of_want.value_or(check_.side); }
  bool is_estimated() const { return !check_.estimates.empty(); }
  bool is_elementwise() const { return examiner_.nature_.is_elementwise(); }

  std::vector<Outcome> observe(Side side, std::vector<std::string> ways) {
    probe_.ways = std::move(ways);
    return examiner_.executors_(side).observe(probe_, limits_);
  }

  Examination report(const std::optional<Difference>& difference) const {
    if (difference) return {true, Discrepancy{*difference, way_, got_, want_}};
    Examination examination;
    for (const Result& result : want_.results) {
      const std::string obstacle = obstacle_in(result, check_.compares_numbers);
      examination.was_compared |= obstacle.empty();
      // None stands for an optional result that was not asked for.
      if (!obstacle.empty() && result.class_name != "NoneType") examination.inconclusive = obstacle;
    }
    if (!examination.was_compared && examination.inconclusive.empty())
      examination.inconclusive = "the call returns nothing";
    return examination;
  }

  // Libraries document that intermediate results may overflow, and promise nothing of matrices
  // that are not finite.
  bool can_judge_values() const {
    if (check_.is_exact) return true;
    // A step must not cross a pole at zero.
    if (census_.has_extremes || (is_estimated() && census_.smallest_magnitude < 1e-2)) return false;
    if (!census_.has_nonfinite) return true;
    const bool takes_matrices = mentions_any(api_.doc.substr(0, api_.doc.find('.')), {"matri"});
    return !is_estimated() &&
           (is_elementwise() || (!census_.has_nonfinite_matrix && !takes_matrices));
  }

  Leniency leniency() const {
    if (is_estimated())
      return {.relative = census_.coarsest == DType::kFloat64 ? 1e-4 : 0.05, .floor = 1};
    return {.tells_nan_from_infinity =
                census_.has_nonfinite && check_.got.starts_with("all_at_once")};
  }

  // Whether it takes this way to make the call fail.
  bool is_own_failure() {
    if (got_.allocation_had_failed || !returned(observe(check_.side, {"call"}).front()))
      return false;
    if (check_.second_opinion.empty() || !faults_while_reading_ahead(got_, api_.library))
      return true;
    way_ = check_.second_opinion;
    got_ = observe(check_.side, {way_}).front();
    return judge(got_, api_.library) == Verdict::kCrash;
  }

  bool is_wrong_to_raise() const {
    const Outcome& raiser = returned(got_) ? want_ : got_;
    if (!check_.reports_raising || raiser.status != Status::kRaised ||
        judge(raiser, api_.library) != Verdict::kRejected)
      return false;
    if (check_.takes_rejected_calls()) return examiner_.nature_.is_repeatable();
    if (check_.side == Side::kCompiler &&
        std::ranges::count(api_.library.compiler_errors, raiser.error_type) == 0)
      return false;
    return !census_.has_extremes && !census_.has_nonfinite && !admits_a_gap(raiser);
  }

  bool premise_holds() {
    if (check_.premise.first.empty()) return true;
    const std::vector<Outcome> both =
        observe(check_.side, {check_.premise.first, check_.premise.second});
    return agree(both[0], both[1], census_, leniency());
  }

  std::optional<Difference> unexplained_difference() {
    Comparison comparison(got_.results, want_.results, census_, leniency());
    if (const auto shapes = comparison.difference_in_shapes()) {
      if (is_left_out_on_one_side(*shapes)) return std::nullopt;
      return check_.shapes == Mismatch::kIsWrong && shapes_are_settled() ? shapes : std::nullopt;
    }
    if (const auto dtypes = comparison.difference_in_dtypes();
        dtypes && check_.dtypes != Mismatch::kIsFine)
      return check_.dtypes == Mismatch::kIsWrong ? dtypes : std::nullopt;
    if (!check_.compares_numbers) return std::nullopt;
    if (check_.is_exact) return comparison.difference_in_numbers();
    excuse_by_inspection(comparison);
    if (!comparison.difference_in_numbers()) return std::nullopt;
    if (check_.subject == "uninitialised")
      return reads_the_heap(comparison) ? comparison.difference_in_numbers() : std::nullopt;
    if (!allow_for_rounding(comparison)) return std::nullopt;
    comparison.excuse_rough_results(is_estimated() ? kRoughSlope : kRoughValue);
    excuse_by_inspection(comparison);
    return comparison.difference_in_numbers() && is_repeatable()
               ? comparison.difference_in_numbers()
               : std::nullopt;
  }

  // After the first result may come aids to the gradient, which not every kernel needs.
  bool is_left_out_on_one_side(const Difference& difference) const {
    return difference.result > 0 &&
           std::ranges::any_of(std::array{&got_, &want_}, [&](const Outcome* side) {
             return side->results[difference.result].shape == std::vector<int64_t>{0};
           });
  }

  // An undocumented operator that returns a view may be meant to read its input's strides.
  bool may_read_strides() {
    if (check_.oracle != "layout" || !api_.doc.empty() || api_.name.ends_with('_') ||
        !api_.library.ways.contains("shares_memory"))
      return false;
    const Outcome answer = observe(check_.side, {"shares_memory(call)"}).front();
    return returned(answer) && answer.results.at(0).numbers == std::vector{1.0};
  }

  // The shape may depend on the values, as the number of distinct ones does.
  bool shapes_are_settled() {
    if (!check_.compares_numbers || check_.is_exact) return true;
    const std::vector<Outcome> nearby = observe(side_of_want(), nudges());
    return std::ranges::none_of(nearby,
                                [&](const Outcome& outcome) {
                                  return returned(outcome) &&
                                         Comparison(outcome.results, want_.results, census_, {})
                                             .difference_in_shapes();
                                }) &&
           is_repeatable();
  }

  // At zero, a guard acts on a smaller scale than any step, and docs may simply set the gradient.
  bool is_convention_at_zero(const Comparison& comparison, const Difference& difference) const {
    if (!census_.has_zeros || difference.aspect != Aspect::kValue) return false;
    const double slope = (*comparison.got()[difference.result].numbers)[difference.number];
    return has_guard_ || (slope == 0 && speaks_of_a_zero_gradient(api_.doc));
  }

  // Such a cast is undefined: one kernel wraps around, and another stops at the end of the range.
  bool may_be_cast_out_of_range(const Comparison& comparison, const Difference& difference) const {
    const std::optional<DType> dtype = dtype_named(comparison.want()[difference.result].type);
    if (!dtype || !census_.coarsest || !census_.has_dtype_argument) return false;
    return std::ranges::any_of(
        std::array{&comparison.got(), &comparison.want()}, [&](const auto* side) {
          const double number = (*(*side)[difference.result].numbers)[difference.number];
          return number == traits(*dtype).lowest || number == traits(*dtype).highest;
        });
  }

  bool has_several_right_answers(const Comparison& comparison, const Difference& difference) const {
    const Result& want = comparison.want()[difference.result];
    if (census_.has_repeated_indices &&
        ((api_.doc.empty() && is_estimated()) ||
         mentions_any(api_.doc, {"nondeterministic", "non-deterministic", "undefined"})))
      return true;
    if (is_estimated()) {
      // A step function may pass a gradient through on purpose.
      const bool is_flat =
          std::ranges::all_of(*want.numbers, [](double slope) { return slope == 0; });
      return !std::isfinite((*want.numbers)[difference.number]) ||
             is_convention_at_zero(comparison, difference) ||
             (is_flat && difference.aspect == Aspect::kValue) ||
             comparison.differs_only_across_diagonal(difference.result) || ignores_a_triangle(want);
    }
    if (want.type.starts_with("Python") && check_.oracle == "layout")
      return true;  // it describes the layout
    if (holds_whole_numbers(want) && want.type != "bool") {
      const bool may_be_index = !is_elementwise() && (want.type == "int64" || want.type == "int32");
      return census_.has_nonfinite || (may_be_index && census_.has_ties) ||
             may_be_cast_out_of_range(comparison, difference);
    }

    // Complex numbers, as eigenvalues are, have no order of their own.
    const bool may_be_unordered = (!census_.has_complex && want.type.starts_with("complex") &&
                                   check_.oracle == "precision") ||
                                  mentions_any(api_.doc, {"specific order", "particular order",
                                                          "any order", "arbitrary order"});
    if (may_be_unordered &&
        std::ranges::any_of(std::views::iota(size_t{0}, difference.result + 1),
                            [&](size_t result) { return comparison.is_reordered(result); }))
      return true;
    if (difference.aspect == Aspect::kSpecial) {
      const bool is_narrow = traits(census_.coarsest.value_or(DType::kFloat32)).exponent_bits < 8;
      return !census_.has_nonfinite &&
             (is_narrow ||
              (!is_elementwise() && census_.largest_tensor > kMostElementsWithoutOverflow));
    }
    return comparison.want().size() > 1 && comparison.differs_only_in_signs(difference.result);
  }

  void excuse_by_inspection(Comparison& comparison) const {
    if (check_.subject == "uninitialised") return;
    while (const std::optional<Difference> difference = comparison.difference_in_numbers()) {
      if (!has_several_right_answers(comparison, *difference)) return;
      comparison.excuse(difference->result);
    }
  }

  // Any two elements move apart in one of these, and all move together in the first. One is
  // chequered, whatever the length of a row, since moving whole rows and columns leaves a matrix as
  // singular as it was.
  std::vector<std::string> nudges() const {
    if (!census_.coarsest) return {};
    const double share = is_estimated() ? 0 : 2 * epsilon_of(*census_.coarsest);
    const double step = !is_estimated() ? 0 : census_.coarsest == DType::kFloat64 ? 2e-5 : 1e-3;
    std::vector<std::string> ways;
    std::vector<uint64_t> masks = {0, 0b10, 0b100, 0xffff};
    for (uint64_t bit = 1; bit < static_cast<uint64_t>(census_.elements); bit *= 2)
      masks.push_back(bit | 1);
    for (const uint64_t mask : masks) {
      for (const double sign : {1, -1})
        ways.push_back(
            fmt::format("nudged({}, {}, {}, {})", check_.want, mask, sign * share, sign * step));
    }
    return ways;
  }

  // False if the evidence could not be had.
  bool allow_for_rounding(Comparison& comparison) {
    std::vector<std::string> ways = check_.estimates;
    std::ranges::move(nudges(), std::back_inserter(ways));
    size_t answers = 0;
    for (size_t first = 0; first < ways.size() && comparison.difference_in_numbers();
         first += kNudgesAtOnce) {
      const auto some =
          std::span(ways).subspan(first, std::min(kNudgesAtOnce, ways.size() - first));
      for (const Outcome& outcome : observe(side_of_want(), {some.begin(), some.end()})) {
        if (returned(outcome)) {
          comparison.allow_spread_to(outcome.results);
          ++answers;
        } else if (outcome.status != Status::kRaised) {
          return false;
        }
      }
    }
    // Where most nudges are refused, the call lies on the edge of what is valid.
    return 2 * answers >= ways.size();
  }

  bool repeats(Side side, const std::vector<std::string>& ways, const Outcome& first) {
    return std::ranges::all_of(observe(side, ways), [&](const Outcome& again) {
      return returned(again) && are_identical(again.results, first.results);
    });
  }

  bool is_repeatable() {
    const auto on_two_heaps = [](const std::string& way) {
      return std::vector{way, way, "on_heap_of(" + way + ", 0)", "on_heap_of(" + way + ", 0x41)"};
    };
    return repeats(side_of_want(), on_two_heaps(check_.want), want_) &&
           repeats(check_.side, on_two_heaps(way_), got_);
  }

  bool reads_the_heap(const Comparison& comparison) {
    // Until enough calls have written their results, leaving them alone may be the API's job.
    if (comparison.differs_throughout() &&
        examiner_.nature_.filled < examiner_.nature_.unwritten + 8)
      return false;
    return repeats(Side::kMain, std::vector(kRepeats, check_.want), want_) &&
           repeats(Side::kMain, std::vector(kRepeats, way_), got_);
  }

  Examiner& examiner_;
  const ApiDescription& api_;
  const Check& check_;
  Census census_;
  bool has_guard_;
  Probe probe_;
  RunLimits limits_;
  std::string way_ = check_.got;
  Outcome got_;
  Outcome want_;
};

void Examiner::survey(const Call& call, const Deadline& deadline) {
  const Census census = count_elements(call);
  if (census.has_exotic_types) return;
  Probe probe = probe_of(call, api_);
  probe.ways = {std::string(kOnCleanHeap), std::string(kOnCleanHeap), std::string(kOnSoiledHeap)};
  const bool tries_rows = !nature_.mixes_elements && census.tensors > 0 && !census.has_empty &&
                          !census.has_nonfinite && !census.has_extremes;
  if (tries_rows)
    probe.ways.insert(probe.ways.end(), {"all_at_once(call, 3)", "one_by_one(call, 3)"});
  const std::vector<Outcome> seen = executors_(Side::kMain).observe(probe, {.deadline = deadline});
  if (!returned(seen[0]) || !returned(seen[1]) || !returned(seen[2])) return;
  ++nature_.surveyed;
  nature_.takes_float64 |= census.coarsest == DType::kFloat64;
  if (!are_identical(seen[0].results, seen[1].results)) {
    ++nature_.random;
  } else if (const Comparison heaps(seen[2].results, seen[0].results, census, {});
             has_elements(seen[0]) && !heaps.difference_in_shapes()) {
    ++nature_.filled;
    nature_.unwritten += heaps.differs_throughout() ? 1 : 0;
  }
  if (!tries_rows || !returned(seen[3]) || !returned(seen[4])) return;
  // A single row may hide that it mixes along other axes, but a smaller result shows it.
  if (!seen[0].results.empty() && seen[0].results.front().numbers &&
      static_cast<double>(seen[0].results.front().numbers->size()) < census.largest_tensor) {
    nature_.mixes_elements = true;
    return;
  }
  const Comparison rows(seen[3].results, seen[4].results, census, {.relative = 0.01});
  const auto difference =
      rows.difference_in_shapes() ? rows.difference_in_shapes() : rows.difference_in_numbers();
  nature_.mixes_elements = difference && difference->aspect != Aspect::kSpecial;
  ++nature_.elementwise;
}

bool Examiner::applies(const Check& check, const Call& call) const {
  const Census census = take_census(call);
  // What takes no argument can only tell of its own process.
  if (check.side_of_want && std::ranges::none_of(call.arguments, &Value::is_given)) return false;
  return !census.has_exotic_types && (check.is_exact || nature_.is_repeatable()) &&
         check.applies(call, census, nature_);
}

Examination Examiner::examine(const Check& check, const Call& call, const Deadline& deadline) {
  if (!applies(check, call)) return {};
  Examination examination = Trial(*this, check, call, deadline).run();
  if (!examination.discrepancy || !check.got.starts_with("all_at_once")) return examination;
  // This may be the first call whose options make the API mix elements.
  survey(call, deadline);
  survey(with_telling_values(call), deadline);
  return nature_.is_elementwise() ? examination : Examination();
}

}  // namespace tensorhound
