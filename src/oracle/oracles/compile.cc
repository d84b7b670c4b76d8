// Compiled code must agree with eager mode.

#include "oracle/agreement.h"
#include "oracle/converters.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

constexpr double kSecondsToCompile = 90;
// Enough for each dtype.
constexpr size_t kCallsInAPack = 16;

bool is_compilers_fault(const Facts& facts, const Outcome& error) {
  return std::ranges::count(facts.api.library.compiler_errors, error.error_type) > 0 &&
         is_unexpected_error(facts, error);
}

Mode compiler_mode(const char* way) { return Mode().then(way).on(Host::kCompiler); }

// A stage that agrees says nothing of a compiler that is turned off or cannot start.
Verdict if_the_compiler_works(Facts& facts, const Verdict& of_a_stage) {
  const Mode proof = compiler_mode("proof_of_compiler");
  if (is_failure(of_a_stage) || !was_compared(of_a_stage) || !can_run(proof, facts.api.library))
    return of_a_stage;
  const Outcome& outcome = facts.outcome(proof);
  if (returned(outcome)) return of_a_stage;
  return outcome.status == Status::kRaised ? Inconclusive{kModeDoesNotRun}
                                           : Inconclusive{kOutOfTime};
}

// A cheaper stage of the compiler has the first look. Only a difference is worth real compiling.
auto screened_by(const Mode& screen, Values values) {
  return [=](Facts& facts) -> Verdict {
    const Agreement agreement{
        .values = values, .is_wrong_to_raise = is_compilers_fault, .unless = Promise::kSeeded};
    if (!returned(facts.want()))
      return without_result(facts.want(), kTrustedRefuses, facts.api.library);
    const Outcome& early = facts.outcome(screen);
    if (early.status == Status::kRaised && is_compilers_fault(facts, early))
      return agreement(facts);
    if (!returned(early)) return without_result(early, kTestedRefuses, facts.api.library);
    const Verdict first_look = agreement.judge_results(facts, screen);
    return is_failure(first_look) ? agreement(facts) : if_the_compiler_works(facts, first_look);
  };
}

// A compiler has random generators of its own, so a seed does not make the two agree.
auto unless_it_draws_numbers(std::function<Verdict(Facts&)> judge) {
  return [own = std::move(judge)](Facts& facts) -> Verdict {
    Verdict verdict = own(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    const Mode question = compiler_mode("draws_random_numbers");
    if (failure == nullptr || !failure->difference.is_in_numbers() ||
        !can_run(question, facts.api.library))
      return verdict;
    const std::vector<Result>& answer = facts.outcome(question).results;
    return !answer.empty() && answer.front().numbers == std::vector{1.0}
               ? Inconclusive{kVaries, true}
               : verdict;
  };
}

}  // namespace

Checks compile_checks(const ApiDescription& api, const OracleOptions& options) {
  if (!options.compiler.empty()) {
    const auto library = std::ranges::find(manifests(), api.library.adapter, &Manifest::name);
    const Compiler* named =
        library == manifests().end()
            ? nullptr
            : compiler_named(options.compiler, *library, api.library.converters);
    if (named == nullptr) return {};
    if (named != &library->compilers.front()) return checks_through(*named, options.compiler, api);
  }
  const auto applies = [contracts = api.contracts](const Call& call, const InputSummary& inputs,
                                                   const ApiTraits& /*traits*/) {
    return inputs.tensors > 0 && !writes_to_expanded(contracts, call, inputs);
  };
  const double seconds = api.library.compile_seconds;
  const auto check = [&](const char* way, std::function<Verdict(Facts&)> judge, double weight,
                         double own_seconds, size_t values_per_shape) {
    return Check{{"compile", "compiled", "differs when compiled", "Eager mode gives `want`."},
                 compiler_mode(way),
                 Mode().on(Host::kCompiler),
                 unless_it_draws_numbers(std::move(judge)),
                 {.applies = applies, .sizes = Sizes::kMedium},
                 {weight, own_seconds, 1 + seconds, kSecondsToCompile, values_per_shape,
                  is_class(api) ? 1 : kCallsInAPack},
                 kAllDemands};
  };
  // Running what is compiled costs next to nothing, so a slow compiler's work is used more often.
  const size_t many_values = seconds > 1 ? 512 : 64;
  const Agreement values{.is_wrong_to_raise = is_compilers_fault, .unless = Promise::kSeeded};
  // A compiler cannot follow a constructor, so of a class only the object is compiled.
  const char* compiled = is_class(api) ? "with_compiled_layer" : "compiled";
  const bool has_stages = !is_class(api) && can_run(compiler_mode("lowered"), api.library);
  const auto of_a_stage = [values](Facts& facts) {
    return if_the_compiler_works(facts, values(facts));
  };
  Checks checks = is_class(api) ? Checks() : Checks{check("decomposed", of_a_stage, 3, 0.4, 64)};
  const auto add_screened = [&](const char* stage, Values compared, double weight,
                                double own_seconds) {
    const Mode screen = compiler_mode(stage);
    checks.emplace_back(check(compiled, screened_by(screen, compared), weight, own_seconds, 1))
        .screen = screen;
  };
  if (has_stages) {
    add_screened("lowered", Values::kIgnored, 5, 0.8);
    add_screened("by_compilers_decompositions", Values::kRounded, 6, 0.002);
    checks.back().cost.calls_at_once = 1;
  }
  checks.push_back(check(compiled, values, 10, seconds, many_values));
  Check gradient = check(compiled,
                         Agreement{.premise = {compiler_mode(compiled), Mode().on(Host::kCompiler)},
                                   .unless = Promise::kSeeded},
                         2, 2 * seconds, many_values);
  gradient.claim = {"compile", "compiled gradient", "has a gradient that differs when compiled",
                    "Eager mode gives `want`."};
  if (!api.library.weighs_all_results) gradient.cost.calls_at_once = 1;
  gradient.tested = gradient_of(gradient.tested);
  gradient.trusted = gradient_of(*gradient.trusted);
  gradient.scope.applies = [=](const Call& call, const InputSummary& inputs,
                               const ApiTraits& known) {
    return applies(call, inputs, known) && is_differentiable(inputs);
  };
  checks.push_back(std::move(gradient));
  return checks;
}

}  // namespace tensorhound
