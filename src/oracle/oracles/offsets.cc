// A kernel must reach elements that lie over 2^31 places into a tensor, where an offset of 32 bits
// wraps around. The libraries' own kernels for the CPU count in 64 bits throughout.
#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

// An input, a result, and room for two more.
constexpr double kElementsOfALongCall = 4 * 0x1p31;
// With shorter rows, a kernel that takes one at a time would have too many.
constexpr int64_t kLeastRowLength = 1024;

const Tensor* first_matrix_of(const Call& call) {
  const Tensor* first = nullptr;
  for_each_tensor(call, [&](const Tensor& tensor) { first = first == nullptr ? &tensor : first; });
  return first != nullptr && first->shape.size() > 1 && first->shape[0] > 2 &&
                 first->shape.elements() > 0
             ? first
             : nullptr;
}

// The same way on a small scale must work, or the size is not the cause.
Check past_32_bits(const char* way, const char* title, int harmless_bits) {
  return {.claim = {"offsets", "result", title, "The same rows in a small tensor give `want`."},
          .tested = Mode().then(way, 31),
          .judge = [modest = Mode().then(way, harmless_bits)](Facts& facts) -> Verdict {
            if (!returned(facts.want()) || !returned(facts.outcome(modest)) ||
                !std::holds_alternative<Agree>(Agreement().judge_results(facts, modest)))
              return Inconclusive{kDoesNotApply};
            return Agreement()(facts);
          },
          .scope = {[](auto& call, auto&, auto&) { return first_matrix_of(call) != nullptr; },
                    make_contiguous}};
}

}  // namespace

Checks offsets_checks(const ApiDescription& api, const OracleOptions& options) {
  if (api.is_of_the_library && !std::ranges::count(options.chosen, "offsets")) return {};
  Check apart =
      past_32_bits("with_rows_far_apart", "is wrong for rows that lie 2^31 elements apart", 16);
  apart.scope.sizes = Sizes::kSmall;
  apart.cost = {.weight = 2, .seconds = 0.001};

  Check repeated =
      past_32_bits("with_rows_repeated", "is wrong for a tensor of over 2^31 elements", 16);
  repeated.scope.sizes = Sizes::kLarge;
  repeated.scope.applies = [memory = options.memory_bytes](const Call& call, auto&, auto&) {
    const Tensor* first = first_matrix_of(call);
    return first != nullptr &&
           first->shape.elements() >= static_cast<double>(kLeastRowLength * first->shape[0]) &&
           kElementsOfALongCall * static_cast<double>(traits(first->dtype).bytes) <= memory;
  };
  repeated.cost = {.weight = 20, .seconds = 2, .most_seconds = 120};
  if (options.memory_bytes < kElementsOfALongCall) return {apart};
  return {apart, repeated};
}

}  // namespace tensorhound
