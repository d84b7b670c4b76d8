#include "gen/sizes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>
#include "gen/mutator.h"
#include "gen/repairer.h"
#include "ir/given_elements.h"

namespace tensorhound {
namespace {

constexpr std::array<int64_t, 17> kThresholds = {
    8,    16,   32,      64,      128,     256,     512,     1024,   2048,
    4096, 8192, 1 << 14, 1 << 15, 1 << 16, 1 << 18, 1 << 20, 1 << 24};
// Hidden sizes, vocabularies and sequence lengths of real models.
constexpr std::array<int64_t, 14> kLengthsInModels = {
    384, 768, 1000, 1536, 3072, 4096, 4096, 5120, 8193, 11008, 14336, 32003, 50257, 128256};
constexpr double kShareOfLengthsInModels = 0.2;
constexpr double kMostElementsOfAWideLayer = 1 << 15;
constexpr int kTries = 4;
constexpr int kStepsOfRepair = 24;
constexpr double kMostListedElements = 256;
// Elements whose order matters cannot repeat.
constexpr double kMostOrderedElements = 4096;
// Primes, so that no block or row has the same elements as the next.
constexpr uint32_t kPeriod = 61;
constexpr uint32_t kPeriodOfSpikes = 251;

bool must_keep_its_order(const Tensor& tensor) {
  return tensor.is_in_order() || tensor.fill == Fill::kDefinite ||
         (tensor.fill == Fill::kDistinct && traits(tensor.dtype).holds_whole_numbers());
}

// Nothing if the rules are only met with other arguments or dtypes.
std::optional<Call> with_sizes_repaired(const Call& call, const RuleSet& rules, int steps,
                                        double most_elements, Random& random) {
  Drawer drawer(random.next(), {all_dtypes(), most_elements});
  Call repaired = call;
  const auto is_alike = [](const Value& one, const Value& other) {
    return one.kind == other.kind && one.tensor.dtype == other.tensor.dtype;
  };
  const bool is_valid = Repairer(rules, drawer).repair(repaired, steps) &&
                        std::ranges::equal(call.arguments, repaired.arguments, is_alike);
  return is_valid ? std::optional(repaired) : std::nullopt;
}

// For sizes that follow from the new one without being equal to it, such as its half.
bool mend_other_sizes(Call& call, int64_t length, const RuleSet& rules, double most_elements,
                      Random& random) {
  const std::optional<Call> mended =
      with_sizes_repaired(call, rules, kStepsOfRepair, most_elements, random);
  if (!mended) return false;
  bool is_long = false;
  for_each_tensor(*mended, [&](const Tensor& tensor) {
    is_long |= std::ranges::any_of(tensor.shape, [&](int64_t size) { return size > length - 16; });
  });
  if (is_long) call = *mended;
  return is_long;
}

// Or they would only ever point into the start of the long axis.
void spread_indices(Call& call, int64_t old_size, int64_t length, const RuleSet& rules) {
  Call spread = call;
  for_each_tensor(spread, [&](Tensor& tensor) {
    if (traits(tensor.dtype).category != Category::kInteger || tensor.low < 0 ||
        tensor.high >= static_cast<double>(old_size) || must_keep_its_order(tensor))
      return;
    tensor.high = static_cast<double>(length - 1);
    tensor.fit_to_dtype();
  });
  if (rules.prefers(spread)) call = std::move(spread);
}

// The sizes of axes first. Gives how many those are.
size_t find_sizes(Call& call, std::vector<int64_t*>& sizes) {
  for_each_tensor(call, [&](Tensor& tensor) {
    for (int64_t& size : tensor.shape) sizes.push_back(&size);
  });
  const size_t axes = sizes.size();
  for (Value& argument : call.arguments) {
    for_each_leaf(argument, [&](Value& leaf) {
      if (leaf.kind == Kind::kInt) sizes.push_back(&leaf.integer);
    });
  }
  return axes;
}

double rows_of(const Shape& shape) {
  return shape.size() < 2 || shape.elements() == 0
             ? 0
             : shape.elements() / static_cast<double>(shape[shape.size() - 1]);
}

bool has_room(const Call& call, double most_elements) {
  bool fits = true;
  for_each_tensor(call, [&](const Tensor& tensor) {
    const bool can_repeat =
        !must_keep_its_order(tensor) && !tensor.is_sparse() && tensor.form == Form::kPlain;
    fits &= tensor.shape.elements() > 0 &&
            tensor.shape.elements() <=
                (can_repeat ? most_elements : std::min(most_elements, kMostOrderedElements));
  });
  return fits;
}

// Among the axes of all the call's tensors.
std::optional<size_t> position_of(const int64_t* axis, const Call& call) {
  size_t position = 0;
  std::optional<size_t> found;
  for_each_tensor(call, [&](const Tensor& tensor) {
    for (const int64_t& size : tensor.shape) {
      if (&size == axis) found = position;
      ++position;
    }
  });
  return found;
}

}  // namespace

int64_t telling_length(int64_t least, int64_t most, Random& random) {
  if (const int64_t real = random.pick(kLengthsInModels);
      real >= least && real <= most && random.chance(kShareOfLengthsInModels))
    return real;
  std::array<double, kThresholds.size()> weights{};
  std::ranges::transform(kThresholds, weights.begin(), [&](int64_t threshold) {
    return threshold < least || threshold > most
               ? 0
               : std::pow(1 + (static_cast<double>(threshold) / 16384), -0.6);
  });
  const int64_t threshold = kThresholds[random.weighted(weights)];
  const int64_t past =
      random.pick(std::array{int64_t{-1}, int64_t{0}, int64_t{1}, random.between(2, 9),
                             random.between(2, threshold), random.between(2, threshold)});
  return std::min(most, threshold + past);
}

std::optional<Call> with_long_axis(const Call& call, int64_t length, double most_elements,
                                   const RuleSet* rules, Random& random, const int64_t* axis) {
  const std::optional<size_t> wanted = position_of(axis, call);
  for (int attempt = 0; attempt < kTries; ++attempt) {
    Call longer = call;
    std::vector<int64_t*> sizes;
    const size_t axes = find_sizes(longer, sizes);
    if (axes == 0) return std::nullopt;
    int64_t* chosen = sizes[wanted ? *wanted : random.below(axes)];
    const int64_t old_size = *chosen;
    const double share = rules == nullptr ? 1 : random.pick(std::array{0., 0.5, 1.});
    for (int64_t* size : sizes) {
      if (size == chosen || (*size == old_size && random.chance(share))) *size = length;
    }
    if (rules != nullptr && !rules->prefers(longer))
      for_each_tensor(longer, [&](Tensor& tensor) { move_last_offset(tensor, old_size, length); });
    if (rules != nullptr && attempt >= kTries / 2 && length > 16 && !rules->prefers(longer) &&
        !mend_other_sizes(longer, length, *rules, most_elements, random))
      continue;
    if (!has_room(longer, most_elements) || (rules != nullptr && !rules->prefers(longer))) continue;
    if (rules != nullptr && random.chance(0.5)) spread_indices(longer, old_size, length, *rules);
    return longer;
  }
  return std::nullopt;
}

double broadcast_elements(const Call& call) {
  Shape all = {1, 1, 1, 1, 1, 1, 1, 1};
  for_each_tensor(call, [&](const Tensor& tensor) {
    int64_t* common = all.end() - tensor.shape.size();
    for (const int64_t size : tensor.shape) {
      *common = size == 1 || size == *common ? *common : *common == 1 ? size : 0;
      ++common;
    }
  });
  return all.elements();
}

void shorten_axes(Call& call, double most_elements, const RuleSet& rules, Random& random) {
  for (size_t left = kMaxLength; left > 0 && call.largest_tensor() > most_elements; --left) {
    int64_t size = 1;
    for_each_tensor(call, [&](const Tensor& tensor) {
      if (tensor.shape.elements() > most_elements)
        size = std::max({size, random.pick(tensor.shape), random.pick(tensor.shape)});
    });
    Call shorter = call;
    replace_size(shorter, size, size > 3 ? random.between(2, 3) : 1);
    if (rules.prefers(shorter)) call = std::move(shorter);
  }
}

double rows_in(const Call& call) {
  double rows = 0;
  for_each_tensor(call,
                  [&](const Tensor& tensor) { rows = std::max(rows, rows_of(tensor.shape)); });
  return rows;
}

void limit_rows(Call& call, double most_rows, const RuleSet& rules, Random& random) {
  for (size_t left = kMaxLength; left > 0 && rows_in(call) > most_rows; --left) {
    int64_t size = 1;
    for_each_tensor(call, [&](const Tensor& tensor) {
      if (rows_of(tensor.shape) > most_rows)
        size = std::max(size, *std::max_element(tensor.shape.begin(), tensor.shape.end() - 1));
    });
    Call shorter = call;
    replace_size(
        shorter, size,
        random.between(1, std::clamp<int64_t>(size / 2, 1, static_cast<int64_t>(most_rows))));
    if (rules.prefers(shorter)) call = std::move(shorter);
  }
}

int64_t width_of(const Call& call) {
  int64_t width = 0;
  for (const Value& argument :
       std::span(call.arguments).first(call.signature->constructor_arity.value_or(0)))
    width = std::max(width, argument.kind == Kind::kInt ? argument.integer : 0);
  return width;
}

void narrow_layer(Call& call, int64_t most_width, const RuleSet& rules, Random& random) {
  if (width_of(call) > most_width) {
    Call narrower = call;
    replace_size(narrower, width_of(call), telling_length(most_width / 2, most_width, random));
    if (rules.prefers(narrower)) call = std::move(narrower);
  }
  std::vector<int64_t*> sizes;
  const size_t axes = find_sizes(call, sizes);
  for (size_t index = 0; index < call.signature->constructor_arity.value_or(0); ++index) {
    int64_t& width = call.arguments[index].integer;
    const auto is_width = [&](const int64_t* size) { return *size == width; };
    if (width <= 3 ||
        static_cast<double>(width) * call.largest_tensor() <= kMostElementsOfAWideLayer ||
        std::ranges::any_of(std::span(sizes).first(axes), is_width))
      continue;
    const int64_t old_width = std::exchange(width, random.between(2, 3));
    if (!rules.prefers(call)) width = old_width;
  }
}

std::optional<Call> with_distinct_sizes(Call call, const RuleSet& rules, Random& random) {
  for_each_tensor(call, [&](Tensor& tensor) {
    const int64_t most = tensor.shape.size() > 4 ? 4 : 8;
    for (int64_t& size : tensor.shape) size = random.between(2, most);
  });
  const std::optional<Call> repaired =
      with_sizes_repaired(call, rules, kStepsOfRepair * static_cast<int>(rules.rules.size()),
                          kMostOrderedElements, random);
  return repaired && is_ordinary(*repaired) ? repaired : std::nullopt;
}

void make_periodic(Tensor& tensor) {
  if (has_given_elements(tensor)) return;
  const bool repeats = tensor.shape.elements() >
                       (must_keep_its_order(tensor) ? kMostOrderedElements : kMostListedElements);
  tensor.period = !repeats ? 0 : tensor.grid == Grid::kSpikes ? kPeriodOfSpikes : kPeriod;
}

void make_periodic(Call& call) {
  for_each_tensor(call, [](Tensor& tensor) { make_periodic(tensor); });
}

}  // namespace tensorhound
