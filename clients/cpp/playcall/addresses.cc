#include "playcall/addresses.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <netdb.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <regex>

namespace playcall::detail {
namespace {

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

// Judged by the text alone, because the records of any other name can change.
bool is_loopback(const std::string& address) {
  const std::string host = R"(localhost|127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}|\[::1\])";
  const std::regex host_and_port("(dns:///)?(" + host + R"()(:\d+)?)", std::regex::icase);
  const bool is_socket_file = address.rfind("unix:", 0) == 0 || address.rfind("unix-abstract:", 0) == 0;
  return is_socket_file || std::regex_match(address, host_and_port);
}

}  // namespace

bool needs_lookup(const std::string& address) {
  // Only the proxy may be able to resolve the name, and `no_proxy` would not match its records.
  if (is_set("grpc_proxy") || is_set("https_proxy") || is_set("http_proxy")) return false;
  const std::size_t colon = address.find(':');
  if (colon == std::string::npos || colon + 1 == address.size()) return false;
  const bool has_port = address.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  const bool has_name = address.find_first_not_of("0123456789.") < colon;
  return has_port && has_name;
}

void check_access(const Options& options) {
  if (options.addresses.empty()) throw Error("BAD_INPUT", "`addresses` needs at least one HOST:PORT");
  for (const std::string& address : options.addresses) {
    const std::string scheme = address.substr(0, address.find("://"));
    if (scheme != address && (scheme == "http" || scheme == "https" || scheme == "ws" || scheme == "wss")) {
      throw Error("BAD_INPUT", "this client speaks gRPC, so an address has the form HOST:PORT, not " + address);
    }
    if (token_must_stay_local(options) && !is_loopback(address)) {
      throw Error("BAD_INPUT",
                  "the token would travel unencrypted to " + address + "; give `tls`, or set `allow_plaintext_token`");
    }
  }
  // gRPC would abort the process over such a header.
  if (std::any_of(options.token.begin(), options.token.end(), [](char c) { return c < ' ' || c > '~'; })) {
    throw Error("BAD_INPUT", "the token must be printable ASCII, with no line break");
  }
}

bool token_must_stay_local(const Options& options) {
  return !options.token.empty() && !options.tls && !options.allow_plaintext_token;
}

std::vector<std::string> look_up(const std::string& address) {
  const std::size_t colon = address.find(':');
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(address.substr(0, colon).c_str(), nullptr, &hints, &found) != 0) return {};
  std::vector<std::string> records;
  for (const addrinfo* record = found; record != nullptr; record = record->ai_next) {
    std::array<char, NI_MAXHOST> host{};
    if (getnameinfo(record->ai_addr, record->ai_addrlen, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) == 0) {
      const std::string ip = host.data();
      records.push_back((record->ai_family == AF_INET6 ? '[' + ip + ']' : ip) + address.substr(colon));
    }
  }
  freeaddrinfo(found);
  return records;
}

}  // namespace playcall::detail
