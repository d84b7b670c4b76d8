// What follows from a user's examples: the calls near them, and the structure that they show.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gen/drawer.h"
#include "ir/call.h"
#include "support/random.h"

namespace tensorhound {

// The same shapes with each ordinary class of values. Beside real numbers, whole ones stay as they
// were given, since they are most often indices that have to fit each other.
std::vector<Call> with_other_elements(const Call& example, Random& random);

// In each, all its real tensors have one other layout.
std::vector<Call> with_other_layouts(const Call& example);

// In each, one of its sizes is 1, a little shorter, half as long one longer or past a usual block.
// The smallest come first.
std::vector<Call> calls_near(const Call& example);

// Within the drawer's limits, if it can be. Equal sizes stay equal. Halving also keeps most ratios,
// and small sizes suit the rest.
Call scaled_down(Call call, bool by_halving, Drawer& drawer);

// A call that the code behind a recorded one could make next: with other sizes, elements or
// layouts, and with the same dtypes and options. Most are within the drawer's limit on size.
Call on_other_data(Call recorded, Drawer& drawer);

// The kind of call that the examples stand for, in the rule language. Both sides of a comparison
// often take other kinds by chance, such as indices of a real dtype, and then rightly differ.
//
// Numbers and tensors stay what they are. Real dtypes may change together, and so may ranks. Whole
// numbers that run in order from 0 to the length of another tensor are the offsets of sequences.
// Dtypes are left free if the user has chosen one that no example stands for.
std::vector<std::string> rules_from_examples(std::span<const Call> examples,
                                             std::span<const DType> chosen,
                                             bool keeps_ranks = false);

}  // namespace tensorhound
