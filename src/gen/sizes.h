// The sizes at which kernels take another path: vector widths, blocks, the grain of parallel loops,
// and the counts that a narrow dtype can no longer add one to.
#pragma once

#include <optional>

#include "ir/call.h"
#include "spec/rules/rule_set.h"
#include "support/random.h"

namespace tensorhound {

// Near one of those, and at most `most`. The longer, the rarer.
int64_t telling_length(int64_t least, int64_t most, Random& random);

// Gives one axis this length, along with some of the sizes that equal it. Nothing if that gave no
// call that the rules accept and whose tensors have at most so many elements. `axis` points into
// the call; null leaves it to chance.
std::optional<Call> with_long_axis(const Call& call, int64_t length, double most_elements,
                                   const RuleSet* rules, Random& random,
                                   const int64_t* axis = nullptr);

// Of the shape that its tensors broadcast to; 0 if there is none.
double broadcast_elements(const Call& call);

// Shortens axes, as far as the rules allow, until no tensor has more elements than this.
void shorten_axes(Call& call, double most_elements, const RuleSet& rules, Random& random);

// The most that one of its tensors has. A row runs along the last axis.
double rows_in(const Call& call);
// Shortens the other axes, as far as the rules allow.
void limit_rows(Call& call, double most_rows, const RuleSet& rules, Random& random);

// Axes that the rules do not tie together then mostly differ, so that a kernel cannot take one for
// another unnoticed. Nothing if the rules could not be met.
std::optional<Call> with_distinct_sizes(Call call, const RuleSet& rules, Random& random);

// Has the elements of long tensors repeat, so that their scripts stay short.
void make_periodic(Tensor& tensor);
void make_periodic(Call& call);

// A width that a class is built with multiplies the work on its inputs. Beside long inputs, this
// makes small those that are none of their sizes.
// None is left above `most_width`, as far as the rules allow.
void narrow_layer(Call& call, int64_t most_width, const RuleSet& rules, Random& random);
// The largest whole number that its class is built with.
int64_t width_of(const Call& call);

}  // namespace tensorhound
