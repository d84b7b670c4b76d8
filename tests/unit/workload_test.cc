#include "store/workload.h"

#include <gmock/gmock.h>

#include <sstream>

#include "campaign/calls/recorded_runner.h"
#include "ir/given_elements.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

std::string journal_line(const std::string& id, const std::string& recipe) {
  return R"({"api":"f","called_at":"a.py:1","id":")" + id + R"(","args":[{"tensor":{)" + recipe +
         "}}]}\n";
}

Tensor recorded_tensor(const std::string& recipe) {
  return recorded_call_from(nlohmann::json::parse(journal_line("0", recipe)))
      .call.invoke.positional.at(0)
      .tensor;
}

TEST(Journal, JoinsTheRangesOfOneCallAndSurvivesABrokenEnd) {
  std::istringstream lines(journal_line("1", R"("shape":[3],"fill":"sorted","low":0,"high":0)") +
                           journal_line("2", R"("shape":[3],"fill":"random","low":-2,"high":5)") +
                           journal_line("3", R"("shape":[4],"low":0,"high":1)") +
                           R"({"undone":"3"})" + "\n" + R"({"differentiated":["2","3"]})" + "\n" +
                           R"({"api":"f","args":[{"ten)");
  const Journal journal = read_journal(lines);
  ASSERT_EQ(journal.calls.size(), 1);
  const RecordedCall recorded = recorded_call_from(journal.calls.front());
  const Tensor& tensor = recorded.call.invoke.positional.at(0).tensor;
  EXPECT_EQ(std::tuple(tensor.low, tensor.high, tensor.fill), std::tuple(-2, 5, Fill::kRandom));
  EXPECT_TRUE(recorded.has_backward);
}

TEST(RecordedCall, KeepsItsVeryStrides) {
  const Storage storage = build_storage(
      recorded_tensor(R"("shape":[2,3],"layout":"strided","strides":[9,1],"offset":3)"));
  EXPECT_EQ(storage.strides, (Shape{9, 1}));
  EXPECT_EQ(std::pair(storage.offset, std::ssize(storage.parts)), std::pair(3L, 15L));
}

TEST(RecordedCall, HoldsOnlyItsFillerAndItsRange) {
  using testing::AllOf, testing::AnyOf, testing::Contains, testing::Each, testing::Ge;
  EXPECT_THAT(
      build_storage(recorded_tensor(R"("shape":[99],"dtype":"int64","high":9,"mask":-100)")).parts,
      AllOf(Each(AnyOf(-100, Ge(0))), Contains(-100)));
  EXPECT_THAT(
      build_storage(recorded_tensor(R"("shape":[9,9],"high":0,"mask":{"float":"-inf"})")).parts,
      AllOf(Each(AnyOf(-HUGE_VAL, 0)), Contains(-HUGE_VAL)));
}

TEST(RecordedCall, IsMetOnlyByTheModesThatMakeItAsItIs) {
  EXPECT_TRUE(makes_the_call_as_it_is(gradient_of({}).then("on_device", "cuda")));
  EXPECT_FALSE(makes_the_call_as_it_is(gradient_of(gradient_of({}))));
  EXPECT_FALSE(makes_the_call_as_it_is(Mode().then("into", "strided")));
  EXPECT_FALSE(makes_the_call_as_it_is({.substitute = "f_"}));
}

}  // namespace
}  // namespace tensorhound
