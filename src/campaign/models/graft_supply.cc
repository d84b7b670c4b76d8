#include "campaign/models/graft_supply.h"

#include "gen/models/graft.h"
#include "oracle/programs/definedness.h"
#include "oracle/programs/tracing.h"

namespace tensorhound::models {
namespace {

constexpr size_t kCallsOfAGraft = 3;
constexpr int kTriesPerGraft = 20;
constexpr double kSecondsOfATracedGraft = 5;

std::unique_ptr<Executor> growing_worker(WorkerOptions options) {
  options.covering = Covering::kOff;
  options.purpose.clear();
  options.watch_side_effects = true;
  return make_worker(std::move(options));
}

SuppliedOperations operations_for_grafts(const Manifest& framework, Executor& worker,
                                         Workspace& workspace) {
  CampaignOptions options;
  // A model's judge allows what float32 loses, and no more.
  options.subject.dtypes = {DType::kFloat32, DType::kInt64, DType::kInt32, DType::kBool};
  EventStream unheard;
  SuppliedOperations operations =
      supply_operations(framework, options, worker, workspace, unheard, {});
  operations.limits.has_layouts = false;
  return operations;
}

}  // namespace

GraftSupply::GraftSupply(const Manifest& framework, WorkerOptions options, Workspace& workspace,
                         const Deadline& end, uint64_t seed)
    : worker_(growing_worker(std::move(options))),
      operations_(operations_for_grafts(framework, *worker_, workspace)),
      tracer_([this, end](const Program& program) {
        const Mode mode = tracing_mode();
        const std::optional<ProgramTrace> trace = read_trace(
            program,
            worker_->observe(program, {&mode, 1}, operations_.set_up, {end, kSecondsOfATracedGraft})
                .front());
        const Contracts& contracts = operations_.set_up.contracts;
        return trace && is_defined(program, *trace, contracts) &&
                       !may_scatter_in_any_order(program, *trace, contracts)
                   ? trace
                   : std::nullopt;
      }),
      grower_(pool_, tracer_, {operations_.limits, kCallsOfAGraft}, seed) {}

Id GraftSupply::add_to(Graph& graph, Id input) {
  Dialect dialect = operations_.set_up.library.dialect;
  if (!dialect.named_operator.empty()) dialect.named_operator = "applied('{name}')";
  for (int tries = 0; tries < kTriesPerGraft; ++tries) {
    const std::optional<Program> program = grower_.grow(false);
    if (!program || !can_be_grafted(*program)) continue;
    for (const std::string& api : program->apis()) {
      if (Operation* operation = pool_.named(api)) ++operation->compiled;  // so that others go next
    }
    return graft(graph, *program, dialect, input);
  }
  return input;
}

}  // namespace tensorhound::models
