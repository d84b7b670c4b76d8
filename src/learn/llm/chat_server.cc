#include "learn/llm/chat_server.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr int kMostAttempts = 4;
constexpr double kFirstPauseSeconds = 0.5;
constexpr double kLongestPauseSeconds = 60;
constexpr int kFailuresBeforeGivingUp = 3;
constexpr int kLongestAnswerTokens = 300;

json basic_request(const std::string& model, const Question& question) {
  json request = {{"model", model}, {"messages", json::array()}};
  for (const auto& [role, content] : question.messages)
    request["messages"].push_back({{"role", role}, {"content", content}});
  return request;
}

// Empty where the reply holds no whole line.
std::string answer_in(const std::string& body) try {
  const json choice = json::parse(body).at("choices").at(0);
  std::string text = choice.at("message").at("content");
  if (choice.value("finish_reason", json()) == "length") text.erase(text.rfind('\n') + 1);
  return std::string(trim(text));
} catch (const json::exception&) {
  return "";
}

bool is_passing_trouble(long status) {
  return status == 0 || status == 200 || status == 408 || status == 429 || status >= 500;
}

void pause(const Deadline& until) {
  while (!until.passed()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace

HttpReply ChatServer::send(const Question& question, const Deadline& deadline) {
  constexpr std::string_view kEndpoint = "/chat/completions";
  std::string url = options_.url;
  while (url.ends_with('/')) url.pop_back();
  if (!url.ends_with(kEndpoint)) url += kEndpoint;
  const auto post = [&](const json& request) {
    return post_json(url, options_.key, json_text<json>(request),
                     deadline.within(options_.seconds_per_request));
  };

  const json basic = basic_request(options_.model, question);
  if (!takes_extras_) return post(basic);
  json request = basic;
  request.update({{"grammar", question.grammar},
                  {"temperature", 0.3},
                  {"seed", 0},
                  {"max_tokens", kLongestAnswerTokens}});
  HttpReply reply = post(request);
  // Hosted models refuse a grammar, and some of them the other fields too.
  if (reply.status == 400 || reply.status == 422) {
    reply = post(basic);
    if (reply.status == 200) takes_extras_ = false;
  }
  return reply;
}

std::string ChatServer::describe(const HttpReply& reply) const {
  if (reply.status == 200) return "an empty or unreadable answer";
  std::string text = reply.body;
  for (size_t at = 0;
       !options_.key.empty() && (at = text.find(options_.key, at)) != std::string::npos; at += 3) {
    text.replace(at, options_.key.size(), "***");
  }
  return (reply.status == 0 ? "" : fmt::format("HTTP {}: ", reply.status)) + printable(text, 200);
}

void ChatServer::check_set_up(const HttpReply& reply) const {
  if (has_answered_) return;
  if (reply.status == 401 || reply.status == 403) {
    throw UserError(fmt::format(
        "the server at --llm-url refuses the key ({}). Put a valid one in TENSORHOUND_LLM_KEY.",
        describe(reply)));
  }
  if (reply.was_unreachable || reply.status == 404 || reply.status == 405 ||
      reply.status / 100 == 3) {
    throw UserError(
        fmt::format("no chat model answers at --llm-url ({}). Check that the server runs, that the "
                    "URL reads like http://127.0.0.1:8080/v1, and that it has the --llm-model.",
                    describe(reply)));
  }
}

std::optional<std::string> ChatServer::ask(const Question& question, const Deadline& deadline) {
  const std::string digest =
      fmt::format("{:016x}", stable_hash(json_text<json>(basic_request(options_.model, question))));
  if (std::optional<std::string> known = cache_.find(digest)) return known;
  if (failures_in_a_row_ >= kFailuresBeforeGivingUp) return std::nullopt;

  HttpReply reply;
  double pause_seconds = kFirstPauseSeconds;
  for (int attempt = 1; !deadline.passed(); ++attempt, pause_seconds *= 2) {
    reply = send(question, deadline);
    check_set_up(reply);
    if (std::string answer = reply.status == 200 ? answer_in(reply.body) : ""; !answer.empty()) {
      has_answered_ = true;
      failures_in_a_row_ = 0;
      cache_.keep(digest, answer);
      return answer;
    }
    if (attempt == kMostAttempts || !is_passing_trouble(reply.status)) break;
    pause(deadline.within(
        std::clamp(reply.retry_after_seconds, pause_seconds, kLongestPauseSeconds)));
  }
  if (reply.body.empty() && reply.status == 0) return std::nullopt;
  warn_(fmt::format(
      "the language model gave {}; learning goes on without it{}", describe(reply),
      ++failures_in_a_row_ >= kFailuresBeforeGivingUp ? " for the rest of this run" : ""));
  return std::nullopt;
}

}  // namespace tensorhound
