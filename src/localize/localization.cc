#include "localize/localization.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "localize/sources.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Of the whole time; the rest is for naming and ranking.
constexpr double kGatheringShare = 0.85;
// By Source. What one does not use goes to those after it.
constexpr std::array<double, 4> kShares = {1, 3, 3, 2};
constexpr double kShareOfSwitches = 0.4;
constexpr double kShareOfOrdinaryCompiles = 0.6;

void gather_for_calls(const TestSearch& search, const LocalizeOptions& options) {
  double shares_left = 0;
  for (const Source source : options.sources) shares_left += kShares[static_cast<size_t>(source)];
  for (const Source source : options.sources) {
    const double share = kShares[static_cast<size_t>(source)];
    const TestSearch own = search.within(share / shares_left);
    shares_left -= share;
    switch (source) {
      case Source::kHuman: gather_written_calls(own); break;
      case Source::kFuzzer: gather_generated_calls(own); break;
      case Source::kRules: gather_mutants(own); break;
      case Source::kLlm: gather_rewrites(own, *options.model); break;
    }
  }
}

// Single calls run none of a compiler, and so clear none of it.
void gather_for_a_compiler(const TestSearch& search, const LocalizeOptions& options) {
  const auto has = [&](Source source) { return std::ranges::count(options.sources, source) > 0; };
  if (has(Source::kHuman)) gather_ordinary_compiles(search.within(kShareOfOrdinaryCompiles));
  if (has(Source::kLlm)) gather_rewrites(search.within(0.5), *options.model);
  const std::optional<Case>& stored = search.failure.script().test;
  const bool has_a_case = stored && stored->trusted && !stored->program.is_model();
  if (has(Source::kRules) || has(Source::kFuzzer))
    has_a_case ? gather_case_variations(search) : gather_mutants(search);
}

}  // namespace

Localization localize(const Script& script, const LocalizeOptions& options,
                      const std::function<void(const std::string&)>& say) {
  const Deadline end(kGatheringShare * options.seconds);
  FailingScript failure(script, options.worker, options.against, end);
  say(fmt::format("the script fails with {}, after {}", failure.symptom(),
                  counted(failure.places().size(), "block")));
  Spectra spectra(failure.places());
  const TestSearch search{failure, spectra, end, options.seed};
  for (const std::string& path : options.test_suites)
    gather_test_suite(search.within(1. / 3), path);
  const CompilerBlame blame =
      failure.compiles() ? gather_switched_runs(search.within(kShareOfSwitches)) : CompilerBlame();
  blame.is_at_fault ? gather_for_a_compiler(search, options) : gather_for_calls(search, options);
  for (const Source source : options.sources) {
    const auto count = std::ranges::count(spectra.tests(), source, &Test::source);
    say(fmt::format("{}: {}", kSourceNames[static_cast<size_t>(source)],
                    counted(static_cast<uint64_t>(count), "test")));
  }
  Suspects suspects = name_suspects(failure, spectra, blame);
  return {failure.symptom(), failure.warning(), std::move(spectra), std::move(suspects)};
}

}  // namespace tensorhound
