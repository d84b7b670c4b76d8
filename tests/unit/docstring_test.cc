#include "spec/docstring.h"

#include <gtest/gtest.h>

#include "fixtures.h"
#include "spec/type_hint.h"

namespace tensorhound {
namespace {

constexpr std::string_view kDoc = R"(dim: is no entry, since it is not indented.

Args:
    dims (tuple of ints (any order), optional): The axes,
        which may be negative.
    dim (int) : One axis.
    *tensors (Tensor): Any number.
    shape: A `Tensor`. Must be one of the following
      types: `int32`, `int64`.
    value: A float. It is put into the list.

axis : None or int
    The axis.
)";

TEST(Docstring, HasEntriesInEachUsualStyle) {
  EXPECT_EQ(entry_of("dims", kDoc)->type, "tuple of ints (any order), optional");
  EXPECT_EQ(entry_of("dims", kDoc)->prose, "The axes, which may be negative.");
  EXPECT_EQ(entry_of("dim", kDoc)->type, "int");
  EXPECT_EQ(entry_of("tensors", kDoc)->type, "Tensor");
  EXPECT_EQ(entry_of("axis", kDoc)->type, "None or int");
  EXPECT_EQ(entry_of("shape", kDoc)->type, "");
  EXPECT_FALSE(entry_of("di", kDoc));
}

TEST(Docstring, GivesATypeInItsFirstSentence) {
  Library library = fake_library();
  library.converts_to_tensors = true;
  const auto kinds_of = [&](const char* name) {
    return type_from_prose(entry_of(name, kDoc)->prose, library)->kinds;
  };
  EXPECT_EQ(kinds_of("value"), KindSet{Kind::kFloat});
  EXPECT_EQ(kinds_of("shape"), (KindSet{Kind::kTensor, Kind::kInt, Kind::kList}));
}

}  // namespace
}  // namespace tensorhound
