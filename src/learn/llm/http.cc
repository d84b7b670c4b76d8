#include "learn/llm/http.h"

#include <curl/curl.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kLongestReply = size_t{4} << 20;
constexpr long kConnectSeconds = 10;

size_t append(char* data, size_t /*one*/, size_t size, void* target) {
  std::string& body = *static_cast<std::string*>(target);
  return body.append(data, size).size() <= kLongestReply ? size : 0;
}

int stop_if_late(void* deadline, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                 curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return static_cast<const Deadline*>(deadline)->passed() ? 1 : 0;
}

}  // namespace

std::string secure_host_of(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (!parsed || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return "";
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, 0);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return lowercase(text != nullptr ? text : "");
  };
  return part(CURLUPART_SCHEME) == "https" ? part(CURLUPART_HOST) : "";
}

HttpReply post_json(const std::string& url, const std::string& header, const std::string& body,
                    const Deadline& deadline) {
  static std::once_flag started;
  std::call_once(started, [] { curl_global_init(CURL_GLOBAL_DEFAULT); });
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> request(curl_easy_init(),
                                                                    curl_easy_cleanup);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  if (!request || !headers) throw std::bad_alloc();
  if (!header.empty()) curl_slist_append(headers.get(), header.c_str());

  HttpReply reply;
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(request.get(), option, value);
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDS, body.c_str());
  set(CURLOPT_WRITEFUNCTION, append);
  set(CURLOPT_WRITEDATA, &reply.body);
  set(CURLOPT_XFERINFOFUNCTION, stop_if_late);
  set(CURLOPT_XFERINFODATA, &deadline);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  // The curl program reads these, and its library does not.
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    const char* path = std::getenv(variable);
    if (path != nullptr && *path != '\0') set(CURLOPT_CAINFO, path);
  }
  // A proxy from the environment could not reach a server on this machine.
  if (contains(url, "://127.0.0.1") || contains(url, "://localhost"))
    set(CURLOPT_NOPROXY, "127.0.0.1,localhost");

  if (const CURLcode result = curl_easy_perform(request.get()); result != CURLE_OK) {
    return {.body = result == CURLE_ABORTED_BY_CALLBACK ? "no answer in time"
                                                        : curl_easy_strerror(result),
            .was_unreachable =
                result == CURLE_COULDNT_CONNECT || result == CURLE_COULDNT_RESOLVE_HOST ||
                result == CURLE_URL_MALFORMAT || result == CURLE_PEER_FAILED_VERIFICATION ||
                result == CURLE_SSL_CACERT_BADFILE};
  }
  curl_off_t retry_after = 0;
  curl_easy_getinfo(request.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(request.get(), CURLINFO_RETRY_AFTER, &retry_after);
  reply.retry_after_seconds = static_cast<double>(retry_after);
  return reply;
}

}  // namespace tensorhound
