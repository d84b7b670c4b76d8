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
constexpr double kLongestLoadingSeconds = 600;
constexpr int kFailuresBeforeGivingUp = 3;
constexpr int kLongestAnswerTokens = 300;
// A model's thoughts count towards the limit.
constexpr int kLongestAnswerTokensWithThoughts = 8192;

// llama.cpp reads the first, and vLLM the second. Each ignores the other's, but hosted models
// refuse what they do not know.
constexpr std::array<const char*, 4> kOptionalFields = {"grammar", "structured_outputs",
                                                        "temperature", "seed"};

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
  // Some servers leave the thoughts in the answer, and a template may have opened their tag.
  constexpr std::string_view kEndOfThoughts = "</think>";
  if (const size_t end = text.rfind(kEndOfThoughts); end != std::string::npos)
    text.erase(0, end + kEndOfThoughts.size());
  if (contains(text, "<think>")) return "";
  if (choice.value("finish_reason", json()) == "length") text.erase(text.rfind('\n') + 1);
  return std::string(trim(text));
} catch (const json::exception&) {
  return "";
}

bool was_cut_off(const std::string& body) try {
  return json::parse(body).at("choices").at(0).at("finish_reason") == "length";
} catch (const json::exception&) {
  return false;
}

// Azure's URLs end in a query, which must stay at the end.
std::string endpoint_of(const std::string& url) {
  constexpr std::string_view kEndpoint = "/chat/completions";
  const size_t query = std::min(url.find('?'), url.size());
  std::string path = url.substr(0, query);
  while (path.ends_with('/')) path.pop_back();
  if (!path.ends_with(kEndpoint)) path += kEndpoint;
  return path + url.substr(query);
}

// For a deployment on Azure, only a JSON web token is a bearer's.
std::string header_with(const std::string& key, const std::string& url) {
  if (key.empty()) return "";
  const bool is_azure_key = contains(url, "/openai/deployments/") && !key.starts_with("eyJ");
  return (is_azure_key ? "api-key: " : "Authorization: Bearer ") + key;
}

bool is_passing_trouble(long status) {
  return status == 0 || status == 200 || status == 408 || status == 429 || status >= 500;
}

// llama.cpp gives this error until its model is in memory.
bool is_loading(const HttpReply& reply) {
  return reply.status == 503 && contains(reply.body, "unavailable_error");
}

void pause(const Deadline& until) {
  while (!until.passed()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace

bool is_address_of_openai(const std::string& url) {
  return ("." + secure_host_of(url)).ends_with(".api.openai.com");
}

json ChatServer::request_for(const Question& question) {
  const std::scoped_lock lock(mutex_);
  json request = basic_request(options_.model, question);
  request.update({{"temperature", 0.3}, {"seed", 0}});
  request[refused_fields_.contains("max_tokens") ? "max_completion_tokens" : "max_tokens"] =
      thinks_first_ ? kLongestAnswerTokensWithThoughts : kLongestAnswerTokens;
  if (!question.grammar.empty())
    request.update(
        {{"grammar", question.grammar}, {"structured_outputs", {{"grammar", question.grammar}}}});
  for (const std::string& field : refused_fields_) request.erase(field);
  return request;
}

bool ChatServer::adapt_to(const HttpReply& reply, const json& request) {
  const std::scoped_lock lock(mutex_);
  if (reply.status == 200) {
    if (!was_cut_off(reply.body) || !answer_in(reply.body).empty()) return false;
    thinks_first_ = true;
    return request.value("max_tokens", request.value("max_completion_tokens", 0)) ==
           kLongestAnswerTokens;
  }
  if (reply.status != 400 && reply.status != 422) return false;
  const auto refuse = [&](const char* field) {
    if (request.contains(field)) refused_fields_.insert(field);
    return request.contains(field);
  };
  for (const char* field : kOptionalFields) {
    if (contains(reply.body, field) && refuse(field)) return true;
  }
  // The limit on tokens only ever changes its name, or an answer could cost any amount.
  if (contains(reply.body, "max_tokens") && refuse("max_tokens")) return true;
  // A server that has answered before refuses this question, and not a field.
  if (!has_answered_) std::ranges::for_each(kOptionalFields, refuse);
  return std::ranges::any_of(refused_fields_,
                             [&](const std::string& field) { return request.contains(field); });
}

HttpReply ChatServer::send(const Question& question, const Deadline& deadline) {
  const std::string url = endpoint_of(options_.url);
  for (;;) {
    const json request = request_for(question);
    HttpReply reply = post_json(url, header_with(options_.key, url), json_text(request),
                                deadline.within(options_.seconds_per_request));
    if (is_loading(reply) && age_.seconds() < kLongestLoadingSeconds) {
      pause(deadline.within(kFirstPauseSeconds));
      if (deadline.passed()) return {};
    } else if (!adapt_to(reply, request)) {
      return reply;
    }
  }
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
        "the server at --llm-url refuses the key ({}). Put a valid one in TENSORHOUND_LLM_KEY. "
        "OPENAI_API_KEY goes only to OpenAI, unless you give --llm-send-openai-key.",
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
