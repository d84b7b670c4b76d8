#include "campaign/calls/gaps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "oracle/oracles.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// So many that chance does not explain their survival, where others were caught.
constexpr uint64_t kTellingCanaries = 12;

std::string why_uncompared(const Comparisons& comparisons) {
  // What is wrong with the results explains more than which inputs were left out.
  const auto main = std::ranges::max_element(comparisons.inconclusive, {}, [](const auto& each) {
    return std::pair(each.first.starts_with("a result"), each.second);
  });
  if (main != comparisons.inconclusive.end()) return main->first;
  return comparisons.verdicts > 0 ? "only empty results, rare input or its arguments were compared"
                                  : "no check applied to its calls in the time that it had";
}

std::string advice_for(const std::string& oracle, const OracleOptions& options) {
  if (oracle == "reference" && !options.paired_weights.empty())
    return "Check that each side has the weights that --weights names";
  if (oracle == "reference") return "Check that the reference takes the same arguments";
  if (oracle == "device") return "Check that the API runs on the device and on the CPU";
  if (oracle == "compile") return "Check that the compiler takes the API";
  return "Check that the API runs in the other install";
}

std::string on_blindness(const Canaries& canaries) {
  return fmt::format(
      "the judge let each result pass that was spoilt on purpose ({} in all), so its agreement "
      "shows nothing. "
      "Give --examples with ordinary values, or a --reference",
      canaries.planted_in_values);
}

// A finding shows that the judge can see, and its bug may well be what hides the canaries.
void add_gaps_in_comparisons(const ApiTally& api, const OracleOptions& oracles,
                             std::span<const Finding> findings, const std::string& counts,
                             std::vector<Gap>& gaps) {
  const Comparisons& made = api.comparisons;
  const size_t before = gaps.size();
  const auto has_finding = [&](const std::string& oracle) {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.api == api.name && !finding.got.empty() && !finding.is_unchecked &&
             tier_of(finding) == Tier::kOrdinary && (oracle.empty() || finding.oracle == oracle);
    });
  };
  const std::string canaries_count = has_finding("") ? "" : counts;
  if (!made.against_itself.empty() && !has_finding("version"))
    return gaps.push_back({api.name, "version", made.against_itself});
  for (const std::string& oracle : oracle_names()) {
    const auto found = made.canaries.find(oracle);
    const Canaries canaries = found == made.canaries.end() ? Canaries() : found->second;
    const bool is_asked = oracles.includes(oracle) && oracles.is_given(oracle);
    if (is_asked && !made.verdicts_by_oracle.contains(oracle)) {
      gaps.push_back({api.name, oracle,
                      fmt::format("no result was compared by the oracle `{}`: {}. {}, or give the "
                                  "run more --time",
                                  oracle, why_uncompared(made), advice_for(oracle, oracles)),
                      counts});
    } else if (canaries.have_survived() &&
               (is_asked || canaries.planted_in_values >= kTellingCanaries)) {
      gaps.push_back({api.name, "canary of " + oracle,
                      fmt::format("under the oracle `{}`, {}", oracle, on_blindness(canaries)),
                      oracles.asks_for(oracle) ? canaries_count : ""});
    }
  }
  const auto does_count = [](const Gap& gap) { return !gap.counts.empty(); };
  const std::span<const Gap> added = std::span(gaps).subspan(before);
  if (counts.empty() ? !added.empty() : std::ranges::any_of(added, does_count)) return;
  if (made.verdicts_by_oracle.empty() && !made.has_no_output) {
    gaps.push_back({api.name, "comparison",
                    fmt::format("no result was compared: {}. Give a --reference or more --time, or "
                                "hunt for crashes alone with --oracles crash",
                                why_uncompared(made)),
                    counts});
  } else if (made.all_canaries().have_survived()) {
    gaps.push_back({api.name, "canary", on_blindness(made.all_canaries()), canaries_count});
  }
}

std::vector<Gap> with_all_counting(std::vector<Gap> gaps) {
  for (Gap& gap : gaps) gap.counts = gap.counts.empty() ? kAlways : gap.counts;
  if (gaps.empty()) gaps.push_back({kWholeFuzzRun, "target", "each target is excluded"});
  return gaps;
}

void add_gaps_in_recorded_calls(const ApiTally& api, const OracleOptions& oracles,
                                std::span<const Finding> findings, std::vector<Gap>& gaps) {
  const std::string counts = api.is_own_code ? kBecauseOwnCode : "";
  if (api.recorded.judged > 0 && oracles.compares())
    add_gaps_in_comparisons(api, oracles, findings, counts, gaps);
  const CountsByName& unjudged = api.recorded.unjudged;
  if (unjudged.empty()) return;
  const bool is_cut_short = unjudged.contains(kRunEndedFirst);
  const std::string reason =
      is_cut_short
          ? kRunEndedFirst
          : std::ranges::max_element(unjudged, {}, &CountsByName::value_type::second)->first;
  gaps.push_back({api.name, "recorded call", "a recorded call got no verdict: " + reason,
                  is_cut_short ? kAlways : counts});
}

void add_oracles_that_never_ran(const Tally& tally, const OracleOptions& oracles,
                                std::vector<Gap>& gaps) {
  for (const std::string& oracle : oracle_names()) {
    const auto is_told = [&](const Gap& gap) {
      return gap.missing == oracle && !gap.counts.empty();
    };
    if (oracle != "crash" && oracles.asks_for(oracle) &&
        !tally.total().comparisons.verdicts_by_oracle.contains(oracle) &&
        std::ranges::none_of(gaps, is_told))
      gaps.push_back({kWholeFuzzRun, oracle,
                      fmt::format("the oracle `{}` was asked for, and compared no result of any "
                                  "API: {}. Leave it out, or give the run more --time",
                                  oracle, why_uncompared(tally.total().comparisons))});
  }
}

}  // namespace

bool is_named(const std::string& api, const std::vector<Target>& targets) {
  return std::ranges::any_of(
      targets, [&](const Target& target) { return target.pattern == api && !target.is_implied; });
}

bool has_tested_nothing(const Tally& tally) {
  return std::ranges::none_of(tally.apis(), [](const ApiTally& api) {
    return api.has_accepted_a_call && api.fuzzing.calls > 0;
  });
}

std::vector<Gap> gaps_in(const Tally& tally, const std::vector<Target>& targets,
                         const OracleOptions& oracles, const std::vector<ApiTotal>& earlier) {
  const auto why_it_counts = [&](const std::string& api, bool is_own_code,
                                 int64_t ApiTotal::* work) -> std::string {
    const auto total = std::ranges::find(earlier, api, &ApiTotal::api);
    if (is_own_code) return kBecauseOwnCode;
    if (total != earlier.end() && (*total).*work > 0) return kBecauseWorkedBefore;
    return is_named(api, targets) ? kBecauseNamed : "";
  };

  const std::vector<Finding> findings = tally.findings(FindingState::kConfirmed);
  std::vector<Gap> gaps;
  for (const ApiTally& api : tally.apis()) {
    // The hunt near them only adds to what the recorded calls have shown.
    if (api.recorded.calls > 0) {
      add_gaps_in_recorded_calls(api, oracles, findings, gaps);
      continue;
    }
    const std::string counts = why_it_counts(api.name, api.is_own_code, &ApiTotal::valid_calls);
    if (!api.comparisons.example_problem.empty())
      gaps.push_back({api.name, "example", api.comparisons.example_problem, counts});
    if (!api.has_accepted_a_call) {
      gaps.push_back({api.name, "call", api.why_untested(), counts});
    } else if (api.fuzzing.calls == 0) {
      gaps.push_back({api.name, "call",
                      "no call could be made. Give it more --time, or wider --dtypes and "
                      "--max-elements",
                      counts});
    } else if (oracles.compares()) {
      add_gaps_in_comparisons(api, oracles, findings,
                              why_it_counts(api.name, api.is_own_code, &ApiTotal::verdicts), gaps);
    }
  }
  for (const ApiSkipped& skipped : tally.skipped()) {
    if (skipped.is_excluded) continue;
    Gap gap{skipped.api, "turn", skipped.reason};
    if (!skipped.had_no_turn) {
      gap.missing = "call";
      gap.counts = why_it_counts(skipped.api, skipped.is_own_code, &ApiTotal::valid_calls);
    }
    // A list is shared between releases of a library, so some of its names are not in this one.
    if (gap.counts == kBecauseNamed && skipped.is_missing) gap.counts.clear();
    gaps.push_back(std::move(gap));
  }

  if (has_tested_nothing(tally)) return with_all_counting(std::move(gaps));
  add_oracles_that_never_ran(tally, oracles, gaps);
  return gaps;
}

}  // namespace tensorhound
