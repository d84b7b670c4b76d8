#include "oracle/answers.h"
#include "oracle/budget.h"

#include <Eigen/LU>
#include <algorithm>
#include <complex>
#include <numeric>
#include <set>

namespace tensorhound {
namespace {

using Complex = std::complex<double>;

// Matching complex numbers takes the square of their count.
constexpr size_t kMostMatchedNumbers = 4096;
// As sampled_parts in the worker's ways.
constexpr double kMostListedElements = 0x1p18;
constexpr double kErrorOfAUnitLength = 0.02;

size_t parts_of(const Result& result) { return result.type.starts_with("complex") ? 2 : 1; }

size_t product_of(std::span<const int64_t> sizes) {
  return static_cast<size_t>(
      std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies()));
}

// False for a sample of a very large result.
bool has_all_elements(const Result& result) {
  return result.numbers && !result.numbers->empty() &&
         result.numbers->size() == parts_of(result) * product_of(result.shape);
}

Complex element_of(const Result& result, size_t index) {
  const std::vector<double>& numbers = *result.numbers;
  return parts_of(result) == 2 ? Complex(numbers[2 * index], numbers[(2 * index) + 1])
                               : Complex(numbers[index], result.remainder_at(index));
}

void set_element(Result& result, size_t index, Complex element) {
  (*result.numbers)[parts_of(result) * index] = element.real();
  if (parts_of(result) == 2) (*result.numbers)[(2 * index) + 1] = element.imag();
  if (!result.remainders.empty()) result.remainders[index] = element.imag();
}

bool are_equal(Complex one, Complex other) {
  return one == other || (std::isnan(std::abs(one)) && std::isnan(std::abs(other)));
}

// A tensor's elements, as the rows that lie along some of its axes.
struct Rows {
  size_t outer = 1;
  size_t length = 1;
  size_t inner = 1;

  size_t count() const { return outer * inner; }
  size_t at(size_t row, size_t place) const {
    return (((row / inner * length) + place) * inner) + (row % inner);
  }
};

// Without an axis, all the elements are one row.
std::optional<Rows> rows_of(const Result& result, std::optional<int64_t> axis, size_t axes = 1) {
  if (!has_all_elements(result)) return std::nullopt;
  const std::span<const int64_t> shape = result.shape;
  if (!axis || shape.empty()) return Rows{.length = product_of(shape)};
  const auto first = static_cast<size_t>(*axis < 0 ? *axis + std::ssize(shape) : *axis);
  if (first >= shape.size() || first + axes > shape.size()) return std::nullopt;
  return Rows{product_of(shape.first(first)), product_of(shape.subspan(first, axes)),
              product_of(shape.subspan(first + axes))};
}

// What the positions in each row of a result point at; nothing for one that is out of range.
class Lookup {
 public:
  static std::optional<Lookup> of(const Result& positions, const Result& input,
                                  const std::optional<Rows>& rows) {
    if (!rows || !has_all_elements(positions) || !holds_whole_numbers(positions) ||
        positions.type.ends_with("bool") || positions.numbers->size() % rows->count() != 0)
      return std::nullopt;
    return Lookup(positions, input, *rows);
  }

  const Rows& rows() const { return own_; }
  double position(size_t row, size_t place) const {
    return (*positions_.numbers)[own_.at(row, place)];
  }
  std::optional<Complex> element(size_t row, size_t place) const {
    const double at = position(row, place);
    if (at < 0 || at >= static_cast<double>(of_input_.length)) return std::nullopt;
    return element_of(input_, of_input_.at(row, static_cast<size_t>(at)));
  }
  bool points_at_the_same(const Lookup& other, size_t row, size_t place) const {
    const auto own = element(row, place);
    const auto others = other.element(row, place);
    return own && others && are_equal(*own, *others);
  }
  bool has_moved_with_the_elements_of(const Lookup& other) const {
    for (size_t row = 0; row < own_.count(); ++row) {
      for (size_t place = 0; place < own_.length; ++place) {
        if (!points_at_the_same(other, row, place)) return false;
      }
    }
    return positions_.numbers != other.positions_.numbers;
  }
  bool repeats_a_position(size_t row) const {
    std::set<double> seen;
    for (size_t place = 0; place < own_.length; ++place) seen.insert(position(row, place));
    return seen.size() < own_.length;
  }

 private:
  Lookup(const Result& positions, const Result& input, const Rows& rows)
      : positions_(positions),
        input_(input),
        of_input_(rows),
        own_{rows.outer, positions.numbers->size() / rows.count(), rows.inner} {}

  const Result& positions_;
  const Result& input_;
  Rows of_input_;
  Rows own_;
};

Result with_trusted_positions(const Result& got, const Result& want, const Result& input,
                              const std::optional<Rows>& rows, bool may_repeat) {
  const auto own = Lookup::of(got, input, rows);
  const auto trusted = Lookup::of(want, input, rows);
  Result aligned = got;
  for (size_t row = 0; own && trusted && row < rows->count(); ++row) {
    if (!may_repeat && own->repeats_a_position(row)) continue;
    for (size_t place = 0; place < own->rows().length; ++place) {
      if (own->points_at_the_same(*trusted, row, place))
        (*aligned.numbers)[own->rows().at(row, place)] = trusted->position(row, place);
    }
  }
  return aligned;
}

// For each place of the trusted row, the place of the tested element that belongs there.
std::vector<size_t> matching_places(const Result& got, const Result& want, const Rows& rows,
                                    size_t row) {
  const auto sorted_places = [&](const Result& side) {
    std::vector<size_t> places(rows.length);
    std::iota(places.begin(), places.end(), 0);
    std::ranges::stable_sort(places, {}, [&](size_t place) {
      const Complex element = element_of(side, rows.at(row, place));
      return std::isnan(std::abs(element)) ? std::tuple(true, 0.0, 0.0)
                                           : std::tuple(false, element.real(), element.imag());
    });
    return places;
  };
  std::vector<size_t> own = sorted_places(got);
  const std::vector<size_t> trusted = sorted_places(want);
  std::vector<size_t> matches(rows.length);
  for (auto next = own.begin(); const size_t place : trusted) {
    // Rounding decides which of two conjugate numbers sorts first.
    if (parts_of(want) == 2 && rows.length <= kMostMatchedNumbers) {
      std::iter_swap(next, std::ranges::min_element(next, own.end(), {}, [&](size_t each) {
                       return std::abs(element_of(got, rows.at(row, each)) -
                                       element_of(want, rows.at(row, place)));
                     }));
    }
    matches[place] = *next++;
  }
  return matches;
}

class Alignment {
 public:
  Alignment(Facts& facts, std::vector<Result> got)
      : facts_(facts), got_(std::move(got)), want_(facts.want().results) {}

  std::vector<Result> results() && {
    // Positions follow the order of the values that they come with.
    for (const Promise promise :
         {Promise::kUnordered, Promise::kUpToSign, Promise::kPositions, Promise::kOverwrites}) {
      for (const AppliedClause& applied : facts_.clauses) {
        if (applied.clause->promise == promise) apply(applied);
      }
    }
    if (!has_clause(facts_.api.contracts, facts_.test.program.statements[0].call.signature->api,
                    Promise::kPositions)) {
      for (size_t result = 0; result < got_.size(); ++result) align_positions_if_proven(result);
    }
    return std::move(got_);
  }

 private:
  void apply(const AppliedClause& applied) {
    std::vector<AppliedClause::Part> parts = applied.parts;
    std::erase_if(parts,
                  [&](const AppliedClause::Part& part) { return !is_comparable(part.result); });
    const Promise promise = applied.clause->promise;
    if (promise == Promise::kOverwrites) return align_writes(applied);
    if (parts.empty() || parts.front().result != applied.parts.front().result) return;
    if (promise == Promise::kUnordered) return align_order(parts);
    if (promise == Promise::kUpToSign) return align_signs(parts);
    const Result* input = input_named_by(applied);
    const size_t across = applied.clause->across;
    for (const auto& [result, axis] : parts) {
      if (input == nullptr) return;
      const auto rows = across > 0 ? rows_of(*input, -static_cast<int64_t>(across), across)
                                   : rows_of(*input, axis);
      got_[result] = with_trusted_positions(got_[result], want_[result], *input, rows,
                                            applied.clause->may_repeat);
    }
  }

  bool is_comparable(size_t result) const {
    return result < got_.size() && has_all_elements(got_[result]) &&
           has_all_elements(want_[result]) &&
           got_[result].numbers->size() == want_[result].numbers->size();
  }

  const std::vector<Result>& inputs_in(Mode mode) {
    mode.steps.insert(mode.steps.begin(), {"inputs_before"});
    return facts_.outcome(mode.on(facts_.test.tested.host)).results;
  }

  // The first one, where the clause names none.
  const Result* input_named_by(const AppliedClause& applied) {
    size_t index = 0;
    if (applied.parameter) {
      const Value& argument = facts_.test.program.statements[0].call.arguments[*applied.parameter];
      if (argument.kind != Kind::kReference) return nullptr;
      index = index_of(argument.integer);
    }
    const std::vector<Result>& inputs = inputs_in({});
    return index < inputs.size() && has_all_elements(inputs[index]) ? &inputs[index] : nullptr;
  }

  // The first result decides, and the others are reordered in the same way.
  void align_order(const std::vector<AppliedClause::Part>& parts) {
    const Result leader = got_[parts.front().result];
    const std::optional<Rows> leading = rows_of(leader, parts.front().axis);
    for (const auto& [result, axis] : parts) {
      const Result before = got_[result];
      const std::optional<Rows> rows = rows_of(before, axis);
      if (!leading || !rows || rows->length != leading->length ||
          rows->count() % leading->count() != 0)
        continue;
      const size_t rows_for_each = rows->count() / leading->count();
      std::vector<size_t> matches;
      for (size_t row = 0; row < rows->count(); ++row) {
        if (row % rows_for_each == 0)
          matches =
              matching_places(leader, want_[parts.front().result], *leading, row / rows_for_each);
        for (size_t place = 0; place < rows->length; ++place)
          set_element(got_[result], rows->at(row, place),
                      element_of(before, rows->at(row, matches[place])));
      }
    }
  }

  // Each vector of the first result is turned to face the trusted one. Its partners in the others
  // are turned back, so that their product stays what it was.
  void align_signs(const std::vector<AppliedClause::Part>& parts) {
    const auto& [first, first_axis] = parts.front();
    const std::optional<Rows> leading = rows_of(got_[first], first_axis);
    if (!leading || got_[first].shape.size() < 2 || facts_.test.program.inputs.empty()) return;
    const size_t matrices =
        product_of(std::span(got_[first].shape).first(got_[first].shape.size() - 2));
    const Shape& factorised = facts_.test.program.inputs.front().tensor.shape;
    const size_t rank = factorised.size();
    const auto determined = static_cast<size_t>(
        rank < 2 ? INT64_MAX : std::min(factorised[rank - 1], factorised[rank - 2]));
    const size_t vectors = leading->count() / matrices;
    std::vector<Complex> turns(leading->count());
    for (size_t row = 0; row < turns.size(); ++row) {
      Complex product;
      for (size_t place = 0; place < leading->length; ++place) {
        const size_t at = leading->at(row, place);
        product += element_of(want_[first], at) * std::conj(element_of(got_[first], at));
      }
      turns[row] = std::isnormal(std::abs(product)) ? product / std::abs(product) : 1;
    }
    for (const auto& [result, axis] : parts) {
      const std::optional<Rows> rows = rows_of(got_[result], axis);
      if (!rows || rows->count() % matrices != 0) continue;
      const size_t own_vectors = rows->count() / matrices;
      for (size_t row = 0; row < rows->count(); ++row) {
        const size_t vector = row % own_vectors;
        if (vector >= std::min(determined, vectors)) {
          accept_unit_vector(result, *rows, row);
          continue;
        }
        const Complex turn = turns[(row / own_vectors * vectors) + vector];
        for (size_t place = 0; place < rows->length; ++place) {
          const size_t at = rows->at(row, place);
          set_element(got_[result], at,
                      element_of(got_[result], at) * (axis == first_axis ? turn : std::conj(turn)));
        }
      }
    }
  }

  // The factors of a matrix that is not square may be filled up with any such vectors.
  void accept_unit_vector(size_t result, const Rows& rows, size_t row) {
    const auto is_unit = [&](const Result& side) {
      double squares = 0;
      for (size_t place = 0; place < rows.length; ++place)
        squares += std::norm(element_of(side, rows.at(row, place)));
      return std::abs(squares - 1) < kErrorOfAUnitLength;
    };
    if (!is_unit(got_[result]) || !is_unit(want_[result])) return;
    for (size_t place = 0; place < rows.length; ++place)
      set_element(got_[result], rows.at(row, place),
                  element_of(want_[result], rows.at(row, place)));
  }

  // Where a place is named twice, either of the values for it may be written last.
  void align_writes(const AppliedClause& applied) {
    const Result* source = facts_.inputs.has_repeated_indices ? input_named_by(applied) : nullptr;
    if (source == nullptr || !is_comparable(0)) return;
    std::set<double> written;
    std::ranges::copy_if(*source->numbers, std::inserter(written, written.end()),
                         [](double number) { return !std::isnan(number); });
    const auto was_written = [&](double number) {
      return std::isnan(number) ? facts_.inputs.has_nonfinite : written.contains(number);
    };
    for (size_t at = 0; at < got_[0].numbers->size(); ++at) {
      double& number = (*got_[0].numbers)[at];
      const double trusted = (*want_[0].numbers)[at];
      if (was_written(number) && was_written(trusted)) number = trusted;
    }
  }

  // Positions move with the elements that they point at, when an input is rotated along their axis.
  bool gives_positions(size_t result, size_t which, const Rows& rows) {
    const auto rotated = [&](const Mode& mode, size_t shift) {
      return mode.then("with_rotated_row", which, rows.inner, rows.length, shift);
    };
    const auto lookup_for = [&](size_t shift) -> std::optional<Lookup> {
      const std::vector<Result>& results =
          facts_.outcome(rotated(*facts_.test.trusted, shift)).results;
      const std::vector<Result>& inputs = inputs_in(rotated({}, shift));
      if (result >= results.size() || which >= inputs.size() || !has_all_elements(inputs[which]) ||
          results[result].shape != want_[result].shape)
        return std::nullopt;
      return Lookup::of(results[result], inputs[which], rows);
    };
    const std::optional<Lookup> plain = lookup_for(0);
    const auto follows = [&](size_t shift) {
      const std::optional<Lookup> moved = lookup_for(shift);
      return moved && moved->has_moved_with_the_elements_of(*plain);
    };
    return plain && follows(1) && follows(rows.length - 1);
  }

  void align_positions_if_proven(size_t result) {
    if (!facts_.inputs.has_ties || !is_comparable(result) || !holds_whole_numbers(want_[result]) ||
        got_[result].numbers == want_[result].numbers || facts_.api_traits.is_elementwise())
      return;
    const std::vector<Result>& inputs = inputs_in({});
    for (size_t which = 0; which < inputs.size(); ++which) {
      for (int64_t axis = std::ssize(inputs[which].shape) - 1; axis >= -1; --axis) {
        const auto rows = rows_of(inputs[which], axis < 0 ? std::nullopt : std::optional(axis));
        Result aligned =
            with_trusted_positions(got_[result], want_[result], inputs[which], rows, false);
        if (aligned.numbers == got_[result].numbers || !gives_positions(result, which, *rows))
          continue;
        got_[result] = std::move(aligned);
        return;
      }
    }
  }

  Facts& facts_;
  std::vector<Result> got_;
  const std::vector<Result>& want_;
};

}  // namespace

std::vector<Result> aligned_with_trusted(Facts& facts, std::vector<Result> got) {
  if (!facts.test.program.is_one_call() || facts.is_derivative()) return got;
  return Alignment(facts, std::move(got)).results();
}

bool is_too_large_to_align(const Facts& facts, const Comparison& comparison, const Difference& at) {
  const Result& want = comparison.want()[at.result];
  const bool has_several_answers =
      std::ranges::any_of(facts.clauses, [&](const AppliedClause& applied) {
        const Promise promise = applied.clause->promise;
        return promise <= Promise::kUpToSign ||
               (promise == Promise::kOverwrites && facts.inputs.has_repeated_indices);
      });
  const auto [least, most] = std::minmax({comparison.got_at(at), comparison.want_at(at)});
  const bool may_be_positions = holds_whole_numbers(want) && !want.type.ends_with("bool") &&
                                facts.inputs.has_ties && !facts.api_traits.is_elementwise() &&
                                least >= 0 && most < facts.inputs.largest_tensor;
  return !facts.is_derivative() &&
         ((has_several_answers && !has_all_elements(want)) ||
          (may_be_positions && facts.inputs.largest_tensor > kMostListedElements));
}

bool lacks_the_rank_it_needs(Facts& facts) {
  if (!facts.is_promised(Promise::kNeedsFullRank)) return false;
  const std::vector<Result>& inputs =
      facts.outcome(Mode().then("inputs_before").on(facts.test.tested.host)).results;
  if (inputs.empty() || inputs[0].shape.size() < 2 || !has_all_elements(inputs[0])) return false;
  const auto rows = static_cast<size_t>(inputs[0].shape.end()[-2]);
  const auto columns = static_cast<size_t>(inputs[0].shape.back());
  // Elimination goes from the left, so the columns of a wide matrix past its square do not help.
  Eigen::MatrixXcd matrix(rows, std::min(rows, columns));
  for (size_t first = 0; first < product_of(inputs[0].shape); first += rows * columns) {
    matrix =
        Eigen::MatrixXcd::NullaryExpr(matrix.rows(), matrix.cols(), [&](size_t row, size_t column) {
          return element_of(inputs[0], first + (row * columns) + column);
        });
    if (matrix.fullPivLu().rank() < matrix.cols()) return true;
  }
  return false;
}

bool is_left_undefined(Facts& facts) {
  return std::ranges::any_of(facts.clauses, [&](const AppliedClause& applied) {
    if (applied.clause->promise == Promise::kOverwrites)
      return facts.is_derivative() && facts.inputs.has_repeated_indices;
    // Equal elements hide which order was taken, and each order has another derivative.
    if (applied.clause->promise == Promise::kUnordered)
      return facts.is_derivative() && facts.inputs.has_ties;
    if (applied.clause->promise == Promise::kRoundsTo)
      return facts.is_derivative() || facts.inputs.has_nonfinite;
    if (applied.clause->promise != Promise::kStatus)
      return applied.clause->promise == Promise::kUndefined;
    const size_t status = applied.parts.front().result;
    const auto reports_a_failure = [&](const Outcome& run) {
      return status < run.results.size() && run.results[status].numbers &&
             std::ranges::any_of(
                 *run.results[status].numbers, [](double code) { return code != 0; });
    };
    if (facts.is_derivative())
      return reports_a_failure(facts.outcome({.host = facts.test.trusted->host}));
    if (reports_a_failure(facts.want())) return true;
    if (!reports_a_failure(facts.got())) return false;
    // The tested side may fail alone only where a rounding step makes the trusted one fail too.
    const DType dtype = facts.inputs.coarsest.value_or(DType::kFloat64);
    return facts.api.is_of_the_library ||
           std::ranges::any_of(facts.outcomes(nudges_of(*facts.test.trusted, facts, dtype)),
                               [&](const Outcome* nearby) { return reports_a_failure(*nearby); });
  });
}

}  // namespace tensorhound
