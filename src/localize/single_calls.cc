// Tests that are not variations of the whole script: single calls, and the user's own suite.
#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "campaign/subject.h"
#include "exec/introspection.h"
#include "gen/generator.h"
#include "localize/sources.h"
#include "oracle/scopes.h"
#include "store/shipped_rules.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"
#include "triage/script.h"

namespace tensorhound {
namespace {

constexpr size_t kMostNearApis = 8;
constexpr size_t kCallsPerNearApi = 24;
constexpr size_t kMostUnrelatedApis = 400;
constexpr size_t kMostSiblings = 40;
constexpr size_t kApisPerProcess = 40;
constexpr size_t kMostSuiteTests = 600;
constexpr double kMostElements = 64;

template <typename Item>
std::vector<Item> sample_of(std::vector<Item> items, size_t most, Random& random) {
  random.shuffle(items);
  if (items.size() > most) items.erase(items.begin() + static_cast<ptrdiff_t>(most), items.end());
  return items;
}

// Turns calls into scripts, and runs them many to a process.
class CallTests {
 public:
  CallTests(const TestSearch& search, Source source) : search_(search), source_(source) {}

  Random& random() { return random_; }
  ShippedRules& shipped() { return shipped_; }

  std::optional<Subject> subject_of(const std::string& api) {
    try {
      return make_subject(search_.failure.worker(), api, {.max_elements = kMostElements});
    } catch (const Untestable&) {
      return std::nullopt;
    }
  }

  std::span<const std::string> near_apis() const {
    const std::vector<std::string>& apis = search_.failure.apis();
    return std::span(apis).last(std::min(apis.size(), kMostNearApis));
  }

  bool is_near(const std::string& api) const {
    const auto stem = [](std::string_view name) {
      const std::string_view last = last_component(name);
      return last.substr(0, last.find_last_not_of('_') + 1);
    };
    return std::ranges::any_of(search_.failure.apis(),
                               [&](const std::string& own) { return stem(own) == stem(api); });
  }

  // Other APIs of the user's own packages.
  std::vector<std::string> siblings() {
    std::set<std::string> owners;
    for (const std::string& api : search_.failure.apis()) {
      const std::string root = split(api, '.').front();
      if (root != search_.failure.library().name &&
          !contains(search_.failure.library().dialect.import_line, " as " + root))
        owners.insert({root, api.substr(0, api.rfind('.'))});
    }
    std::vector<std::string> apis;
    for (const std::string& owner : owners) {
      for (const std::string& member : survey(search_.failure.worker(), owner).apis) {
        if (!member.starts_with('_') && !is_near(member))
          apis.push_back(fmt::format("{}.{}", owner, member));
      }
    }
    return sample_of(apis, kMostSiblings, random_);
  }

  std::vector<std::string> unrelated_apis() {
    // A script that imports no library runs none of the code that these would clear.
    if (std::ranges::count(search_.failure.packages(), search_.failure.library().name) == 0)
      return {};
    std::vector<std::string> apis = shipped_.apis_of(search_.failure.library());
    std::erase_if(apis, [&](const std::string& api) { return is_near(api); });
    return sample_of(apis, kMostUnrelatedApis, random_);
  }

  // With the gradient where there is one, so that the machinery of gradients is cleared too.
  void add(const Call& call, const ApiDescription& api, bool is_near) {
    std::vector<Mode> modes = {Mode()};
    if (!is_near && can_run(gradient_of({}), api.library)) modes.push_back(gradient_of({}));
    waiting_.push_back(script_that_runs(program_of(call), modes, api));
    are_near_.push_back(is_near);
    if (waiting_.size() >= kApisPerProcess) flush();
  }

  void flush() {
    for (size_t done = 0; done < waiting_.size() && !search_.deadline.passed();) {
      const std::vector<Outcome> outcomes =
          search_.failure.run_together(std::span(waiting_).subspan(done), search_.deadline);
      for (const Outcome& outcome : outcomes) keep(outcome, are_near_[done++]);
      if (outcomes.empty()) break;
    }
    waiting_.clear();
    are_near_.clear();
  }

 private:
  void keep(const Outcome& outcome, bool is_near) {
    if (!is_near) {
      // A refused call is a test that passes, of the code that refuses.
      const bool passes =
          outcome.status == Status::kReturned ||
          (outcome.status == Status::kRaised && outcome.error_type != "AttributeError" &&
           search_.failure.ending_of_bare_call(outcome) != Ending::kFails);
      if (passes) search_.spectra.add(source_, Ending::kPasses, false, outcome.reached);
    } else if (const std::optional<Ending> ending = search_.failure.ending_of_bare_call(outcome)) {
      search_.spectra.add(source_, *ending, true, outcome.reached);
    }
  }

  const TestSearch& search_;
  Source source_;
  Random random_{search_.seed};
  ShippedRules shipped_;
  std::vector<std::string> waiting_;
  std::vector<bool> are_near_;
};

std::vector<Call> bound_calls(const std::vector<WrittenCall>& written, const Subject& subject) {
  std::vector<Call> calls;
  for (const WrittenCall& each : written) {
    for (const SignaturePtr& signature : subject.declared) {
      std::optional<Call> call = bind_call(each, signature, subject.description);
      if (!call || !call->conforms_to(*signature) ||
          call->largest_tensor() > kMostElements * kMostElements)
        continue;
      calls.push_back(std::move(*call));
      break;
    }
  }
  return calls;
}

void add_calls_near(const std::string& api, const TestSearch& search, CallTests& tests) {
  const std::optional<Subject> subject = tests.subject_of(api);
  if (!subject) return;
  const Script& script = search.failure.script();
  const std::vector<Call> own =
      bound_calls(calls_in_failing_script(search.failure.worker(), api, script.path, script.source,
                                          search.deadline),
                  *subject);
  std::vector<RuleSet> sets = tests.shipped().find(subject->description.library, api).rules;
  const TestSearch shrinking = search.within(0.5);
  if (script.test && script.test->program.is_one_call()) {
    const Call call = script.test->program.call_at(0);
    if (call.signature->api == api) gather_neighbours(shrinking, subject->description, call);
  } else if (!own.empty()) {
    gather_neighbours(shrinking, subject->description, own.back());
  }
  for (const Call& call : std::span(own).last(std::min<size_t>(own.size(), 1))) {
    // Without rules, its small steps stay close to the call.
    const RuleSet free{call.signature};
    Generator generator(free, subject->limits, tests.random().next());
    for (size_t left = generator.can_generate() ? kCallsPerNearApi : 0; left > 0; --left) {
      if (const std::optional<Call> near = generator.valid_near(call))
        tests.add(*near, subject->description, true);
    }
  }
  for (const RuleSet& set : sets) {
    Generator generator(set, subject->limits, tests.random().next());
    for (size_t left = generator.can_generate() ? kCallsPerNearApi / 2 / sets.size() : 0; left > 0;
         --left)
      tests.add(generator.valid(), subject->description, true);
  }
}

void add_calls_of_sibling(const std::string& api, CallTests& tests) {
  const std::optional<Subject> subject = tests.subject_of(api);
  if (!subject) return;
  Drawer drawer(tests.random().next(), subject->limits);
  for (int left = 6; left > 0; --left)
    tests.add(drawer.plain_call(tests.random().pick(subject->declared)), subject->description,
              false);
}

}  // namespace

void gather_generated_calls(const TestSearch& search) {
  const TestSearch near = search.within(1. / 3);
  CallTests near_tests(near, Source::kFuzzer);
  for (const std::string& api : near_tests.near_apis() | std::views::reverse) {
    if (!near.deadline.passed()) add_calls_near(api, near, near_tests);
  }
  near_tests.flush();

  CallTests tests(search, Source::kFuzzer);
  for (const std::string& api : tests.siblings()) add_calls_of_sibling(api, tests);
  const Library& library = search.failure.library();
  const ValueLimits limits{library.dtypes, kMostElements, library.dialect.has_layouts()};
  for (const std::string& api : tests.unrelated_apis()) {
    const std::vector<RuleSet> sets = tests.shipped().find(library, api).rules;
    if (search.deadline.passed() || sets.empty()) continue;
    Generator generator(tests.random().pick(sets), plain_part(limits), tests.random().next());
    if (generator.can_generate())
      tests.add(generator.valid(),
                {.name = api,
                 .version = "",
                 .doc = "",
                 .overloads = {},
                 .setup_lines = split(library.dialect.import_line, '\n'),
                 .library = library},
                false);
  }
  tests.flush();
}

void gather_written_calls(const TestSearch& search) {
  CallTests tests(search, Source::kHuman);
  Executor& worker = search.failure.worker();
  std::vector<std::string> apis(tests.near_apis().rbegin(), tests.near_apis().rend());
  std::ranges::move(tests.siblings(), std::back_inserter(apis));
  std::ranges::move(sample_of(tests.unrelated_apis(), kApisPerProcess, tests.random()),
                    std::back_inserter(apis));
  for (const std::string& api : apis) {
    const std::optional<Subject> subject =
        search.deadline.passed() ? std::nullopt : tests.subject_of(api);
    if (!subject) continue;
    std::vector<WrittenCall> written = calls_in_docs(worker, api, search.deadline);
    // Samples take seconds to import, so they are only for the first API.
    if (api == apis.front())
      std::ranges::move(
          calls_in_samples(worker, api, search.deadline.within(search.deadline.seconds_left() / 2)),
          std::back_inserter(written));
    for (const Call& call : sample_of(bound_calls(written, *subject),
                                      tests.is_near(api) ? kCallsPerNearApi : 2, tests.random()))
      tests.add(call, subject->description, tests.is_near(api));
    if (search.deadline.seconds_left() < 1) break;
  }
  tests.flush();
}

void gather_test_suite(const TestSearch& search, const std::string& path) {
  Executor& worker = search.failure.worker();
  worker.forget_state();
  const nlohmann::json request = {
      {"pytest", path}, {"most", kMostSuiteTests}, {"seed", search.seed}};
  const auto [outcomes, reply] = worker.trace(
      json_text(request), kMostSuiteTests, {.deadline = search.deadline, .seconds_per_call = 10});
  worker.forget_state();
  if (reply.is_object() && (reply.contains("error") || reply.value("status", 0) > 1)) {
    throw UserError(fmt::format(
        "--tests: pytest cannot run {} ({}). Check that `{} -m pytest` runs it.", path,
        printable(reply.value("error", fmt::format("exit status {}", reply.value("status", 0))),
                  200),
        worker.options().python.string()));
  }
  for (const Outcome& outcome : outcomes) {
    if (outcome.status == Status::kReturned && !outcome.reached.empty())
      search.spectra.add(Source::kHuman, Ending::kPasses, false, outcome.reached);
  }
}

}  // namespace tensorhound
