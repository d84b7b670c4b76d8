// Serves the Python module: one JSON request a line in, one reply a line out, and after a reply
// with "bytes" that many bytes of tensors. Both ends come from one release, so this is no format.
#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "call/call_json.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "execute/call_writer.h"
#include "execute/introspection.h"
#include "generate/generator.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr size_t kCallsPerPart = 256;
constexpr size_t kTriesPerPart = 100 * kCallsPerPart;
constexpr size_t kElementBytes = size_t{16} << 20;
constexpr size_t kMostRememberedApis = 64;

// Other overloads may accept what one rejects.
bool is_rejected_by_all(const Call& call, const Subject& subject) {
  return !subject.accepts(call_from_json(call_to_json(call)));
}

std::vector<Call> generate(const Subject& subject, bool valid, uint64_t seed, size_t count) {
  CallMix mix(subject.rules, {}, subject.limits, valid ? 0 : 1, seed);
  std::vector<Call> calls;
  for (size_t tries = 0;
       mix.can_make_valid_calls() && calls.size() < count && tries < kTriesPerPart; ++tries) {
    auto [call, intent] = mix.next();
    if (valid || (intent == Intent::kBreaksOneRule && is_rejected_by_all(call, subject)))
      calls.push_back(std::move(call));
  }
  if (calls.empty()) {
    throw UserError(fmt::format("no call of {0} {1}. See `tensorhound rules {0}`.",
                                subject.description.name,
                                valid ? "obeys its rules" : "breaks a required rule"));
  }
  return calls;
}

class ModuleServer {
 public:
  explicit ModuleServer(const Settings& settings)
      : options_(campaign_options_from(settings)), workspace_(settings.workspace) {}

  void answer(const std::string& line) try {
    const json request = parse_json(line);
    if (request.contains("accepts")) {
      const WrittenCall call = call_from_json(request["accepts"]);
      const Subject& subject = subject_named(call.api);
      if (subject.rules.front().signature->constructor_arity && !call.construct) {
        throw UserError(fmt::format(
            "{0} is a class. Pass tensorhound.Constructed(\"{0}\", ...) in its place.", call.api));
      }
      std::cout << to_json_line({{"accepts", subject.accepts(call)}});
    } else {
      send_inputs(request);
    }
  } catch (const UserError& error) {
    std::cout << to_json_line({{"error", error.what()}});
  }

 private:
  void send_inputs(const json& request) {
    const Subject& subject = subject_named(request.at("inputs"));
    const uint64_t seed = stable_hash(
        fmt::format("{} {}", subject.description.name, request.at("part").get<size_t>()),
        request.at("seed"));
    const std::vector<Call> calls =
        generate(subject, request.at("valid"), seed,
                 std::clamp<size_t>(request.at("most"), 1, kCallsPerPart));
    const WrittenBatch batch = write_batch(calls, elements_);
    std::cout << to_json_line({{"calls", batch.lines}, {"bytes", batch.element_bytes}});
    std::cout.write(reinterpret_cast<const char*>(elements_.data()),
                    static_cast<std::streamsize>(batch.element_bytes));
  }

  const Subject& subject_named(const std::string& api) {
    if (const auto known = subjects_.find(api); known != subjects_.end()) return known->second;
    if (!is_dotted_name(api))
      throw UserError(
          fmt::format("'{}' is not a dotted name such as torch.gather.", printable(api, 80)));
    Worker& worker = worker_importing(api);
    if (expand_targets({{api}}, worker, events_) != std::vector{api})
      throw UserError(api + " is a module. Name one API in it.");
    Subject subject = make_subject(describe(worker, api), options_.subject);
    FindingLedger ledger(workspace_, events_);
    CoverageMap unused;
    const HuntContext context{options_.hunt, workspace_, ledger, unused, events_, {}};
    Crew crew(worker, {});
    Acquaintance known;
    supply_.obtain(subject, worker, Hunt(subject, crew, context, known).watched_executor(), {});
    if (subject.rules.empty()) {
      throw UserError(fmt::format(
          "no valid call of {0} is known. Give one with `tensorhound learn {0} --examples FILE`.",
          api));
    }
    if (subjects_.size() == kMostRememberedApis) subjects_.clear();
    return subjects_.emplace(api, std::move(subject)).first->second;
  }

  // A child would import a package that its parent lacks again after every crash.
  Worker& worker_importing(const std::string& api) {
    const std::string package = split(api, '.').front();
    if (!worker_ || split(worker_->options().targets.front(), '.').front() != package) {
      options_.worker.targets = {api};
      worker_.emplace(options_.worker);
    }
    worker_->forget_state();
    return *worker_;
  }

  CampaignOptions options_;
  Workspace workspace_;
  EventStream events_;
  RuleSupply supply_{options_.learning, workspace_, events_};
  std::optional<Worker> worker_;
  std::map<std::string, Subject> subjects_;
  std::vector<std::byte> elements_ = std::vector<std::byte>(kElementBytes);
};

}  // namespace

ExitStatus module_server_command(const Settings& settings) {
  // Ctrl-C reaches the whole process group, and is for the Python program to act on.
  std::signal(SIGINT, SIG_IGN);
  ModuleServer server(settings);
  for (std::string line; std::getline(std::cin, line) && !Deadline::interrupted();) {
    server.answer(line);
    std::cout.flush();
  }
  return ExitStatus::kClean;
}

}  // namespace tensorhound
