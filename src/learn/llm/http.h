// One HTTP request, and nothing that knows what it is for.
#pragma once

#include <string>

#include "support/deadline.h"

namespace tensorhound {

struct HttpReply {
  long status = 0;   // 0 where no whole reply came
  std::string body;  // or else what went wrong
  double retry_after_seconds = 0;
  bool was_unreachable = false;
};

// The host, in lower case, that a request would reach over TLS. Empty for any other URL.
std::string secure_host_of(const std::string& url);

// Follows no redirect, since that would hand the header, with its key, to another host.
HttpReply post_json(const std::string& url, const std::string& header, const std::string& body,
                    const Deadline& deadline);

}  // namespace tensorhound
