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

}  // namespace

Localization localize(const Script& script, const LocalizeOptions& options,
                      const std::function<void(const std::string&)>& say) {
  const Deadline end(kGatheringShare * options.seconds);
  FailingScript failure(script, options.worker, options.against, end);
  say(fmt::format("the script fails with {}, after {}", failure.symptom(),
                  counted(failure.places().size(), "block")));
  Spectra spectra(failure.places());
  double shares_left = 0;
  for (const Source source : options.sources) shares_left += kShares[static_cast<size_t>(source)];
  for (const std::string& path : options.test_suites)
    gather_test_suite({failure, spectra, end.within(end.seconds_left() / 3), options.seed}, path);
  for (const std::string& source : failure.passing_scripts()) {
    if (std::ranges::count(options.sources, Source::kHuman) == 0) break;
    const Outcome outcome = failure.run_unrelated(source, end.within(0.8 * end.seconds_left()));
    if (outcome.status == Status::kReturned)
      spectra.add(Source::kHuman, Ending::kPasses, false, outcome.reached);
  }
  for (const Source source : options.sources) {
    const double share = kShares[static_cast<size_t>(source)];
    const TestSearch search{failure, spectra, end.within(end.seconds_left() * share / shares_left),
                            options.seed};
    shares_left -= share;
    switch (source) {
      case Source::kHuman: gather_written_calls(search); break;
      case Source::kFuzzer: gather_generated_calls(search); break;
      case Source::kRules: gather_mutants(search); break;
      case Source::kLlm: gather_rewrites(search, *options.model); break;
    }
    const auto count = std::ranges::count(spectra.tests(), source, &Test::source);
    say(fmt::format("{}: {}", kSourceNames[static_cast<size_t>(source)],
                    counted(static_cast<uint64_t>(count), "test")));
  }
  Suspects suspects = name_suspects(failure, spectra);
  return {failure.symptom(), failure.warning(), std::move(spectra), std::move(suspects)};
}

}  // namespace tensorhound
