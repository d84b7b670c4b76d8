// Builds signatures, calls and fake libraries from text.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "exec/executor.h"
#include "gen/drawer.h"
#include "ir/api_description.h"
#include "spec/rules/declarations.h"
#include "spec/rules/evaluator.h"
#include "spec/rules/rule_file.h"
#include "store/script_guard.h"

namespace tensorhound {

inline RuleSet rules_from(const std::string& text) { return parse_rule_file(text, "test").at(0); }

inline SignaturePtr signature_from(const std::string& text) {
  return rules_from("api " + text).signature;
}

inline Call call_from(const SignaturePtr& signature, const std::string& arguments) {
  TokenStream tokens(arguments);
  return read_arguments(tokens, signature);
}

// Adds a statement. The first arguments are these values, and the others are as written.
inline ValueId add_statement(Program& program, const std::string& signature,
                             const std::vector<ValueId>& operands, const std::string& arguments) {
  Call call = call_from(signature_from(signature), arguments);
  for (size_t index = 0; index < operands.size(); ++index)
    call.arguments[index] = Value::of_reference(operands[index]);
  return program.add(call);
}

inline ValueLimits usual_limits() { return {all_dtypes()}; }

inline Library fake_library() {
  return {.name = "fake",
          .version = "1",
          .dtypes = all_dtypes(),
          .dialect = {"import fake", "fake.{name}", "fake.tensor({elements}, {dtype})",
                      "fake.full({shape}, {element}, {dtype})",
                      "{storage}.view({shape}, {strides}, {offset})", "fake.quantize({tensor})"},
          .assert_markers = {"INTERNAL ASSERT FAILED"},
          .memory_markers = {"can't allocate memory"},
          .plumbing = {"nn::Tensor::", "libblas"},
          .constants = {{"memoryformat", {"fake.plain", "fake.channels_last"}}}};
}

inline Outcome rejection(const std::string& message) {
  return {.status = Status::kRaised, .error_type = "RuntimeError", .message = message};
}

// A library that checks these rules in order, and says only which failed unless the rule has a
// message.
inline std::function<Outcome(const Call&)> library_checking(const RuleSet& truth) {
  return [&truth](const Call& call) {
    char check = 'a';
    for (const Rule& rule : truth.rules) {
      if (is_broken(rule.program, call))
        return rejection(rule.prevents.empty() ? std::string("failed check ") + check
                                               : rule.prevents);
      ++check;
    }
    return Outcome();
  };
}

inline Outcome script_that_ends() { return {.message = std::string(kGoneWords)}; }

inline Outcome death_by(int signal) { return {.status = Status::kSignalled, .code = signal}; }

// A library that is a C++ function. It validates every call that it is given.
class ScriptedExecutor : public Executor {
 public:
  explicit ScriptedExecutor(std::function<Outcome(const Call&)> behaviour)
      : behave(std::move(behaviour)) {}

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override {
    std::vector<Outcome> outcomes;
    for (const Call& call : calls) {
      validate(call);
      outcomes.push_back(behave(call));
      if (!ended_the_process(outcomes.back())) continue;
      ++deaths;
      on_new_process();
      if (limits.stop_at_death) break;
    }
    return outcomes;
  }
  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& /*api*/,
                                   const RunLimits& /*limits*/) override {
    std::vector<Outcome> outcomes;
    for (const auto& [program, modes] : observations) {
      validate(*program);
      for (const Mode& mode : modes) outcomes.push_back(on_program(*program, mode));
    }
    ++requests;
    return outcomes;
  }
  std::pair<std::vector<Outcome>, nlohmann::json> trace(const std::string& /*request*/,
                                                        size_t /*count*/,
                                                        const RunLimits& /*limits*/) override {
    throw std::logic_error("it has no scripts to trace");
  }
  nlohmann::json ask(const nlohmann::json& /*question*/) override {
    throw std::logic_error("it answers no questions");
  }
  std::vector<nlohmann::json> gather(const nlohmann::json& question,
                                     const Deadline& /*deadline*/) override {
    return {ask(question)};
  }
  void import_ahead(const std::vector<std::string>& /*modules*/) override {}
  WorkerStatus status() override { return {}; }
  const WorkerOptions& options() const override { return worker_options; }
  void forget_state() override { on_new_process(); }
  Outcome run_script(const std::string& source, const Deadline& /*deadline*/) override {
    return on_script(source);
  }

  std::function<Outcome(const Call&)> behave;
  std::function<Outcome(const std::string&)> on_script = [](const std::string&) {
    return Outcome();
  };
  std::function<void()> on_new_process = [] {};
  std::function<Outcome(const Program&, const Mode&)> on_program;
  WorkerOptions worker_options;
  size_t deaths = 0;
  size_t requests = 0;  // to observe
};

}  // namespace tensorhound
