#include "localize/ranking.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "exec/coverage/symbols.h"

namespace tensorhound {
namespace {

// Variations are near copies of each other, so all of one ending together count as this many tests.
constexpr std::array<double, 3> kWeightOfVariations = {3, 2, 0.5};
// A function that fewer of the unrelated tests enter is particular to their operators.
constexpr double kRareShare = 0.03;
// A file that has such a function for this share of them counts half.
constexpr double kWrapperShare = 0.15;

bool is_among(Source source, const std::vector<Source>& sources) {
  return std::ranges::count(sources, source) > 0;
}

// A stage that passes is the only test of its kind, and so counts in full.
bool is_a_copy(const Test& test) {
  return test.is_near && (!test.is_a_stage || test.ending != Ending::kPasses);
}

struct Runs {
  Counts weights;
  size_t failing = 0;
  size_t passing = 0;
};

class Scorer {
 public:
  Scorer(const Spectra& spectra, Formula formula, const std::vector<Source>& sources)
      : formula_(formula), tests_at_(spectra.places().size()) {
    std::array<double, 3> variations{};
    for (const Test& test : spectra.tests()) {
      if (is_among(test.source, sources) && is_a_copy(test))
        ++variations[static_cast<size_t>(test.ending)];
    }
    for (const Test& test : spectra.tests()) {
      if (!is_among(test.source, sources)) continue;
      const auto ending = static_cast<size_t>(test.ending);
      for (const uint32_t place : test.places) tests_at_[place].push_back(tests_.size());
      tests_.push_back(
          {test.ending,
           is_a_copy(test) ? std::min(1.0, kWeightOfVariations[ending] / variations[ending]) : 1});
      (test.ending == Ending::kFails ? failing_ : passing_) += tests_.back().weight;
    }
  }

  Runs runs(std::span<const uint32_t> places) const {
    std::vector<bool> is_counted(tests_.size());
    Runs found{{.failing_with = 1}, 1};
    for (const uint32_t place : places) {
      for (const size_t test : tests_at_[place]) {
        if (is_counted[test]) continue;
        is_counted[test] = true;
        const auto [ending, weight] = tests_[test];
        (ending == Ending::kFails ? found.weights.failing_with : found.weights.passing_with) +=
            weight;
        if (ending != Ending::kUndecided)
          ++(ending == Ending::kFails ? found.failing : found.passing);
      }
    }
    found.weights.failing_without = std::max(0.0, failing_ - found.weights.failing_with);
    found.weights.passing_without = std::max(0.0, passing_ - found.weights.passing_with);
    return found;
  }

  double score(const Runs& found) const { return suspiciousness(formula_, found.weights); }

 private:
  struct Weighted {
    Ending ending;
    double weight;
  };

  Formula formula_;
  std::vector<Weighted> tests_;
  std::vector<std::vector<size_t>> tests_at_;
  double failing_ = 1;  // the script itself
  double passing_ = 0;
};

// By file, the share of unrelated tests that enter one of its rare functions. It is high for a file
// of generated wrappers, which has a function for each operator and is seldom at fault.
std::map<std::string, double> wrapper_shares(const Spectra& spectra,
                                             const std::vector<Source>& sources) {
  std::unordered_map<uint64_t, double> entries;
  double tests = 0;
  for (const Source source : sources) {
    for (const std::vector<Place>& entered : spectra.unrelated_functions(source)) {
      ++tests;
      for (const Place& place : entered) ++entries[place.key()];
    }
  }
  std::map<std::string, double> shares;
  for (const Source source : sources) {
    for (const std::vector<Place>& entered : spectra.unrelated_functions(source)) {
      std::set<std::string> files;
      for (const Place& place : entered) {
        if (entries[place.key()] <= kRareShare * tests)
          files.insert(native_file_name(source_at(path_of(place.unit), place.offset).file));
      }
      for (const std::string& file : files) shares[file] += 1 / tests;
    }
  }
  return shares;
}

// How the evidence beside the spectra scales a function's score, and the same in words.
std::pair<double, std::string> weigh_evidence(const SuspectFunction& function,
                                              const Suspects& suspects, double wrapper_share) {
  double factor = 1 / (1 + std::pow(wrapper_share / kWrapperShare, 2));
  std::string words = wrapper_share > kWrapperShare ? "; in a file of wrappers" : "";
  if (function.is_plumbing) factor *= 0.6;
  if (function.ran_only_once) {
    factor *= 0.5;
    words += "; the script fails again without it";
  }
  if (function.ran_only_in_checks) {
    factor *= 0.6;
    words += "; ran only in the script's check";
  }
  // Only a failing test runs the code that words its mismatch, wherever the fault is.
  const bool is_an_assertion =
      function.ran_only_in_checks && is_a_file_of_assertions(function.file);
  if (function.is_outside_the_compiler || is_an_assertion) factor *= 0.4;
  if (function.is_named_for_a_call) {
    factor *= 1.5;
    words += "; named for a call of the script";
  }
  if (function.is_a_cure) {
    factor *= 2;
    words += "; the script passes when it is turned off";
  }
  // Only the stack's top counts for much: its bottom is the same for every failure.
  factor *=
      (1 + (function.stack_depth ? 2 / (2 + static_cast<double>(*function.stack_depth)) : 0)) / 2;
  if (function.stack_depth)
    words += fmt::format("; frame {} of the stack", *function.stack_depth + 1);
  // What ran last before a crash is likelier its cause, though in a compiler that only reports the
  // error. A function of more blocks has more to get wrong.
  const double lateness = suspects.is_wrong_result || suspects.blame.is_at_fault
                              ? 1
                              : static_cast<double>(std::ranges::max(function.blocks) + 1) /
                                    static_cast<double>(suspects.lines.size());
  const auto blocks = static_cast<double>(function.blocks.size());
  return {factor * (0.8 + (0.2 * lateness)) * (0.8 + (0.2 * blocks / (blocks + 8))), words};
}

void assign_ranks(std::vector<Ranked>& entries) {
  for (Ranked& entry : entries) entry.score = std::round(entry.score * 1e9) / 1e9;
  std::ranges::stable_sort(entries, std::greater(), &Ranked::score);
  for (size_t index = entries.size(); index-- > 0;) {
    const bool ties_with_next =
        index + 1 < entries.size() && entries[index].score == entries[index + 1].score;
    entries[index].rank = ties_with_next ? entries[index + 1].rank : index + 1;
  }
}

std::string in_words(const Runs& found) {
  return fmt::format("run by {} failing and {} passing", found.failing, found.passing);
}

}  // namespace

Ranking rank_suspects(const Suspects& suspects, const Spectra& spectra, Formula formula,
                      const std::vector<Source>& sources) {
  const Scorer scorer(spectra, formula, sources);
  std::map<std::string, double> wrappers = wrapper_shares(spectra, sources);
  Ranking ranking;
  std::map<std::string, std::pair<Ranked, std::vector<uint32_t>>> files;
  for (const SuspectFunction& function : suspects.functions) {
    const Runs whole = scorer.runs(function.blocks);
    const auto [factor, words] = weigh_evidence(function, suspects, wrappers[function.file]);
    Ranked best{function.name, function.file};
    size_t fewest_passing = whole.passing;
    for (const uint32_t block : function.blocks) {
      const Runs own = scorer.runs({&block, 1});
      const double score = factor * std::sqrt(scorer.score(whole) * scorer.score(own));
      ranking.blocks.push_back({function.name, function.file, score, 0, in_words(own),
                                suspects.lines[block], spectra.places()[block].offset});
      best.score = std::max(best.score, score);
      fewest_passing = std::min(fewest_passing, own.passing);
    }
    best.evidence =
        in_words(whole) +
        (fewest_passing < whole.passing ? fmt::format(" (one block by {})", fewest_passing) : "") +
        words;
    auto& [file, places] = files[function.file];
    if (places.empty() || best.score > file.score)
      file = {function.file, "", best.score, 0, "holds " + function.name};
    places.insert(places.end(), function.blocks.begin(), function.blocks.end());
    ranking.functions.push_back(std::move(best));
  }
  for (auto& [name, entry] : files) {
    // A file of the library's most used helpers may hold the fault too, so its own spectrum counts
    // little.
    entry.first.score *= 0.8 + (0.2 * scorer.score(scorer.runs(entry.second)));
    ranking.files.push_back(entry.first);
  }
  for (std::vector<Ranked>* entries : {&ranking.files, &ranking.functions, &ranking.blocks})
    assign_ranks(*entries);
  return ranking;
}

}  // namespace tensorhound
