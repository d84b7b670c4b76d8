// A language model, as the learner sees it. Tests put a script behind it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/deadline.h"

namespace tensorhound {

struct Message {
  std::string role;  // "system", "user" or "assistant"
  std::string content;
};

struct Question {
  std::vector<Message> messages;
  std::string grammar;  // in GBNF, for servers that can hold the answer to it
};

class Chat {
 public:
  Chat() = default;
  Chat(const Chat&) = delete;
  Chat& operator=(const Chat&) = delete;
  virtual ~Chat() = default;

  // The whole lines of the answer, or nothing where none came. Any thread may ask.
  virtual std::optional<std::string> ask(const Question& question, const Deadline& deadline) = 0;
};

}  // namespace tensorhound
