// A tensor as a recipe: a few words that fix every element. Recipes are cheap to mutate, compare
// and store; ir/elements.h cooks one.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "ir/dtype.h"

namespace tensorhound {

// The most axes of a tensor, and the most items of a list in all but a few calls.
inline constexpr size_t kMaxLength = 8;

class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<int64_t> sizes);

  size_t size() const { return rank_; }
  int64_t& operator[](size_t axis) { return sizes_[axis]; }
  int64_t operator[](size_t axis) const { return sizes_[axis]; }
  int64_t* begin() { return sizes_.data(); }
  int64_t* end() { return sizes_.data() + rank_; }
  const int64_t* begin() const { return sizes_.data(); }
  const int64_t* end() const { return sizes_.data() + rank_; }

  // Does nothing at kMaxLength axes.
  void insert(size_t axis, int64_t size);
  void push_back(int64_t size) { insert(rank_, size); }
  void erase(size_t axis);

  // A double, since a product of hostile sizes overflows.
  double elements() const;

  bool operator==(const Shape&) const = default;

 private:
  std::array<int64_t, kMaxLength> sizes_{};
  size_t rank_ = 0;
};

enum class Layout : uint8_t {
  kContiguous,
  kStrided,
  kTransposed,
  kExpanded,
  kChannelsLast,
  kOffset,
  // The library converts these from dense elements, so their indices are always well formed.
  kSparseCoo,
  kSparseCsr,  // for matrices; other ranks, and libraries without it, get the one above
};
inline constexpr std::array<std::string_view, 8> kLayoutNames = {
    "contiguous",    "strided", "transposed", "expanded",
    "channels_last", "offset",  "sparse_coo", "sparse_csr"};
inline constexpr size_t kDenseLayoutCount = static_cast<size_t>(Layout::kSparseCoo);

enum class Fill : uint8_t {
  kRandom,
  kSorted,
  kEdges,     // the ends of the range, 0, 1, -1 and their neighbours
  kDistinct,  // evenly spaced and shuffled: no ties, and a permutation where the range fits
  kRising,    // sorted, and without ties where the range has room
  kDefinite,  // symmetric positive-definite matrices; the range is not used
  kSomeNonFinite,
  kNan,
  kInfinity,
};
inline constexpr std::array<std::string_view, 9> kFillNames = {
    "random", "sorted", "edges", "distinct", "rising", "definite", "some_nonfinite", "nan", "inf"};

// What the library gets in place of the tensor that the rest of the recipe describes. ir/forms.h
// says how each is made.
enum class Form : uint8_t {
  kPlain,
  kRagged,
  kVariable,
  kResource,  // the handle of a variable
  kDataset,   // of its rows
  kLinearOperator,
  kBrokenSparse,
  kBrokenRagged,
  // The rest are of strings. With the fill kEdges, those are damaged.
  kText,
  kDigits,
  kPng,
  kJpeg,
  kGif,
  kBmp,
  kWav,
};
inline constexpr std::array<std::string_view, 15> kFormNames = {
    "plain",         "ragged",        "variable", "resource", "dataset", "linear_operator",
    "broken_sparse", "broken_ragged", "text",     "digits",   "png",     "jpeg",
    "gif",           "bmp",           "wav"};

inline bool is_text(Form form) { return form >= Form::kText; }
inline std::string_view name_of(Form form) { return kFormNames[static_cast<size_t>(form)]; }
std::optional<Form> form_named(std::string_view name);
inline std::string_view name_of(Layout layout) { return kLayoutNames[static_cast<size_t>(layout)]; }
inline std::string_view name_of(Fill fill) { return kFillNames[static_cast<size_t>(fill)]; }
std::optional<Layout> layout_named(std::string_view name);
std::optional<Fill> fill_named(std::string_view name);

// What the elements of a tensor are rounded to.
enum class Grid : uint8_t {
  kNone,
  kWhole,
  kSpikes,     // zeros, but that the first and the last are `high`, and two others `low`
  kLabels,     // from 0 to `high`, but that some are `low`, which stands for none
  kRound,      // two significant digits
  kCounting,   // each whole number from 0 once: in order if the fill is sorted, and else shuffled
  kSkewed,     // one whole number has most places, and another has none
  kWholeRows,  // some rows along the last axis are all `low`, and some all `high`
  // With the fill kSomeNonFinite, one element is NaN and all others are finite.
  kNanFirst,
  kNanInside,
  kNanLast,
};

// An element of a quantised tensor stands for scale * (element - zero_point).
struct Quantization {
  double scale = 1;
  int64_t zero_point = 0;

  bool operator==(const Quantization&) const = default;
};

struct GivenElements;

struct Tensor {
  DType dtype = DType::kFloat32;
  Layout layout = Layout::kContiguous;
  Fill fill = Fill::kRandom;
  uint32_t seed = 0;
  Shape shape;
  // Both occur among the elements, so rules about the range can be learned exactly. A tensor of
  // one element holds `low`.
  double low = 1;
  double high = 1;
  Grid grid = Grid::kNone;
  // Above 0, the elements in memory repeat after so many, so that a script need not list them all.
  uint32_t period = 0;
  Form form = Form::kPlain;
  Quantization quantization{};
  // Those of a user's example. They count only while has_given_elements() says so.
  const GivenElements* given = nullptr;

  bool is_scaled() const { return quantization != Quantization(); }
  bool is_sparse() const { return layout >= Layout::kSparseCoo; }
  bool is_compressed() const { return layout == Layout::kSparseCsr && shape.size() == 2; }
  bool is_periodic() const { return period > 0 && !is_sparse() && shape.elements() > period; }
  bool is_in_order() const { return fill == Fill::kSorted || fill == Fill::kRising; }
  bool is_finite() const { return fill < Fill::kSomeNonFinite; }
  bool uses_range() const { return fill < Fill::kDefinite; }

  // Makes the dtype and the layout ones that the form has, and the range and the fill ones that the
  // dtype can hold. Call it after changing any of them.
  void fit_to_dtype();

  bool operator==(const Tensor&) const = default;
};

}  // namespace tensorhound
