// A program of several calls on real PyTorch, through the code that `fuzz` uses.

#include <gmock/gmock.h>

#include <unistd.h>

#include <filesystem>

#include "campaign/finding_ledger.h"
#include "exec/introspection.h"
#include "fixtures.h"
#include "oracle/oracles.h"
#include "triage/replay.h"
#include "triage/triage.h"

namespace tensorhound {
namespace {

TEST(SeveralCalls, WithAViewAndAWriteBecomeAStoredFindingWhoseScriptFails) {
  std::filesystem::current_path(TARGETS_FOLDER);
  WorkerOptions options{
      .python = find_interpreter(""), .imports = {"lost_writes"}, .roots = {TARGETS_FOLDER}};
  const std::unique_ptr<Executor> worker = make_worker(options);
  const ApiDescription api = describe(*worker, "torch.Tensor.add_");

  Program program;
  const ValueId view =
      add_statement(program, "torch.transpose(input: tensor, dim0: int, dim1: int)", {},
                    "(input=tensor(float32, [5, 7, 3], -2, 2), dim0=0, dim1=2)");
  add_statement(program, "torch.Tensor.add_(self: tensor, other: float)", {view},
                "(self=tensor(bool, [], 0, 0), other=2.5)");
  program.outputs = {add_statement(program, "torch.sin(input: tensor)", {id_of_input(0)},
                                   "(input=tensor(bool, [], 0, 0))")};

  ApiTraits api_traits;
  const TestContext context{api, *worker, api_traits};
  const Suspect suspect =
      suspect_in(checks_for(api, {{"precision"}}).at(0), program, context, {}).value();
  const std::filesystem::path folder =
      testing::TempDir() + "several-calls-" + std::to_string(getpid());
  Workspace workspace(folder);
  EventStream events;
  FindingLedger ledger(workspace, events);
  ledger.record(triage(suspect, context, {}, [&](const Suspect&, Finding& finding) {
                  return ledger.admit(finding, finding);
                }).value());

  const Finding stored = Workspace(folder).findings().at(0);
  EXPECT_EQ(stored.state, FindingState::kConfirmed);
  EXPECT_EQ(stored.fingerprint,
            "v2|wrong-result|torch.transpose torch.Tensor.add_|precision|result|ordinary");
  EXPECT_EQ(stored.test->program.inputs.at(0).tensor.shape.elements(), 1);
  EXPECT_EQ(stored.test->trusted, Mode().then("in_float64"));
  EXPECT_THAT(stored.script, testing::HasSubstr("v2 = torch.Tensor.add_(v1, 1.0)"));
  EXPECT_EQ(replay(stored, workspace, *worker, {}).name(), "fails");
  options.environment = {"PLANTED_FIXED=1"};
  EXPECT_EQ(replay(stored, workspace, *make_worker(options), {}).name(), "fixed");
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace tensorhound
