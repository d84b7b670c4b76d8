// Whether two results of one call differ by more than rounding can explain.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "exec/outcome.h"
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
  double tolerance = 0;
};

struct Leniency {
  double relative = 0;  // at least this much of a result's largest magnitude
  double floor = 0;     // that magnitude counts as at least this
  bool tells_nan_from_infinity = false;
};

// Starts from the rounding of the dtypes, and grows more lenient with each piece of evidence.
class Comparison {
 public:
  Comparison(std::vector<Result> got, std::vector<Result> want, const InputSummary& inputs,
             const Leniency& leniency);

  std::optional<Difference> difference_in_shapes() const;
  std::optional<Difference> difference_in_dtypes() const;
  // The worst one. Only for results whose shapes agree, as is all below.
  std::optional<Difference> difference_in_numbers() const;
  // In shapes, or else in numbers.
  std::optional<Difference> difference() const {
    const auto shapes = difference_in_shapes();
    return shapes ? shapes : difference_in_numbers();
  }
  bool differs_throughout() const;

  // `nearby` is as right as `want`, so whatever lies about as far from it is right too.
  void allow_spread_to(const std::vector<Result>& nearby);
  void excuse(size_t result) { spreads_[result] = HUGE_VAL; }
  // Those whose spread is more than this share of their size.
  void excuse_rough_results(double share);

  // Such as the sign of an eigenvector.
  bool differs_only_in_signs(size_t result) const;
  // This result or an earlier one differs only in its order, which the later ones tend to follow.
  bool is_reordered_up_to(size_t result) const;
  // Whether one that differs is left out, since near the end of a dtype's range rounding decides
  // what overflows.
  bool skips_a_result_near_overflow() const;
  // As the gradient does of an operator that reads one triangle of a symmetric matrix.
  bool differs_only_across_diagonal(size_t result) const;

  const std::vector<Result>& got() const { return got_; }
  const std::vector<Result>& want() const { return want_; }

 private:
  bool has_numbers(size_t result) const;
  bool is_reordered(size_t result) const;
  bool is_near_overflow(size_t result) const;
  DType coarsest(size_t result) const;
  double tolerance(size_t result) const;
  std::optional<Difference> difference_in(size_t result) const;

  std::vector<Result> got_;
  std::vector<Result> want_;
  InputSummary inputs_;
  Leniency leniency_;
  std::vector<double> spreads_;
};

// Bit for bit, but that all NaNs are alike.
bool are_identical(const std::vector<Result>& left, const std::vector<Result>& right);
bool holds_whole_numbers(const Result& result);

}  // namespace tensorhound
