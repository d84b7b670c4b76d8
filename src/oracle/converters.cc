#include "oracle/converters.h"

#include "exec/outcome_kind.h"
#include "oracle/programs/tracing.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

constexpr double kSecondsToStartAConverter = 6;
constexpr double kSecondsToConvert = 90;
// Most faults of a converter need an unusual argument, and show on any values.
constexpr size_t kValuesOfAConvertedCall = 6;
// Of a result's largest element. A long running total loses so much.
constexpr double kShareLeftByFloat32 = 1e-2;
// Their squares leave the range of float32.
constexpr double kLargestNarrowed = 1e18;
constexpr double kSmallestNarrowed = 1e-18;

// Of the inputs, the results and, in a program, what lies between.
bool any_number(Facts& facts, const std::function<bool(const Result&, double)>& holds) {
  const Mode values =
      facts.test.program.is_for_compilers ? on_clean_heap(tracing_mode()) : *facts.test.trusted;
  for (const Outcome* run : facts.outcomes(std::array{values})) {
    for (const Result& result : run->results) {
      if (result.numbers && std::ranges::any_of(*result.numbers, std::bind_front(holds, result)))
        return true;
    }
  }
  return false;
}

bool needs_64_bit_integers(Facts& facts) {
  const double most = traits(DType::kInt32).highest;
  return facts.inputs.largest_integer > most ||
         any_number(facts, [&](const Result& result, double number) {
           return holds_whole_numbers(result) && std::abs(number) > most;
         });
}

bool has_float64(Facts& facts) {
  return std::ranges::any_of(
             facts.test.program.inputs,
             [](const Input& input) { return input.tensor.dtype == DType::kFloat64; }) ||
         any_number(facts, [](const Result& result, double) { return result.type == "float64"; });
}

// A length may depend on the values, as the number of distinct ones does.
bool has_shapes_of_float32(Facts& facts, const Outcome& got) {
  const Mode narrowed = facts.test.trusted->then("in_float32");
  if (!has_float64(facts) || !can_run(narrowed, facts.api.library)) return false;
  const Outcome& narrow = facts.outcome(narrowed);
  return returned(narrow) &&
         !Comparison(got.results, narrow.results, facts.inputs, {}).difference_in_shapes();
}

Check check_through(const Compiler& compiler, const std::string& name, const char* shapes,
                    const std::string& option, const ApiDescription& api) {
  const auto at = [&](const std::string& stage) {
    return Mode().then(compiler.way, stage, shapes, option).on(Host::kCompiler);
  };
  // An error of the stage that only reads the call is a refusal.
  const auto is_a_fault = [reading = at(compiler.stages.front())](Facts& facts,
                                                                  const Outcome& error) {
    return is_unexpected_error(facts, error) && returned(facts.outcome(reading));
  };
  const auto applies = [&compiler, contracts = api.contracts, is_of_weights = option == "weights"](
                           const Call& call, const InputSummary& inputs, const ApiTraits&) {
    bool is_skipped = is_promised(contracts, call, Promise::kReadsLayout) ||
                      (is_of_weights && inputs.tensors < 2);
    for (const Value& argument : call.arguments) {
      for_each_leaf(argument, [&](const Value& leaf) {
        is_skipped |= (leaf.kind == Kind::kTensor && skips(compiler, leaf.tensor.dtype)) ||
                      (leaf.kind == Kind::kDType && skips(compiler, leaf.dtype)) ||
                      (leaf.kind == Kind::kComplex && skips(compiler, DType::kComplex64));
      });
    }
    return !is_skipped && (compiler.is_converter || inputs.tensors > 0);
  };
  Check check{.claim = {"compile", std::string(kConvertedSubject) + name, "differs through " + name,
                        "Eager mode gives `want`."},
              .tested = at(name),
              .trusted = Mode().on(Host::kCompiler),
              .judge = std::bind_front(
                  within_contract, compiler.contract,
                  Agreement{.is_wrong_to_raise = is_a_fault, .unless = Promise::kSeeded}),
              .scope = {.applies = applies,
                        .prepare = make_contiguous,
                        .sizes = Sizes::kMedium,
                        .may_never_work = true,
                        .seeks_variety = true},
              .cost = {.seconds = compiler.seconds,
                       .start_seconds = kSecondsToStartAConverter,
                       .most_seconds = kSecondsToConvert,
                       // A constant with other values has to be converted anew.
                       .values_per_shape = option.empty() ? kValuesOfAConvertedCall : 1,
                       .calls_at_once =
                           is_class(api) || option == "weights" ? 1 : compiler.programs_at_once},
              .demands = kAllDemands};
  std::ranges::transform(compiler.stages, std::back_inserter(check.stages), at);
  return check;
}

}  // namespace

Verdict within_contract(const ConverterContract& contract, Agreement agreement, Facts& facts) {
  Verdict verdict = agreement(facts);
  const auto* failure = std::get_if<Failure>(&verdict);
  if (failure == nullptr) return verdict;
  Verdict allowed = Inconclusive{kAsConverterSays + contract.source, true};
  const InputSummary& inputs = facts.inputs;
  if (failure->difference.aspect == Aspect::kShape && contract.narrows_floats &&
      has_shapes_of_float32(facts, failure->got))
    return allowed;
  if (!failure->difference.is_in_numbers()) return verdict;
  if (contract.drops_nan && (inputs.has_nonfinite || holds_nonfinite(facts.want().results)))
    return allowed;
  if (contract.narrows_integers && needs_64_bit_integers(facts)) return allowed;
  if (!contract.narrows_floats || !has_float64(facts)) return verdict;
  if (inputs.largest_magnitude > kLargestNarrowed ||
      inputs.smallest_magnitude < kSmallestNarrowed ||
      any_number(
          facts, [](const Result&,
                    double number) { return std::abs(number) > traits(DType::kFloat32).highest; }))
    return allowed;
  agreement.leniency = {.relative = kShareLeftByFloat32,
                        .floor = std::min(1.0, inputs.largest_magnitude)};
  return is_failure(agreement(facts)) ? verdict : allowed;
}

bool skips(const Compiler& compiler, DType dtype) {
  return std::ranges::count(compiler.skipped_dtypes, traits(dtype).name) > 0;
}

Checks checks_through(const Compiler& compiler, const std::string& name,
                      const ApiDescription& api) {
  Checks checks = {check_through(compiler, name, "static", "", api)};
  checks.back().cost.weight = 6;
  if (compiler.has_symbolic_shapes)
    checks.push_back(check_through(compiler, name, "symbolic", "", api));
  for (const std::string& option : compiler.options)
    checks.push_back(check_through(compiler, name, "static", option, api));
  return checks;
}

}  // namespace tensorhound
