// An operation must be the same under each of its names, and keep what its schema promises.

#include <fmt/format.h>

#include "exec/outcome_kind.h"
#include "ir/python_text.h"
#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// The method is called on the first argument, so that must be the one it is named after.
bool starts_with_self(const Call& call, const InputSummary& /*inputs*/,
                      const ApiTraits& /*traits*/) {
  return call.signature->index_of("input").value_or(0) == 0 && !call.arguments.empty() &&
         call.arguments[0].kind == Kind::kTensor;
}

bool has_out(const Call& call, const InputSummary& /*inputs*/, const ApiTraits& /*traits*/) {
  return call.signature->index_of("out").has_value();
}

void add_other_names(const Variants& variants, Checks& checks) {
  if (!variants.method.empty()) {
    checks.push_back(
        {.claim = {"variants", "method", "differs as a method", "The function gives `want`."},
         .tested = {.substitute = variants.method},
         .judge = Agreement(),
         .scope = {starts_with_self},
         .cost = {.weight = 0.3}});
  }
  if (!variants.in_place.empty()) {
    checks.push_back(
        {.claim = {"variants", "in place", "differs in place", "Out of place, it gives `want`."},
         .tested = {.substitute = variants.in_place},
         .judge =
             Agreement{.dtypes = Mismatch::kIsIncomparable, .shapes = Mismatch::kIsIncomparable},
         .scope = {starts_with_self, make_contiguous}});
  }
}

void add_out(Checks& checks) {
  const std::string reason = "Without `out`, it gives `want`.";
  for (const char* layout : {"contiguous", "strided", "transposed"}) {
    checks.push_back(
        {.claim = {"variants", "out", fmt::format("differs with a {} out=", layout), reason},
         .tested = Mode().then("into", layout),
         .judge = Agreement(),
         .scope = {has_out},
         .cost = {.weight = 0.5}});
  }
  for (const char* dtype : {"float64", "float32", "bfloat16"}) {
    const auto applies = [dtype](const Call& call, const InputSummary& inputs,
                                 const ApiTraits& known) {
      return has_out(call, inputs, known) && inputs.coarsest &&
             inputs.coarsest != dtype_named(dtype) && !inputs.has_dtype_argument &&
             !inputs.has_complex;
    };
    checks.push_back(
        {.claim = {"variants", "out dtype", "differs with an out= of another dtype", reason},
         .tested = Mode().then("into_dtype", dtype),
         .judge = Agreement{.dtypes = Mismatch::kIsFine},
         .scope = {applies, make_contiguous},
         .cost = {.weight = 0.3}});
  }
  for (const int which : {0, -1}) {
    checks.push_back(
        {.claim = {"variants", "overlap", "is wrong when out= is an input, which is not refused",
                   reason, true},
         .tested = Mode().then("into_input", which),
         .judge = Agreement{.dtypes = Mismatch::kIsIncomparable,
                            .premise = {Mode().then("into", "contiguous"), {}}},
         .scope = {has_out, make_contiguous},
         .cost = {.weight = 0.3}});
  }
}

// Each way of calling has code of its own that must resolve a lazily conjugated or negated view.
void add_each_on_lazy_views(Checks& checks) {
  for (Check check : Checks(checks)) {
    check.claim.subject = "lazy view";
    check.claim.title += ", given a conjugated or negated view";
    Agreement agreement = *check.judge.target<Agreement>();
    agreement.premise = {check.tested, Mode().then("on_lazy_views"), {}};
    check.judge = agreement;
    check.tested = check.tested.then("on_lazy_views");
    check.scope.prepare = make_contiguous;
    check.cost.weight = 0.5;
    checks.push_back(std::move(check));
  }
}

// It also sees strides, and what the schema promises of each argument.
void add_opcheck(const ApiDescription& api, Checks& checks) {
  const auto add = [&](const char* test, const char* sign,
                       const std::function<bool(Facts&)>& is_new) {
    const auto judge = [sign, is_new](Facts& facts) -> Verdict {
      if (!returned(facts.want()))
        return without_result(facts.want(), kTrustedRefuses, facts.api.library);
      const Outcome& got = facts.got();
      if (returned(got)) return Agree();
      if (got.error_type != "OpCheckError" || !contains(got.message, sign) || admits_a_gap(got) ||
          kind_of(got, facts.api.library) == OutcomeKind::kTooCostly)
        return without_result(got, kTestedRefuses, facts.api.library);
      return is_new(facts) ? Verdict(Failure{{Aspect::kRaised}, got, facts.want()})
                           : Inconclusive{kReportedElsewhere, true};
    };
    checks.push_back(
        {.claim = {"variants", test, fmt::format("fails {} of torch.library.opcheck", test)},
         .tested = Mode{.substitute = std::string(kArgumentsOnly)}.then(
             "by_opcheck", python_name(api.name, api.library.dialect), test),
         .judge = judge,
         .scope = {.prepare = make_contiguous,
                   .is_exact = true,
                   .sizes = Sizes::kSmall,
                   .may_never_work = true},
         .cost = {.weight = 2, .seconds = 0.003, .most_seconds = 30}});
  };
  add("test_schema", "", [](Facts& facts) {
    const auto keeps = [&](const char* tested, const char* trusted) {
      return are_identical(facts.outcome(Mode().then(tested)).results,
                           facts.outcome(Mode().then(trusted)).results);
    };
    const Variants& promised = facts.api.variants;
    return (!promised.never_mutates || keeps("inputs_after", "inputs_before")) &&
           (!promised.never_aliases || keeps("shares_memory", "never"));
  });
  // Its other errors come from copying the inputs, or from the fake kernel, which is run below.
  add("test_faketensor", "mismatch", [](Facts& facts) {
    const Outcome& fake = facts.outcome(Mode().then("on_fake_tensors"));
    const Comparison types(fake.results, facts.want().results, facts.inputs, {});
    return returned(fake) && !types.difference_in_shapes() && !types.difference_in_dtypes();
  });
}

// A plain function may hand an address to native code, and no compiler would give it fake tensors.
Verdict judge_fake_kernel(Facts& facts) {
  const bool is_plain = !facts.api.is_of_the_library && !facts.api.variants.is_operator;
  if (is_plain && returned(facts.want()) && facts.got().status == Status::kSignalled)
    return Inconclusive{kTestedRefuses};
  return Agreement{.values = Values::kIgnored}(facts);
}

// A tensor that must be passed by name is an output, which the call writes to and returns.
bool takes_no_outputs(const Call& call, const InputSummary& /*inputs*/,
                      const ApiTraits& /*traits*/) {
  return std::ranges::none_of(passed_arguments(call, Stage::kInvoke),
                              [](const PassedArgument& each) {
                                return each.parameter->passing == Passing::kKeywordOnly &&
                                       each.value->kind == Kind::kTensor;
                              });
}

void add_schema(const ApiDescription& api, Checks& checks) {
  const Variants& variants = api.variants;
  checks.push_back({.claim = {"variants", "fake kernel", "differs on fake tensors",
                              "The real kernel gives `want`, and compilers trust the fake one."},
                    .tested = Mode().then("on_fake_tensors"),
                    .judge = judge_fake_kernel,
                    .scope = {.is_exact = true, .sizes = Sizes::kSmall},
                    .cost = {.seconds = 0.002},
                    .demands = {.values = false}});
  const auto promise = [&](Claim claim, const char* tested, const char* trusted) {
    checks.push_back({std::move(claim),
                      Mode().then(tested),
                      Mode().then(trusted),
                      Agreement{.values = Values::kExact},
                      {.applies = takes_no_outputs, .is_exact = true},
                      {.weight = 0.3},
                      {.is_of_arguments = true}});
  };
  if (variants.never_mutates)
    promise({"variants", "mutation", "changes an input",
             "Its schema declares no mutation, and the inputs were `want` before the call."},
            "inputs_after", "inputs_before");
  if (variants.never_aliases)
    promise({"variants", "aliasing", "returns an alias of an input",
             "Its schema declares no aliasing."},
            "shares_memory", "never");
}

}  // namespace

Checks variants_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  Checks checks;
  add_other_names(api.variants, checks);
  add_out(checks);
  add_each_on_lazy_views(checks);
  add_schema(api, checks);
  if (api.variants.is_operator && !api.is_of_the_library) add_opcheck(api, checks);
  return checks;
}

}  // namespace tensorhound
