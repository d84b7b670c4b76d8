// Serves the Python module: one JSON request a line in, one reply a line out, and after a reply
// with "bytes" that many bytes of tensors. Both ends come from one release, so this is no format.
#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "campaign/calls/catalogue.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "exec/call_writer.h"
#include "exec/introspection.h"
#include "gen/generator.h"
#include "ir/call_json.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr size_t kCallsPerPart = 256;
constexpr size_t kTriesPerPart = 100 * kCallsPerPart;
constexpr size_t kElementBytes = size_t{16} << 20;

// Other overloads may accept what one rejects.
bool is_rejected_by_all(const Call& call, const Subject& subject) {
  return !subject.accepts(call_from_json(call_to_json(call)));
}

bool is_likely_valid(const WrittenCall& call, const Subject& subject) {
  return subject.accepts(call) &&
         (std::ranges::none_of(subject.classifiers, &Classifier::completes_rules) ||
          subject.probability_of(call) >= kUsualThreshold);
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
      : workspace_(settings.workspace),
        catalogue_(campaign_options_from(settings), workspace_, events_, {}) {}

  void answer(const std::string& line) try {
    const json request = parse_json(line);
    if (request.contains("accepts")) {
      const WrittenCall call = call_from_json(request["accepts"]);
      const Subject& subject = catalogue_.subject_named(call.api);
      if (subject.rules.front().signature->constructor_arity && !call.construct) {
        throw UserError(fmt::format(
            "{0} is a class. Pass tensorhound.Constructed(\"{0}\", ...) in its place.", call.api));
      }
      std::cout << to_json_line({{"accepts", is_likely_valid(call, subject)}});
    } else {
      send_inputs(request);
    }
  } catch (const UserError& error) {
    std::cout << to_json_line({{"error", error.what()}});
  }

 private:
  void send_inputs(const json& request) {
    const Subject& subject = catalogue_.subject_named(request.at("inputs"));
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

  Workspace workspace_;
  EventStream events_;
  Catalogue catalogue_;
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
