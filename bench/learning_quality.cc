// Judges the rules in a workspace by calls that the learner has not seen, and prints one JSON line
// for each API. bench/learning.py runs it.
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "campaign/calls/rule_supply.h"
#include "exec/introspection.h"
#include "exec/outcome_kind.h"
#include "exec/worker.h"
#include "gen/call_mix.h"
#include "ir/call_json.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr uint64_t kUnseenSeed = 0x5eed;
constexpr size_t kFreshCalls = 300;
constexpr size_t kRandomCalls = 400;
constexpr size_t kNearMisses = 150;
constexpr double kSecondsPerMeasure = 3;

constexpr std::string_view kRunSamples = R"(
import contextlib, opinfo_calls, sys
target = sys.modules["_tensorhound_worker.names"].resolve("{0}")
for stages in opinfo_calls.{1}("{0}"):
    with contextlib.suppress(Exception):
        result = target
        for args, kwargs in stages:
            result = result(*args, **kwargs)
)";

struct Share {
  size_t right = 0;
  size_t all = 0;
  json first_miss{};

  void add(bool is_right, const json& call) {
    ++all;
    right += is_right ? 1 : 0;
    if (!is_right && first_miss.is_null()) first_miss = call;
  }
  json to_json() const { return {{"right", right}, {"all", all}, {"first_miss", first_miss}}; }
};

class Judge {
 public:
  Judge(const Subject& subject, Worker& worker) : subject_(subject), worker_(worker) {}

  json measure(bool has_opinfo) {
    json result = {{"api", api_.name}, {"validity", validity().to_json()}};
    if (has_opinfo) {
      result["opinfo"] = on_written(samples("valid"), true).to_json();
      result["opinfo_errors"] = on_written(samples("invalid"), false).to_json();
    } else {
      result["docs"] = on_written({{"from", "docs"}}, true).to_json();
      result["random"] = on_random().to_json();
    }
    result["near_misses"] = on_near_misses().to_json();
    return result;
  }

 private:
  std::vector<Outcome> run(std::vector<Call>& calls) {
    for (Call& call : calls) mutator_.finish(call);
    return worker_.run(calls, {.deadline = Deadline(kSecondsPerMeasure), .seconds_per_call = 0.3});
  }

  // A crash, a hang or a failed allocation counts against it.
  Share validity() {
    CallMix mix(subject_.rules, {}, subject_.limits, 0, kUnseenSeed);
    std::vector<Call> calls;
    while (mix.can_make_valid_calls() && calls.size() < kFreshCalls)
      calls.push_back(mix.next().call);
    Share share;
    for (const Outcome& outcome : run(calls)) {
      share.add(outcome.status == Status::kReturned, gist_of(outcome));
    }
    return share;
  }

  json samples(std::string_view kind) const {
    return {{"from", "script"},
            {"path", "samples"},
            {"source", fmt::format(kRunSamples, api_.name, kind)}};
  }

  Share on_written(json question, bool are_valid) {
    question["examples"] = api_.name;
    Share share;
    for (const json& reply : worker_.gather(question, Deadline(kSecondsPerMeasure))) {
      if (!reply.contains("api") || reply.at("accepted") != are_valid) continue;
      const WrittenCall written = call_from_json(reply);
      share.add(subject_.accepts(written) == are_valid, reply);
      if (are_valid) keep_as_parent(written);
    }
    return share;
  }

  void keep_as_parent(const WrittenCall& written) {
    for (const SignaturePtr& signature : subject_.declared) {
      const std::optional<Call> call = bind_call(written, signature, api_);
      if (call && call->conforms_to(*signature) && drawer_.is_within_limits(*call))
        parents_.push_back(*call);
    }
  }

  // Of the calls with this verdict, the share that the rules predict.
  Share on_generated(std::vector<Call> calls, OutcomeKind wanted) {
    Share share;
    const std::vector<Outcome> outcomes = run(calls);
    for (size_t index = 0; index < outcomes.size(); ++index) {
      if (kind_of(outcomes[index], api_.library) != wanted) continue;
      json call = call_to_json(calls[index]);
      const bool is_accepted = subject_.accepts(call_from_json(call));
      call["error"] = gist_of(outcomes[index]);
      share.add(is_accepted == (wanted == OutcomeKind::kAccepted), call);
    }
    return share;
  }

  Share on_random() {
    std::vector<Call> calls(kRandomCalls);
    for (Call& call : calls) call = drawer_.call(drawer_.random().pick(subject_.declared));
    return on_generated(std::move(calls), OutcomeKind::kAccepted);
  }

  // Someone else's valid calls, each with one change.
  Share on_near_misses() {
    std::vector<Call> calls;
    for (size_t tries = 0; tries < kNearMisses && !parents_.empty(); ++tries) {
      Call call = drawer_.random().pick(parents_);
      mutator_.step(call);
      if (drawer_.is_within_limits(call)) calls.push_back(std::move(call));
    }
    return on_generated(std::move(calls), OutcomeKind::kRejected);
  }

  const Subject& subject_;
  const ApiDescription& api_ = subject_.description;
  Worker& worker_;
  Drawer drawer_{kUnseenSeed, subject_.limits};
  Mutator mutator_{drawer_};
  std::vector<Call> parents_;
};

void measure_all(const std::string& python, const std::string& folder, std::span<char*> apis) {
  const bool has_opinfo = std::string_view(apis.front()).starts_with("torch.");
  WorkerOptions options{
      .python = find_interpreter(python), .targets = {apis.front()}, .watch_side_effects = false};
  if (has_opinfo) options.imports = {"opinfo_calls"};
  Worker worker(options);
  Workspace workspace(folder);
  EventStream events;
  const LearningOptions learning;
  const RuleSupply supply(learning, workspace, events);
  for (const char* api : apis) {
    Subject subject = make_subject(describe(worker, api), {});
    supply.recall(subject);
    std::cout << json_text(Judge(subject, worker).measure(has_opinfo)) << '\n' << std::flush;
    worker.forget_state();
  }
}

}  // namespace
}  // namespace tensorhound

int main(int count, char** arguments) try {
  if (count < 4) throw tensorhound::UserError("usage: learning_quality PYTHON WORKSPACE API...");
  tensorhound::measure_all(arguments[1], arguments[2], std::span(arguments + 3, arguments + count));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
