// Against the real libraries, in the interpreter that is first on PATH.

#include "execute/worker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "call/python_text.h"
#include "execute/introspection.h"
#include "fixtures.h"
#include "generate/edges.h"
#include "generate/mutator.h"
#include "support/text.h"

namespace tensorhound {
namespace {

class Tensors : public testing::TestWithParam<const char*> {};

// The worker gets bytes and a script gets literals. If they differed, findings would not reproduce.
TEST_P(Tensors, AreTheSameInTheWorkerAndInAScript) {
  std::filesystem::current_path(TARGETS_FOLDER);
  const std::string library = GetParam();
  const std::string module = "digest_" + library;
  if (Worker({.python = find_interpreter("")}).ask({{"survey", library}}).contains("error")) {
    GTEST_SKIP() << library << " is not installed";
  }
  Worker worker({.python = find_interpreter(""), .imports = {module}});
  const ApiDescription api = describe(worker, module + ".raise_digest");
  const SignaturePtr signature = signature_from(api.name + "(x: tensor)");
  Drawer drawer(1, {api.library.dtypes, 64, api.library.dialect.has_layouts()});
  std::vector<Call> calls;
  std::string script = fmt::format("{}\n", fmt::join(api.setup_lines, "\n"));
  while (calls.size() < (library == "jax" ? 200 : 1500)) {
    Call call = drawer.call(signature);
    while (drawer.random().chance(0.6)) add_edge(call, drawer);
    Mutator(drawer).finish(call);
    if (drawer.is_within_limits(call)) calls.push_back(call);
  }
  const std::vector<Outcome> outcomes = worker.run(calls, {.seconds_per_call = 60});
  ASSERT_EQ(outcomes.size(), calls.size());
  for (size_t index = 0; index < calls.size(); ++index) {
    if (outcomes[index].status == Status::kUnbuildable) {
      ASSERT_EQ(calls[index].largest_tensor(), 0)
          << outcomes[index].message;  // its strides overflow
      continue;
    }
    ASSERT_EQ(outcomes[index].error_type, "LookupError") << outcomes[index].message;
    script += fmt::format("{}\nassert {}.digest(x) == {}, {}\n",
                          to_python(calls[index], api.library.dialect).assignments.at(0), module,
                          quote(outcomes[index].message), quote(arguments_to_text(calls[index])));
  }
  const Outcome run = worker.run_script(script, {});
  EXPECT_EQ(run.status, Status::kReturned) << run.message;
}

INSTANTIATE_TEST_SUITE_P(Libraries, Tensors,
                         testing::Values("numpy", "torch", "tensorflow", "jax"));

}  // namespace
}  // namespace tensorhound
