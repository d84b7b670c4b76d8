// The basic blocks that valid calls reach in equal time, by each kind of search and by all of
// OpInfo's samples. Prints one JSON document. bench/speed.py runs it.
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "campaign/calls/api_fuzzer.h"
#include "campaign/calls/rule_supply.h"
#include "exec/introspection.h"
#include "exec/worker.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr size_t kCallsThatOnlyBuild = 20'000;

class Contest {
 public:
  Contest(const std::string& python, const std::string& folder, double seconds)
      : seconds_(seconds),
        workspace_(folder),
        guided_({.python = python, .imports = {"torch"}, .covering = Covering::kOncePerWorker}),
        blind_({.python = python, .imports = {"torch"}}),
        meter_({.python = python,
                .imports = {"opinfo_calls"},
                .watch_side_effects = false,
                .covering = Covering::kOncePerChild}) {
    events_.subscribe([this](const Event& event) { keep_valid_calls(event); });
    guided_.status();
    const Subject nothing = make_subject(describe(meter_, "opinfo_calls.nothing"), {});
    CallMix mix({}, nothing.declared, nothing.limits, 1, 0);
    while (valid_calls_.size() < kCallsThatOnlyBuild) valid_calls_.push_back(mix.next().call);
    for (const Place& place : replay()) building_.insert(place.key());
  }

  void add(const std::string& api) {
    Subject subject = make_subject(describe(blind_, api), {});
    supply_.obtain(subject, blind_, {});
    json counts = {{"api", api}};
    for (size_t index = 0; index < kSearchNames.size(); ++index) {
      search(subject, static_cast<Search>(index));
      count(replay(), std::string(kSearchNames[index]), counts);
    }
    meter_.forget_state();
    const std::string source = fmt::format("import opinfo_calls\nopinfo_calls.run_all({}, {})",
                                           quote(api), quote(helper_path("agent.so").string()));
    const Stopwatch clock;
    calls_in_script(meter_, api, "samples", source, {});
    counts["opinfo_seconds"] = clock.seconds();
    count(meter_.read_coverage(), "opinfo", counts);
    result_["apis"].push_back(counts);
  }

  const json& result() const { return result_; }

 private:
  void keep_valid_calls(const Event& event) {
    const auto* ran = std::get_if<CallsRan>(&event);
    for (size_t index = 0; ran != nullptr && index < ran->calls.size(); ++index) {
      if (ran->outcomes[index].status == Status::kReturned)
        valid_calls_.push_back(ran->calls[index]);
    }
  }

  // As `fuzz` does it, but with no time to confirm findings. Centaur makes only valid calls.
  void search(const Subject& subject, Search search) {
    FuzzOptions options{.search = search, .is_repeatable = false, .oracles = {{"crash"}}};
    if (search == Search::kSolverOnly) options.invalid_share = 0;
    const FuzzContext context{options,   workspace_, ledger_,
                              guidance_, events_,    {Deadline(0), Deadline(0)}};
    Job job(search == Search::kGuided ? guided_ : blind_, context);
    ApiFuzzer(std::make_shared<Subject>(subject), job, context, std::make_shared<ApiMemory>())
        .fuzz(0, Deadline(seconds_), std::nullopt);
  }

  // In a fresh process, so that what an invalid call reached first counts only if a valid one does
  // too.
  std::vector<Place> replay() {
    meter_.forget_state();
    std::vector<Place> places;
    for (const Outcome& outcome : meter_.run(std::exchange(valid_calls_, {}), {})) {
      places.insert(places.end(), outcome.reached.begin(), outcome.reached.end());
    }
    return places;
  }

  void count(std::vector<Place> places, const std::string& source, json& counts) {
    std::erase_if(places, [&](const Place& place) {
      return place.is_python || building_.contains(place.key());
    });
    counts[source] = CoverageMap().add(places).blocks;
    result_["blocks"][source] =
        (totals_[source].second += totals_[source].first.add(places).blocks);
  }

  double seconds_;
  Workspace workspace_;
  EventStream events_;
  FindingLedger ledger_{workspace_, events_};
  LearningOptions learning_{.seconds_per_api = 10};
  RuleSupply supply_{learning_, workspace_, events_};
  CoverageMap guidance_;
  Worker guided_;
  Worker blind_;
  Worker meter_;
  std::vector<Call> valid_calls_;
  std::unordered_set<uint64_t> building_;
  std::map<std::string, std::pair<CoverageMap, uint64_t>> totals_;
  json result_;
};

}  // namespace
}  // namespace tensorhound

int main(int count, char** arguments) try {
  using namespace tensorhound;
  if (count < 5) throw UserError("usage: coverage_reach PYTHON WORKSPACE SECONDS API...");
  Contest contest(find_interpreter(arguments[1]), arguments[2], std::stod(arguments[3]));
  for (const char* api : std::span(arguments + 4, arguments + count)) {
    try {
      contest.add(api);
    } catch (const Untestable& reason) {
      std::cerr << api << " is left out: " << reason.what() << '\n';
    }
  }
  std::cout << contest.result().dump() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
