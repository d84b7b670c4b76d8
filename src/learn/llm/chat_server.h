// A model behind the chat-completions interface of OpenAI, which llama.cpp, vLLM and Ollama share.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <set>

#include "learn/llm/chat.h"
#include "learn/llm/http.h"

namespace tensorhound {

struct ChatServerOptions {
  std::string url;  // up to /v1, or the whole endpoint
  std::string model;
  std::string key{};
  double seconds_per_request = 120;
};

bool is_address_of_openai(const std::string& url);

// Where answers outlive a run, by a digest of the question.
struct AnswerCache {
  std::function<std::optional<std::string>(const std::string&)> find;
  std::function<void(const std::string&, const std::string&)> keep;
};

// A wrong address, key or model is a UserError. Passing trouble is waited out, then warned of, and
// a server that keeps failing is left alone for the rest of the run.
class ChatServer : public Chat {
 public:
  ChatServer(ChatServerOptions options, AnswerCache cache,
             std::function<void(const std::string&)> warn)
      : options_(std::move(options)), cache_(std::move(cache)), warn_(std::move(warn)) {}

  std::optional<std::string> ask(const Question& question, const Deadline& deadline) override;

 private:
  nlohmann::json request_for(const Question& question);
  // Whether there is now a better way to ask than that request: without a field, or with room to
  // think. Another job may have found it first.
  bool adapt_to(const HttpReply& reply, const nlohmann::json& request);
  HttpReply send(const Question& question, const Deadline& deadline);
  std::string describe(const HttpReply& reply) const;
  void check_set_up(const HttpReply& reply) const;

  ChatServerOptions options_;
  AnswerCache cache_;
  std::function<void(const std::string&)> warn_;
  std::mutex mutex_;  // for the next two
  std::set<std::string> refused_fields_;
  bool thinks_first_ = false;
  Stopwatch age_;
  std::atomic<bool> has_answered_ = false;
  std::atomic<int> failures_in_a_row_ = 0;
};

}  // namespace tensorhound
