// A call must stay inside its tensors, and must write all of its results.

#include <fmt/format.h>

#include "exec/outcome_kind.h"
#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

constexpr size_t kRepeats = 3;
// More than a kernel reads ahead on purpose.
constexpr int kSlackBytes = 512;

Verdict judge_fenced(Facts& facts, const Mode& function, const char* side) {
  const Library& library = facts.api.library;
  Verdict verdict = Agreement{.dtypes = Mismatch::kIsFine,
                              .shapes = Mismatch::kIsIncomparable,
                              .values = Values::kIgnored}(facts);
  const auto may_read_ahead = [&](const NamedFrame& frame) {
    return frame.is_among(library.over_readers);
  };
  if (!is_failure(verdict) || std::ranges::none_of(named_stack(facts.got()), may_read_ahead))
    return verdict;
  const Mode wider = function.then("fenced", side, kSlackBytes);
  if (kind_of(facts.outcome(wider), library) != OutcomeKind::kCrash)
    return Inconclusive{kDoesNotApply, true};
  return Failure{{Aspect::kFailure}, facts.outcome(wider), facts.want(), wider};
}

Verdict judge_heaps(Facts& facts) {
  Verdict verdict = Agreement{.shapes = Mismatch::kIsIncomparable, .values = Values::kExact}(facts);
  const auto* failure = std::get_if<Failure>(&verdict);
  if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
  // Until enough calls have written their results, leaving them alone may be the API's job.
  if (Comparison(failure->got.results, failure->want.results, facts.inputs, {})
          .differs_throughout() &&
      facts.api_traits.filled < facts.api_traits.unwritten + 8)
    return Inconclusive{kVaries, true};
  if (!repeats(facts, std::vector(kRepeats, *facts.test.trusted), failure->want) ||
      !repeats(facts, std::vector(kRepeats, facts.test.tested), failure->got))
    return Inconclusive{kVaries, true};
  return verdict;
}

// A kernel of the user's gets its results from the library, where they can be given margins.
Check check_of_margins() {
  return {
      .claim = {"memory", std::string(kMarginsSubject), "writes outside a tensor that it has made",
                "`got` says whether the bytes just before or after such a tensor have changed.",
                false, "memory"},
      .tested = Mode().then("writes_outside_its_tensors"),
      .trusted = Mode().then("never"),
      .judge = Agreement{.values = Values::kExact},
      .scope = {.is_exact = true, .sizes = Sizes::kMedium},
      .cost = {.weight = 4},
      .demands = {.is_of_arguments = true}};
}

}  // namespace

Checks memory_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  Checks checks;
  for (const char* side : {"end", "start"}) {
    checks.push_back({.claim = {.oracle = "memory",
                                .title = fmt::format("reaches past the {} of an input", side),
                                .kind = "memory"},
                      .tested = Mode().then("fenced", side, 0),
                      .judge = [side](Facts& facts) { return judge_fenced(facts, {}, side); },
                      .scope = {[](auto&, auto& inputs, auto&) { return inputs.elements > 0; },
                                make_contiguous, true, false, false, Sizes::kMedium},
                      .cost = {.weight = 1.5},
                      .demands = {.values = false}});
  }
  checks.push_back({.claim = {"memory", "uninitialised", "returns uninitialised memory",
                              "Only what the heap held before the call differs: zeros for `want`, "
                              "other bytes for `got`.",
                              false, "memory"},
                    .tested = on_soiled_heap({}),
                    .trusted = on_clean_heap({}),
                    .judge = judge_heaps,
                    .scope = {.sizes = Sizes::kMedium},
                    .cost = {.weight = 2}});
  Check backward = checks.back();
  backward.claim.subject = "uninitialised gradient";
  backward.claim.title = "has uninitialised memory for a gradient";
  backward.tested = on_soiled_heap(gradient_of({}));
  backward.trusted = on_clean_heap(gradient_of({}));
  backward.judge = [](Facts& facts) -> Verdict {
    Verdict verdict = judge_heaps(facts);
    return is_failure(verdict) &&
                   !repeats(facts, {on_soiled_heap({})}, facts.outcome(on_clean_heap({})))
               ? Inconclusive{kReportedElsewhere, true}
               : verdict;
  };
  backward.scope.applies = [](auto&, auto& inputs, auto&) { return inputs.coarsest.has_value(); };
  backward.cost = {1, 0.001};
  // Finite differences never see an input that is empty or complex, but a backward kernel may.
  const Mode gradient = gradient_of({});
  checks.push_back(
      {.claim = {.oracle = "memory",
                 .subject = "gradient",
                 .title = "is in its backward pass",
                 .kind = "memory"},
       .tested = gradient.then("fenced", "end", 0),
       .judge = [gradient](Facts& facts) { return judge_fenced(facts, gradient, "end"); },
       .scope = {backward.scope.applies, make_contiguous, true, false, false, Sizes::kMedium},
       .cost = {1, 0.001},
       .demands = {.values = false}});
  checks.push_back(std::move(backward));
  if (!api.is_of_the_library) checks.push_back(check_of_margins());
  return checks;
}

}  // namespace tensorhound
