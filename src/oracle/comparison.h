// Two sets of results, with a budget for each element: how far rounding may move it. A budget
// starts at one rounding step of the element, and grows with each piece of evidence.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "exec/outcome.h"
#include "ir/diagnosis.h"
#include "oracle/input_summary.h"

namespace tensorhound {

enum class Aspect : uint8_t {
  kValue,
  kSpecial,  // a NaN or an infinity where the other has something else
  kDType,
  kShape,
  kRaised,   // one mode raised, and the other returned
  kFailure,  // a crash, a hang or a failed assert
  kCost,     // of time or memory; the tolerance is its limit
};

struct Difference {
  Aspect aspect;
  size_t result = 0;
  size_t number = 0;
  double tolerance = 0;         // for this number
  double widest_tolerance = 0;  // for any number of its result
  double budget = 0;            // 0 where no rounding is involved
  NaiveCause naive_cause = NaiveCause::kNone;

  bool is_imprecise() const { return naive_cause != NaiveCause::kNone; }
  bool is_in_numbers() const { return aspect <= Aspect::kSpecial; }
};

struct Leniency {
  // For a `want` that is only an estimate: this much of its largest magnitude is always allowed,
  // and its elements share one budget.
  double relative = 0;
  double floor = 0;  // that magnitude counts as at least this
  bool tells_nan_from_infinity = false;
};

// How many budgets an honest algorithm may be off.
double budgets_allowed_in(DType dtype);

class Comparison {
 public:
  Comparison(std::vector<Result> got, std::vector<Result> want, const InputSummary& inputs,
             const Leniency& leniency);

  std::optional<Difference> difference_in_shapes() const;
  std::optional<Difference> difference_in_dtypes() const;
  // The worst one of the first result that has any. Only for results whose shapes agree, as is all
  // below.
  std::optional<Difference> difference_in_numbers() const;
  // In shapes, or else in numbers.
  std::optional<Difference> difference() const {
    const auto shapes = difference_in_shapes();
    return shapes ? shapes : difference_in_numbers();
  }
  bool differs_throughout() const;

  // A rounding step of the inputs turned the one into the other.
  void add_spread(const std::vector<Result>& from, const std::vector<Result>& to,
                  bool is_of_whole_numbers_too = true);
  // Any element of a result may be off by so many times the most that one moves from the one to the
  // other.
  void allow_as_much_as(const std::vector<Result>& from, const std::vector<Result>& to,
                        double times);
  // `want` is no better than its distance from this.
  void add_own_error(const std::vector<Result>& truth);

  // These say whether they excused a difference.
  bool excuse_where(const std::function<bool(const Difference&)>& is_innocent);
  // Where the spread is over this share of the size, no digit can be trusted.
  bool excuse_rough(double share, bool by_element);
  // Whether some difference is only within its budget because that exceeds the result's size.
  bool has_vacuous_budget() const;

  double got_at(const Difference& at) const { return (*got_[at.result].numbers)[at.number]; }
  double want_at(const Difference& at) const { return (*want_[at.result].numbers)[at.number]; }
  double error_at(const Difference& at) const {
    return std::abs(got_at(at) - want_at(at) + got_[at.result].remainder_at(at.number) -
                    want_[at.result].remainder_at(at.number));
  }
  // The coarsest dtype that the inputs or this result have.
  DType precision_of(size_t result) const { return budgets_[result].precision; }
  // The coarsest of those.
  DType precision() const;
  // The largest number that the tested side can give for this result.
  double highest_of(size_t result) const;
  // Of the finite numbers of `want`.
  double largest_of(size_t result) const;
  std::vector<double> largest_of_each() const;
  bool has_numbers(size_t result) const;
  // The largest finite error of this result, in its element's budgets.
  double most_budgets_in(size_t result) const;

  const std::vector<Result>& got() const { return got_; }
  const std::vector<Result>& want() const { return want_; }

 private:
  // What is known of one result. A spread is infinite where its number is excused.
  struct Budgets {
    std::vector<double> spreads{};
    std::vector<double> own_errors{};
    DType precision = DType::kFloat64;
    double epsilon = 0;  // 0 for whole numbers
    double least = 0;
    double allowed = 0;  // in budgets
    double leniency = 0;
    std::optional<DType> float8{};  // of a result that is stored so, and may be one step off
    bool is_complex = false;
  };

  double budget_of(size_t result, size_t number) const;
  double tolerance_of(size_t result, size_t number) const;
  double widest_tolerance(size_t result) const;
  template <typename Visitor>
  void for_each_difference(size_t result, const Visitor& visit) const;

  std::vector<Result> got_;
  std::vector<Result> want_;
  InputSummary inputs_;
  Leniency leniency_;
  std::vector<Budgets> budgets_;
};

// Bit for bit, but that all NaNs are alike.
bool are_identical(const std::vector<Result>& left, const std::vector<Result>& right);
bool holds_whole_numbers(const Result& result);
// Null unless these results have numbers in that place, as many as `like` has.
const std::vector<double>* numbers_like(const Result& like, const std::vector<Result>& results,
                                        size_t result);

}  // namespace tensorhound
